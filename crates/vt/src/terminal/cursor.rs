//! Moving, saving and restoring the cursor.

use super::{Area, Terminal};
use crate::Style;
use crate::charset::Charsets;
use crate::modes::Mode;
use crate::resize::Position;

/// What DECSC saves.
#[derive(Clone, Default)]
pub(super) struct SavedCursor {
    pub position: Position,
    pub pen: Style,
    pub protected: bool,
    pub charsets: Charsets,
    pub origin: bool,
}

impl Terminal {
    /// The column after the last that the cursor can reach by moving right.
    #[inline(always)]
    pub(super) fn right_limit(&self) -> usize {
        if self.cursor.x < self.margins.columns.end { self.margins.columns.end } else { self.cols }
    }

    /// The first column that the cursor can reach by moving left.
    #[inline]
    fn left_limit(&self) -> usize {
        if self.cursor.x >= self.margins.columns.start { self.margins.columns.start } else { 0 }
    }

    pub(super) fn cursor_in_margins(&self) -> bool {
        self.margins.rows.contains(&self.cursor.y) && self.margins.columns.contains(&self.cursor.x)
    }

    /// The area in which a program's coordinates count.
    #[inline]
    pub(super) fn addressable(&self) -> Area {
        if self.modes.has(Mode::Origin) { self.margins.clone() } else { self.whole_screen() }
    }

    /// The cursor's place in the program's coordinates.
    pub(super) fn address(&self) -> (usize, usize) {
        let Area { rows, columns } = self.addressable();
        (self.cursor.x.saturating_sub(columns.start), self.cursor.y.saturating_sub(rows.start))
    }

    #[inline]
    fn set_cursor(&mut self, x: usize, y: usize) {
        self.cursor = Position { x, y, pending_wrap: false };
    }

    /// Moves to a place in the program's coordinates.
    #[inline]
    pub(super) fn go_to(&mut self, x: usize, y: usize) {
        let Area { rows, columns } = self.addressable();
        self.set_cursor((columns.start + x).min(columns.end - 1), (rows.start + y).min(rows.end - 1));
    }

    pub(super) fn move_up(&mut self, count: usize) {
        let limit = if self.cursor.y >= self.margins.rows.start { self.margins.rows.start } else { 0 };
        self.set_cursor(self.cursor.x, self.cursor.y.saturating_sub(count).max(limit));
    }

    #[inline]
    pub(super) fn move_down(&mut self, count: usize) {
        let limit = if self.cursor.y < self.margins.rows.end { self.margins.rows.end } else { self.rows };
        self.set_cursor(self.cursor.x, (self.cursor.y + count).min(limit - 1));
    }

    pub(super) fn move_right(&mut self, count: usize) {
        self.set_cursor((self.cursor.x + count).min(self.right_limit() - 1), self.cursor.y);
    }

    pub(super) fn move_left(&mut self, mut count: usize) {
        let Position { mut x, mut y, pending_wrap } = self.cursor;
        let left = self.left_limit();
        let anywhere = self.modes.has(Mode::ExtendedReverseWrap);
        if self.modes.has(Mode::Autowrap) && (anywhere || self.modes.has(Mode::ReverseWrap)) {
            count -= usize::from(pending_wrap);
            while count > x - left {
                y = match y.checked_sub(1) {
                    _ if anywhere && y == self.margins.rows.start => self.margins.rows.end - 1,
                    Some(above) if anywhere || self.screen.grid.row(above).wrapped => above,
                    _ => break,
                };
                count -= x - left + 1;
                x = self.margins.columns.end - 1;
            }
        }
        self.set_cursor(x.saturating_sub(count).max(left), y);
    }

    #[inline]
    pub(super) fn carriage_return(&mut self) {
        let x = if self.modes.has(Mode::Origin) { self.margins.columns.start } else { self.left_limit() };
        self.set_cursor(x, self.cursor.y);
    }

    pub(super) fn tab_forward(&mut self, count: usize) {
        self.cursor.x = self.tabs.after(self.cursor.x, count, self.right_limit() - 1);
    }

    pub(super) fn tab_backward(&mut self, count: usize) {
        let limit = self.addressable().columns.start.min(self.cursor.x);
        // As in xterm, a pending wrap stays pending.
        self.cursor.x = self.tabs.before(self.cursor.x, count, limit);
    }

    pub(super) fn current_cursor(&self) -> SavedCursor {
        SavedCursor {
            position: self.cursor,
            pen: self.pen.clone(),
            protected: self.protected,
            charsets: self.charsets,
            origin: self.modes.has(Mode::Origin),
        }
    }

    pub(super) fn save_cursor(&mut self) {
        let mut saved = self.current_cursor();
        saved.pen.link = None;
        self.screen.saved = Some(saved);
    }

    /// Scrolling takes away the full line that a saved cursor was about to wrap after.
    #[inline(always)]
    pub(super) fn forget_saved_wrap(&mut self) {
        if let Some(saved) = &mut self.screen.saved {
            saved.position.pending_wrap = false;
        }
    }

    pub(super) fn restore_cursor(&mut self) {
        let SavedCursor { position, pen, protected, charsets, origin } = self.screen.saved.clone().unwrap_or_default();
        self.pen = Style { link: self.pen.link.take(), ..pen };
        (self.protected, self.charsets) = (protected, charsets);
        self.modes.set(Mode::Origin, origin);
        let Area { rows, columns } = self.addressable();
        self.set_cursor(position.x.clamp(columns.start, columns.end - 1), position.y.clamp(rows.start, rows.end - 1));
        self.cursor.pending_wrap = position.pending_wrap && self.cursor.x + 1 == self.right_limit();
    }
}
