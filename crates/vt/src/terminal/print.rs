//! Writing text at the cursor.

use super::Terminal;
use crate::cell::Cell;
use crate::modes::Mode;
use crate::run::{Filled, Run};
use crate::unicode::{Class, Cluster};
use crate::utf8;

/// The text left of the cursor, while nothing but a change of style has come since it was written.
#[derive(Clone, Copy)]
pub(super) enum LastText {
    None,
    Char(char),
    /// With its first character.
    Cluster(char, Cluster),
}

impl LastText {
    fn first_char(self) -> Option<char> {
        match self {
            Self::None => None,
            Self::Char(c) | Self::Cluster(c, _) => Some(c),
        }
    }

    #[inline(always)]
    fn cluster(self) -> Cluster {
        match self {
            Self::None => Cluster::CLOSED,
            Self::Char(c) => Cluster::new(Class::of(c)),
            Self::Cluster(_, cluster) => cluster,
        }
    }
}

impl Terminal {
    /// Whether text can simply be copied to the cursor's row, up to column `end`.
    #[inline(always)]
    fn takes_bulk(&self, end: usize) -> bool {
        let (x, y) = (self.cursor.x, self.cursor.y);
        !self.cursor.pending_wrap
            && !self.insert
            && self.charsets.is_identity()
            && !self.would_end_frame(y..y + 1, x..end)
    }

    /// Puts the cursor after text that ends before column `end`, on a line that ends before `limit`.
    #[inline(always)]
    fn advance_to(&mut self, end: usize, limit: usize) {
        self.cursor.pending_wrap = end == limit;
        self.cursor.x = end.min(limit - 1);
    }

    /// The same as [`print`](Self::print) for the printable ASCII at the start of `bytes`, as far as it fits the line.
    /// Returns the number of bytes taken. There must be one to take.
    #[inline(always)]
    pub fn print_ascii(&mut self, bytes: &[u8]) -> usize {
        let (x, limit) = (self.cursor.x, self.right_limit());
        let len = utf8::printable_prefix(bytes, limit - x);
        if !self.takes_bulk(x + len) {
            self.print(char::from(bytes[0]));
            return 1;
        }
        let template = self.template();
        let row = self.screen.grid.row_mut(self.cursor.y);
        let template = template.with_style(row.intern(&self.pen)).with_width(1);
        row.write_ascii(x, bytes, len, template);
        self.last = LastText::Char(char::from(bytes[len - 1]));
        self.advance_to(x + len, limit);
        len
    }

    /// The same as [`print`](Self::print) for one simple character that stands among ASCII, as the lines of a box do.
    /// Returns the number of bytes taken, if it is one.
    #[inline(always)]
    pub fn print_lone(&mut self, bytes: &[u8]) -> Option<usize> {
        let word = u64::from_le_bytes(*bytes.first_chunk()?);
        let (code, size) = utf8::decode_multibyte(word as u32)?;
        let class = Class::of_code(code);
        let (x, limit) = (self.cursor.x, self.right_limit());
        let simple = utf8::is_ascii(word >> (8 * size)) && class.is_base() && !class.is_wide();
        if !simple || !self.takes_bulk(x + 1) || self.last.cluster().may_take_a_base() {
            return None;
        }
        let (c, template) = (char::from_u32(code)?, self.template());
        let row = self.screen.grid.row_mut(self.cursor.y);
        let cell = template.with_style(row.intern(&self.pen)).with_char(c).with_width(1);
        row.write(x, &[cell]);
        self.last = LastText::Char(c);
        self.advance_to(x + 1, limit);
        Some(size)
    }

    /// The same as [`print`](Self::print) for as much text at the start of `bytes` as is simple and fits the line.
    /// Returns the number of bytes taken, which may be none.
    #[inline(never)]
    pub fn print_run(&mut self, bytes: &[u8], run: &mut Run) -> usize {
        let (x, limit) = (self.cursor.x, self.right_limit());
        let room = limit - x;
        if !self.takes_bulk(x + room) {
            return 0;
        }
        let template = self.template();
        let row = self.screen.grid.row_mut(self.cursor.y);
        row.tidy_clusters();
        let template = template.with_style(row.intern(&self.pen));
        let Some(Filled { taken, cells, cluster, last_char }) =
            run.fill(bytes, room, template, self.last.cluster(), row)
        else {
            return 0;
        };
        row.write(x, cells);
        self.last = LastText::Cluster(last_char, cluster);
        self.advance_to(x + cells.len(), limit);
        taken
    }

    /// Writes one character that is not a control.
    #[inline(never)]
    pub fn print(&mut self, c: char) {
        let c = self.charsets.translate(c);
        let class = Class::of(c);
        if self.last.cluster().join(class).is_some() {
            return self.extend_cluster(c, class);
        }
        self.place(c, class);
    }

