//! The sequences that bring a fresh terminal to this one's state.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::cursor::SavedCursor;
use super::{Area, Screen, Terminal};
use crate::Line;
use crate::ansi::Painter;
use crate::charset::Charsets;
use crate::modes::{Mode, Modes};
use crate::row::Row;
use crate::style::PLAIN;
use crate::tabs::Tabs;

const PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/');

impl Terminal {
    pub fn to_ansi(&self) -> String {
        let mut out = Painter::default();
        self.restore_labels(&mut out);
        self.restore_colors(&mut out);
        if self.tabs != Tabs::new(self.cols) {
            out.push("\x1b[3g");
            self.tabs.stops().for_each(|x| out.push(&format!("\x1b[{}G\x1bH", x + 1)));
        }
        let (main, alternate) =
            if self.alt_screen { (&self.hidden, &self.screen) } else { (&self.screen, &self.hidden) };
        if self.alt_screen {
            self.restore_screen(&mut out, main);
            for &(_, number) in
                Mode::ALL.iter().rev().filter(|(mode, _)| Mode::ALT_SCREENS.contains(mode) && self.modes.has(*mode))
            {
                // Mode 1049 saves the cursor again, so it must be the saved one.
                self.with_saved_margin(&mut out, main, |out, _| out.push(&format!("\x1b8\x1b[?{number}h")));
                out.push("\x1b[0m\x1b[0\"q\x1b[2J");
                reset_addressing(&mut out);
            }
            self.restore_screen(&mut out, alternate);
        } else {
            if alternate.grid.len() > 0 {
                out.push("\x1b[?47h");
                self.restore_screen(&mut out, alternate);
                out.push("\x1b[?47l");
            }
            self.restore_screen(&mut out, main);
        }
        self.restore_settings(&mut out);
        let line = self.screen.grid.row(self.cursor.y).line(self.cols);
        restore_cursor_state(&mut out, line, &self.current_cursor(), self.addressable(), self.right_limit());
        for (on, sequence) in [
            (self.insert, "\x1b[4h"),
            (self.guarded, if self.protected { "\x1bV" } else { "\x1bV\x1bW" }),
            (self.in_update, "\x1b[?2026h"),
        ] {
            out.push(if on { sequence } else { "" });
        }
        out.finish()
    }

    fn restore_labels(&self, out: &mut Painter) {
        for saved in &self.title_stack {
            out.push(&format!("\x1b]2;{}\x07\x1b[22t", saved.title));
        }
        if !self.labels.title.is_empty() || !self.title_stack.is_empty() {
            out.push(&format!("\x1b]2;{}\x07", self.labels.title));
        }
        if let Some(cwd) = &self.labels.cwd {
            out.push(&format!("\x1b]7;file://{}\x07", utf8_percent_encode(cwd, PATH)));
        }
    }

    fn restore_colors(&self, out: &mut Painter) {
        let defaults = self.default_palette();
        let indexed = (0..).zip(self.palette.indexed).filter(|&(index, color)| color != defaults.indexed[index]);
        indexed.for_each(|(index, color)| out.push(&format!("\x1b]4;{index};{}\x07", color.to_x11())));
        let dynamic = (0..).zip(self.palette.dynamic).filter(|&(index, color)| color != defaults.dynamic[index]);
        dynamic.for_each(|(index, color)| out.push(&format!("\x1b]{};{}\x07", 10 + index, color.to_x11())));
    }

    fn restore_screen(&self, out: &mut Painter, screen: &Screen) {
        if let Some(saved) = &screen.saved {
            self.with_saved_margin(out, screen, |out, end| {
                restore_cursor_state(out, Row::default().line(self.cols), saved, self.whole_screen(), end);
                out.push("\x1b7");
            });
            out.pen(&PLAIN, false);
            reset_addressing(out);
        }
        out.move_to(0, 0);
        out.screen((0..self.rows).map(|y| screen.grid.row(y).line(self.cols)));
        for (depth, flags) in screen.keyboard.below.iter().chain([&screen.keyboard.flags]).enumerate() {
            match (depth, flags) {
                (0, 0) => {}
                (0, _) => out.push(&format!("\x1b[={flags}u")),
                _ => out.push(&format!("\x1b[>{flags}u")),
            }
        }
    }

    /// A saved wrap that was pending at a right margin needs that margin for a moment. `write` gets the line's end.
    fn with_saved_margin(&self, out: &mut Painter, screen: &Screen, write: impl FnOnce(&mut Painter, usize)) {
        let pending = screen.saved.as_ref().map(|saved| saved.position).filter(|position| position.pending_wrap);
        let end = pending.map_or(self.cols, |position| position.x + 1);
        if end == self.cols {
            return write(out, end);
        }
        out.push(&format!("\x1b[?69h\x1b[1;{end}s"));
        write(out, end);
        out.push("\x1b[?69l");
    }

    fn restore_settings(&self, out: &mut Painter) {
        for &(mode, number) in Mode::ALL {
            let on = self.modes.has(mode);
            let has_side_effects =
                Mode::ALT_SCREENS.contains(&mode) || matches!(mode, Mode::Columns132 | Mode::Origin | Mode::SaveCursor);
            if on != Modes::default().has(mode) && !has_side_effects {
                out.push(&format!("\x1b[?{number}{}", if on { 'h' } else { 'l' }));
            }
        }
        let Area { rows, columns } = &self.margins;
        for (margins, size, action) in [(rows, self.rows, 'r'), (columns, self.cols, 's')] {
            if margins.len() != size {
                out.push(&format!("\x1b[{};{}{action}", margins.start + 1, margins.end));
            }
        }
        out.cursor_style(self.cursor_style);
        out.push(if self.newline { "\x1b[20h" } else { "" });
        out.push(if self.rectangular_extent { "\x1b[2*x" } else { "" });
        if self.modify_other_keys != 0 {
            out.push(&format!("\x1b[>4;{}m", self.modify_other_keys));
        }
    }
}

/// `line` is what the cursor's row holds at this point.
fn restore_cursor_state(out: &mut Painter, line: Line<'_>, cursor: &SavedCursor, addressable: Area, line_end: usize) {
    let (x, y) = (cursor.position.x, cursor.position.y);
    // Only writing the last character again leaves a wrap pending.
    let rewrite = cursor.position.pending_wrap && x + 1 == line_end;
    let x = x - usize::from(rewrite && line.raw(x).is_tail());
    out.push(if cursor.origin { "\x1b[?6h" } else { "" });
    out.move_to(x.saturating_sub(addressable.columns.start), y.saturating_sub(addressable.rows.start));
    if rewrite {
        out.glyph(line, x);
    }
    out.pen(&cursor.pen, cursor.protected);
    if cursor.charsets != Charsets::default() {
        restore_charsets(out, cursor.charsets);
    }
}

fn reset_addressing(out: &mut Painter) {
    out.push("\x1b[?6l");
    restore_charsets(out, Charsets::default());
}

fn restore_charsets(out: &mut Painter, charsets: Charsets) {
    for (slot, set) in ['(', ')', '*', '+'].into_iter().zip(charsets.sets) {
        out.push(&format!("\x1b{slot}{}", set.designator()));
    }
    out.push(["\x0f", "\x0e", "\x1bn", "\x1bo"][usize::from(charsets.active)]);
    out.push(charsets.single_shift.map_or("", |set| if set == 2 { "\x1bN" } else { "\x1bO" }));
}
