//! Scrolling, and inserting and deleting lines.

use std::ops::Range;

use super::Terminal;

impl Terminal {
    /// IND: down one row, scrolling at the bottom margin.
    #[inline(always)]
    pub(super) fn index(&mut self) {
        if self.scrolls_on_index() {
            self.screen.grid.unwrap(self.cursor.y);
        }
        self.index_keeping_wrap();
    }

    #[inline(always)]
    fn scrolls_on_index(&self) -> bool {
        self.cursor.y + 1 == self.margins.rows.end && self.margins.columns.contains(&self.cursor.x)
    }

    /// The same, for a row that may have just been joined to the one that the cursor moves to.
    #[inline(never)]
    pub(super) fn index_keeping_wrap(&mut self) {
        if !self.scrolls_on_index() {
            return self.move_down(1);
        }
        self.cursor.pending_wrap = false;
        if self.margins != self.whole_screen() {
            return self.remove_rows(self.margins.rows.clone(), 1, true);
        }
        self.forget_saved_wrap();
        let keep = self.keeps_history();
        if !keep {
            self.before_losing(0..1, 0..self.cols);
        }
        self.screen.grid.cycle(|row| {
            if keep {
                self.history.push(row.line(self.cols));
            }
            row.clear();
            if self.pen.bg.is_some() {
                row.erase(0..self.cols, &self.pen);
            }
        });
    }

    #[inline(always)]
    fn keeps_history(&self) -> bool {
        !self.alt_screen && self.history.limit > 0
    }

    /// RI: up one row, scrolling at the top margin.
    pub(super) fn reverse_index(&mut self) {
        if self.cursor.y == self.margins.rows.start && self.margins.columns.contains(&self.cursor.x) {
            self.scroll_down(1);
        }
        self.move_up(1);
    }

    pub(super) fn scroll_up(&mut self, count: usize) {
        self.screen.grid.unwrap(self.margins.rows.end - 1);
        self.remove_rows(self.margins.rows.clone(), count, true);
    }

    pub(super) fn scroll_down(&mut self, count: usize) {
        self.add_rows(self.margins.rows.clone(), count);
    }

    pub(super) fn insert_lines(&mut self, count: usize) {
        if self.cursor_in_margins() {
            self.add_rows(self.cursor.y..self.margins.rows.end, count);
            self.carriage_return();
        }
    }

    pub(super) fn delete_lines(&mut self, count: usize) {
        if self.cursor_in_margins() {
            self.screen.grid.unwrap(self.margins.rows.end - 1);
            self.remove_rows(self.cursor.y..self.margins.rows.end, count, false);
            self.carriage_return();
        }
    }

    /// Moves `rows` up. With `keep`, rows that leave the top of the main screen go to the scrollback.
    fn remove_rows(&mut self, rows: Range<usize>, count: usize, keep: bool) {
        let count = count.min(rows.len());
        self.forget_saved_wrap();
        let leaving = rows.start..rows.start + count;
        let whole_rows = self.margins.columns.len() == self.cols;
        if keep && whole_rows && rows.start == 0 && self.keeps_history() {
            for y in leaving {
                self.history.push(self.screen.grid.row(y).line(self.cols));
            }
        } else {
            self.before_losing(leaving, self.margins.columns.clone());
            self.unwrap_above(rows.start);
        }
        if whole_rows {
            self.screen.grid.rotate_up(rows.clone(), count);
        } else {
            for y in rows.start..rows.end - count {
                self.copy_between_margins(y + count, y);
            }
        }
        self.blank_between_margins(rows.end - count..rows.end);
    }

    /// Moves `rows` down.
    fn add_rows(&mut self, rows: Range<usize>, count: usize) {
        let count = count.min(rows.len());
        self.forget_saved_wrap();
        self.before_losing(rows.end - count..rows.end, self.margins.columns.clone());
        self.unwrap_above(rows.start);
        if self.margins.columns.len() == self.cols {
            self.screen.grid.rotate_down(rows.clone(), count);
            self.screen.grid.unwrap(rows.end - 1);
        } else {
            for y in (rows.start + count..rows.end).rev() {
                self.copy_between_margins(y - count, y);
            }
        }
        self.blank_between_margins(rows.start..rows.start + count);
    }

    /// Ends the soft wrap into row `y`, whose text is being replaced.
    pub(super) fn unwrap_above(&mut self, y: usize) {
        match y.checked_sub(1) {
            Some(above) => self.screen.grid.unwrap(above),
            None if self.alt_screen => {}
            None => self.history.unwrap_newest(),
        }
    }

    fn copy_between_margins(&mut self, from: usize, to: usize) {
        let source = std::mem::take(self.screen.grid.row_mut(from));
        let columns = self.margins.columns.clone();
        self.screen.grid.row_mut(to).copy(columns.start, source.line(self.cols), columns);
        *self.screen.grid.row_mut(from) = source;
    }

    fn blank_between_margins(&mut self, rows: Range<usize>) {
        for y in rows {
            let row = self.screen.grid.row_mut(y);
            if self.margins.columns.len() == self.cols {
                row.clear();
            }
            row.erase(self.margins.columns.clone(), &self.pen);
        }
    }
}
