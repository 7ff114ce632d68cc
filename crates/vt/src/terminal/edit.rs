//! Erasing, and inserting and deleting characters and columns.

use std::ops::Range;

use super::Terminal;

impl Terminal {
    /// Blanks a block. Protected cells stay if `spare_protected` is set.
    pub(super) fn erase(&mut self, rows: Range<usize>, columns: Range<usize>, spare_protected: bool) {
        self.before_losing(rows.clone(), columns.clone());
        for y in rows {
            let row = self.screen.grid.row_mut(y);
            row.wrapped &= columns.end < self.cols;
            if spare_protected {
                for x in columns.clone() {
                    if !row.cell(x).is_protected() {
                        row.erase(x..x + 1, &self.pen);
                    }
                }
            } else {
                row.erase(columns.clone(), &self.pen);
            }
        }
    }

    /// EL and DECSEL.
    pub(super) fn erase_in_line(&mut self, part: u16, selective: bool) {
        let (x, y) = (self.cursor.x, self.cursor.y);
        let columns = match part {
            0 => x..self.cols,
            1 => 0..x + 1,
            2 => 0..self.cols,
            _ => return,
        };
        self.erase(y..y + 1, columns, selective || self.guarded);
        // Shells erase to the right from the start of a row that they have just wrapped into, so that keeps the wrap.
        if part == 2 {
            self.unwrap_above(y);
        }
        self.cursor.pending_wrap = false;
    }

    /// ED and DECSED.
    pub(super) fn erase_in_display(&mut self, part: u16, selective: bool) {
        let (x, y) = (self.cursor.x, self.cursor.y);
        let rows = match part {
            0 if x == 0 => y..self.rows,
            0 => y + 1..self.rows,
            1 => 0..y,
            2 => 0..self.rows,
            3 => return self.history = self.history.emptied(),
            _ => return,
        };
        // The frame must end before either part is erased.
        self.before_losing(rows.clone(), 0..self.cols);
        self.erase_in_line(part, selective);
        if !rows.is_empty() {
            self.unwrap_above(rows.start);
        }
        self.erase(rows, 0..self.cols, selective || self.guarded);
    }

    /// ECH.
    pub(super) fn erase_characters(&mut self, count: usize) {
        let (x, y) = (self.cursor.x, self.cursor.y);
        self.erase(y..y + 1, x..(x + count).min(self.cols), self.guarded);
        self.cursor.pending_wrap = false;
    }

    pub(super) fn shift_right(&mut self, rows: Range<usize>, columns: Range<usize>, count: usize) {
        let count = count.min(columns.len());
        self.before_losing(rows.clone(), columns.end - count..columns.end);
        for y in rows {
            self.screen.grid.row_mut(y).shift_right(columns.clone(), count, &self.pen);
        }
    }

    pub(super) fn shift_left(&mut self, rows: Range<usize>, columns: Range<usize>, count: usize) {
        let count = count.min(columns.len());
        self.before_losing(rows.clone(), columns.start..columns.start + count);
        for y in rows {
            self.screen.grid.row_mut(y).shift_left(columns.clone(), count, &self.pen);
        }
    }

    /// ICH and DCH, with `shift` as the direction.
    pub(super) fn shift_characters(&mut self, shift: Shift, count: usize) {
        let (x, y) = (self.cursor.x, self.cursor.y);
        if self.margins.columns.contains(&x) {
            shift(self, y..y + 1, x..self.margins.columns.end, count);
            self.cursor.pending_wrap = false;
        }
    }

    /// DECIC, DECDC, SL and SR: shifts what is between the margins, from column `x` on.
    pub(super) fn shift_columns(&mut self, shift: Shift, x: usize, count: usize) {
        if self.cursor_in_margins() {
            shift(self, self.margins.rows.clone(), x..self.margins.columns.end, count);
        }
    }

    /// DECBI.
    pub(super) fn back_index(&mut self) {
        if self.cursor.x == self.margins.columns.start {
            self.shift_columns(Self::shift_right, self.cursor.x, 1);
        } else if self.cursor.x > 0 {
            self.cursor.pending_wrap = false;
            self.move_left(1);
        }
    }

    /// DECFI.
    pub(super) fn forward_index(&mut self) {
        if self.cursor.x + 1 == self.margins.columns.end {
            self.shift_columns(Self::shift_left, self.margins.columns.start, 1);
        } else {
            self.move_right(1);
        }
    }
}

type Shift = fn(&mut Terminal, Range<usize>, Range<usize>, usize);
