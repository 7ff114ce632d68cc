//! Turning a screen back into text and escape sequences.

use crate::style::PLAIN;
use crate::unicode::{Class, Cluster};
use crate::{Line, Style};

/// Writes for a fresh terminal, and remembers the pen that it has left there.
#[derive(Default)]
pub(crate) struct Painter {
    out: String,
    pen: Style,
    protected: bool,
}

impl Painter {
    pub fn push(&mut self, text: &str) {
        self.out.push_str(text);
    }

    pub fn move_to(&mut self, x: usize, y: usize) {
        self.push(&format!("\x1b[{};{}H", y + 1, x + 1));
    }

    pub fn cursor_style(&mut self, style: u16) {
        if style != 0 {
            self.push(&format!("\x1b[{style} q"));
        }
    }

    pub fn pen(&mut self, style: &Style, protected: bool) {
        if self.pen.link != style.link {
            self.push(&format!("\x1b]8;;{}\x1b\\", style.link.as_deref().unwrap_or_default()));
            self.pen.link = style.link.clone();
        }
        if self.pen != *style {
            self.push(&format!("\x1b[{}m", style.to_sgr()));
            self.pen = style.clone();
        }
        if self.protected != protected {
            self.push(if protected { "\x1b[1\"q" } else { "\x1b[0\"q" });
            self.protected = protected;
        }
    }

    /// Writes the character that starts at column `x`.
    pub fn glyph(&mut self, line: Line<'_>, x: usize) {
        let glyph = line.cell(x as u16);
        self.pen(glyph.style, line.raw(x).is_protected());
        self.push(glyph.text());
    }

    /// Paints a blank screen from its top left corner, wrapping where the lines wrap, and leaves a plain pen.
    pub fn screen<'a>(&mut self, lines: impl Iterator<Item = Line<'a>>) {
        let mut lines = lines.peekable();
        let mut breaks = 0;
        let mut continued = false;
        let mut previous = Cluster::CLOSED;
        while let Some(line) = lines.next() {
            let next = lines.peek().filter(|_| line.wrapped);
            let len = match next {
                Some(next) if next.raw(0).width() == 2 => line.text_cols(),
                Some(_) => usize::from(line.cols),
                None => line.used().max(usize::from(continued)),
            };
            if len > 0 && breaks > 0 {
                self.pen(&PLAIN, false);
                self.push(&"\r\n".repeat(std::mem::take(&mut breaks)));
                previous = Cluster::CLOSED;
            }
            for x in (0..len).filter(|&x| !line.raw(x).is_tail()) {
                let glyph = line.cell(x as u16);
                if glyph.text().chars().next().is_some_and(|c| previous.join(Class::of(c)).is_some()) {
                    // Shift In changes nothing here, but keeps two cells from becoming one cluster.
                    self.push("\x0f");
                }
                previous = Cluster::of(glyph.text());
                self.glyph(line, x);
            }
            continued = next.is_some();
            breaks += usize::from(!continued);
        }
        self.pen(&PLAIN, false);
    }

    pub fn finish(self) -> String {
        self.out
    }
}