    /// Gives a character a cell of its own.
    fn place(&mut self, c: char, class: Class) {
        self.end_text();
        let width = if self.cols == 1 { 1 } else { class.width() };
        if let Some(x) = self.claim(usize::from(width)) {
            let template = self.template();
            let row = self.screen.grid.row_mut(self.cursor.y);
            let template = template.with_style(row.intern(&self.pen));
            row.put(x, template.with_char(c).with_width(width));
            self.last = LastText::Char(c);
        }
    }

    /// Makes room for a character, wrapping if need be, and moves the cursor past it. Returns its column.
    fn claim(&mut self, width: usize) -> Option<usize> {
        let fits = self.cursor.x + width <= self.right_limit();
        if (self.cursor.pending_wrap || !fits) && self.modes.has(Mode::Autowrap) {
            self.wrap();
        }
        let (x, y, limit) = (self.cursor.x, self.cursor.y, self.right_limit());
        if x + width > limit {
            return None;
        }
        if self.insert {
            self.shift_right(y..y + 1, x..limit, width);
        }
        self.before_losing(y..y + 1, x..x + width);
        self.advance_to(x + width, limit);
        Some(x)
    }

    fn wrap(&mut self) {
        let (x, y) = (self.cursor.x, self.cursor.y);
        let has_next_row = y + 1 < self.rows || y + 1 == self.margins.rows.end;
        let joins = has_next_row && self.margins.columns.len() == self.cols;
        if joins && !self.cursor.pending_wrap {
            self.before_losing(y..y + 1, x..x + 1);
            self.screen.grid.row_mut(y).put(x, Cell::FILLER);
        }
        if joins {
            self.screen.grid.row_mut(y).wrapped = true;
        }
        self.cursor.x = self.margins.columns.start;
        self.index_keeping_wrap();
    }

    /// Adds a character to the cell left of the cursor, which may make that cell wide.
    fn extend_cluster(&mut self, c: char, class: Class) {
        let y = self.cursor.y;
        let Some(x) = (self.cursor.x + usize::from(self.cursor.pending_wrap)).checked_sub(1) else { return };
        let row = self.screen.grid.row_mut(y);
        let x = x - usize::from(row.cell(x).is_tail());
        let just_written = !matches!(self.last, LastText::None);
        let cluster =
            if just_written { self.last.cluster() } else { Cluster::of(row.line(self.cols).cell(x as u16).text()) };
        let Some(joined) = cluster.join(class) else { return };
        row.tidy_clusters();
        let old = row.cell(x);
        let Some(cell) = row.extended(old.as_text(), c) else { return };
        if joined.width() == old.width() || self.cols == 1 {
            row.put(x, cell);
        } else if !just_written || !self.widen(x, cell) {
            return;
        }
        if let Some(first) = self.last.first_char() {
            self.last = LastText::Cluster(first, joined);
        }
    }

    /// Replaces the narrow character just written at column `x` with `cell`, two columns wide, if there is room.
    fn widen(&mut self, x: usize, cell: Cell) -> bool {
        let y = self.cursor.y;
        let cell = cell.with_width(2);
        if !self.cursor.pending_wrap {
            self.claim(1);
            // In insert mode, making room may have renumbered the row's styles.
            let row = self.screen.grid.row_mut(y);
            row.put(x, cell.with_style(row.cell(x).style()));
            return true;
        }
        if !self.modes.has(Mode::Autowrap) {
            return false;
        }
        let source = self.screen.grid.row(y).clone();
        self.screen.grid.row_mut(y).put(x, Cell::BLANK);
        self.cursor.pending_wrap = false;
        let Some(x) = self.claim(2) else {
            self.end_text();
            return false;
        };
        self.screen.grid.row_mut(self.cursor.y).import(x, cell, source.line(self.cols));
        true
    }

    /// After a control, the next character starts a cluster, and there is nothing to repeat.
    #[inline(always)]
    pub(super) fn end_text(&mut self) {
        self.last = LastText::None;
    }

    /// REP. Of the whole lines that would only scroll past, at most two screenfuls are written.
    pub(super) fn repeat(&mut self, count: usize) {
        let Some(c) = self.last.first_char() else { return };
        let class = Class::of(c);
        let per_line = (self.margins.columns.len() / usize::from(class.width())).max(1);
        let mut left = count.min(per_line * 2 * self.rows + count % per_line);
        while left > 0 {
            self.place(c, class);
            left -= 1;
            let (x, limit) = (self.cursor.x, self.right_limit());
            if class.width() == 1 && self.takes_bulk(limit) {
                let end = limit.min(x + left);
                let row = self.screen.grid.row_mut(self.cursor.y);
                row.fill(x..end, row.cell(x - 1));
                self.advance_to(end, limit);
                left -= end - x;
            }
        }
    }
}
