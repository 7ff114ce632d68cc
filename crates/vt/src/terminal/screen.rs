//! What happens to the screen as a whole: switching, resizing and resetting.

use std::mem;

use super::Terminal;
use crate::cell::Cell;
use crate::charset::Charsets;
use crate::modes::Mode;
use crate::resize::{Position, Resize};
use crate::style::PLAIN;
use crate::{Anchor, Config, Style};

impl Terminal {
    /// Sets or resets mode 47, 1047 or 1049.
    pub(super) fn set_alt_screen(&mut self, mode: Mode, on: bool) {
        match (mode, on) {
            (Mode::AltScreenSaving, true) => self.save_cursor(),
            (Mode::AltScreenClearing, false) if self.alt_screen => self.clear_screen(),
            _ => {}
        }
        if self.alt_screen != on {
            self.before_losing(0..self.rows, 0..self.cols);
            mem::swap(&mut self.screen, &mut self.hidden);
            self.screen.grid.set_len(self.rows);
            self.alt_screen = on;
        }
        if on {
            self.modes.set(mode, true);
        } else {
            self.modes.clear(&Mode::ALT_SCREENS);
        }
        match (mode, on) {
            (Mode::AltScreenSaving, true) => self.clear_screen(),
            (Mode::AltScreenSaving, false) => self.restore_cursor(),
            _ => {}
        }
    }

    pub(super) fn clear_screen(&mut self) {
        self.erase(0..self.rows, 0..self.cols, false);
        self.unwrap_above(0);
        self.cursor.pending_wrap = false;
    }

    pub fn resize(&mut self, cols: usize, rows: usize, anchor: Anchor) {
        if (cols, rows) != (self.cols, self.rows) {
            self.fit(Resize { old_cols: self.cols, cols, rows, anchor });
        }
        self.report_resize();
    }

    fn fit(&mut self, resize: Resize) {
        let screens = [(&mut self.screen, self.alt_screen, true), (&mut self.hidden, !self.alt_screen, false)];
        for (screen, alternate, shows) in screens.into_iter().filter(|(screen, ..)| screen.grid.len() > 0) {
            // A hidden screen's cursor is the one that it will get back.
            let saved = screen.saved.as_ref().map(|saved| saved.position);
            let cursor = if shows { self.cursor } else { saved.unwrap_or(screen.grid.end(resize.old_cols)) };
            let mut cursors = [cursor, saved.unwrap_or(cursor)];
            if alternate {
                resize.alternate(&mut screen.grid, &mut cursors);
            } else {
                resize.main(&mut screen.grid, &mut self.history, &mut cursors);
            }
            if shows {
                self.cursor = cursors[0];
            }
            if let Some(saved) = &mut screen.saved {
                saved.position = cursors[1];
            }
        }
        if let Some(held) = &mut self.held {
            *held = held.resized(resize, self.history.limit);
            if held.alt_screen() {
                held.set_scrollback(self.history.publish());
            }
        }
        (self.cols, self.rows) = (resize.cols, resize.rows);
        self.margins = self.whole_screen();
        self.cursor.pending_wrap &= self.cursor.x + 1 == self.cols;
        self.tabs.resize(self.cols);
        self.end_text();
    }

    /// DECALN.
    pub(super) fn alignment_pattern(&mut self) {
        self.fill(self.whole_screen(), Cell::template(!self.in_update, false).with_char('E'), &PLAIN);
        self.margins = self.whole_screen();
        self.modes.set(Mode::Origin, false);
        self.cursor = Position::default();
    }

    /// DECSTR.
    pub(super) fn soft_reset(&mut self) {
        self.modes.clear(&[
            Mode::ApplicationCursor,
            Mode::Origin,
            Mode::ReverseWrap,
            Mode::ApplicationKeypad,
            Mode::SideMargins,
            Mode::ExtendedReverseWrap,
        ]);
        self.modes.set(Mode::Autowrap, true);
        self.modes.set(Mode::CursorVisible, true);
        self.margins = self.whole_screen();
        self.cursor.pending_wrap &= self.cursor.x + 1 == self.cols;
        (self.pen, self.charsets) = (Style::default(), Charsets::default());
        (self.insert, self.protected, self.guarded) = (false, false, false);
        (self.cursor_style, self.modify_other_keys) = (0, 0);
        self.screen.saved = None;
    }

    /// RIS. As in xterm, the scrollback goes and the title stays.
    pub(super) fn hard_reset(&mut self) {
        self.end_update();
        self.before_losing(0..self.rows, 0..self.cols);
        let config = Config { cols: self.cols as u16, rows: self.rows as u16, ..self.config };
        let Self { history, labels, icon_name, bells, updates, past_frames, replies, .. } =
            mem::replace(self, Self::new(config));
        self.history = history.emptied();
        (self.labels, self.icon_name, self.bells) = (labels, icon_name, bells);
        (self.updates, self.past_frames, self.replies) = (updates, past_frames, replies);
    }
}
