"""A field with a debounced search, which shows an error on Enter."""

from textual.app import App
from textual.widgets import Input, Static


class Search(App):
    debounce = None

    def compose(self):
        yield Input(placeholder="Name")
        yield Static("No results yet", id="results")
        yield Static(id="size")

    def on_input_changed(self, event):
        if self.debounce:
            self.debounce.stop()
        self.debounce = self.set_timer(0.15, lambda: self.show(f"Results for {event.value}"))

    def on_input_submitted(self):
        self.show("Error: refused")

    def on_resize(self, event):
        self.query_one("#size").update(f"{event.size.width} by {event.size.height}")

    def show(self, text):
        self.query_one("#results").update(text)


Search().run()
