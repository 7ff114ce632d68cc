//! Writing text at the cursor.

use super::Terminal;
use crate::cell::Cell;
use crate::modes::Mode;
use crate::unicode::{Class, Cluster};
use crate::utf8;

/// Room in which [`Terminal::print_run`] prepares cells.
pub(crate) struct Run([Cell; Self::LEN + 1]);

impl Run {
    const LEN: usize = 128;
}

impl Default for Run {
    fn default() -> Self {
        Self([Cell::BLANK; Self::LEN + 1])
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

    /// The same as [`print`](Self::print) for each character, which must be printable ASCII.
    #[inline(always)]
    pub fn print_ascii(&mut self, mut text: &[u8]) {
        while let Some((&first, rest)) = text.split_first() {
            let (x, limit) = (self.cursor.x, self.right_limit());
            let (head, tail) = text.split_at(text.len().min(limit - x));
            if !self.takes_bulk(x + head.len()) {
                self.print(char::from(first));
                text = rest;
                continue;
            }
            let row = self.screen.grid.row_mut(self.cursor.y);
            let template = Cell::template(row.intern(&self.pen), self.protected).with_width(1);
            row.write(x, head.iter().map(|&byte| template.with_char(char::from(byte))));
            let last = char::from(head[head.len() - 1]);
            (self.cluster, self.last_char) = (Cluster::new(Class::of(last)), Some(last));
            self.advance_to(x + head.len(), limit);
            text = tail;
        }
    }

    /// The same as [`print`](Self::print) for as much text at the start of `bytes` as is simple and fits the line.
    /// Returns the number of bytes taken, which may be none.
    #[inline(never)]
    pub fn print_run(&mut self, bytes: &[u8], Run(cells): &mut Run) -> usize {
        let (x, limit) = (self.cursor.x, self.right_limit());
        let room = (limit - x).min(Run::LEN);
        if !self.takes_bulk(x + room) {
            return 0;
        }
        let row = self.screen.grid.row_mut(self.cursor.y);
        row.drop_unused_clusters();
        let template = Cell::template(row.intern(&self.pen), self.protected);
        let (mut cluster, mut last_char) = (self.cluster, self.last_char);
        let (mut rest, mut len) = (bytes, 0);
        loop {
            let (c, size) = match rest.first() {
                Some(&byte @ b' '..=b'~') => (char::from(byte), 1),
                _ => match utf8::decode_multibyte(rest) {
                    Some(decoded) => decoded,
                    None => break,
                },
            };
            let class = Class::of(c);
            if let Some(joined) = cluster.join(class) {
                if len == 0 || c.is_control() || joined.width() < cluster.width() {
                    break;
                }
                let start = len - usize::from(cluster.width());
                let end = start + usize::from(joined.width());
                let Some(cell) = (end <= room).then(|| row.extended(cells[start], c)).flatten() else { break };
                (cells[start], cells[start + 1]) = (cell.with_width(joined.width()), template);
                (cluster, len) = (joined, end);
            } else {
                let end = len + usize::from(class.width());
                if end > room {
                    break;
                }
                (cells[len], cells[len + 1]) = (template.with_char(c).with_width(class.width()), template);
                (cluster, last_char, len) = (Cluster::new(class), Some(c), end);
            }
            rest = &rest[size..];
        }
        if len > 0 {
            row.write(x, cells[..len].iter().copied());
            (self.cluster, self.last_char) = (cluster, last_char);
            self.advance_to(x + len, limit);
        }
        bytes.len() - rest.len()
    }

    /// Writes one character that is not a control.
    #[inline(never)]
    pub fn print(&mut self, c: char) {
        let c = self.charsets.translate(c);
        let class = Class::of(c);
        if self.cluster.join(class).is_some() {
            return self.extend_cluster(c, class);
        }
        self.place(c, class);
    }

    /// Gives a character a cell of its own.
    fn place(&mut self, c: char, class: Class) {
        self.last_char = Some(c);
        self.cluster = Cluster::CLOSED;
        let width = if self.cols == 1 { 1 } else { class.width() };
        if let Some(x) = self.claim(usize::from(width)) {
            let row = self.screen.grid.row_mut(self.cursor.y);
            let template = Cell::template(row.intern(&self.pen), self.protected);
            row.put(x, template.with_char(c).with_width(width));
            self.cluster = Cluster::new(class);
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
        self.index_keeping_wrap(joins);
    }

    /// Adds a character to the cell left of the cursor, which may change that cell's width.
    fn extend_cluster(&mut self, c: char, class: Class) {
        let y = self.cursor.y;
        let Some(x) = (self.cursor.x + usize::from(self.cursor.pending_wrap)).checked_sub(1) else { return };
        let row = self.screen.grid.row_mut(y);
        let x = x - usize::from(row.cell(x).is_tail());
        let just_written = !self.cluster.is_closed();
        let cluster = if just_written { self.cluster } else { Cluster::of(row.line(self.cols).cell(x as u16).text()) };
        let Some(joined) = cluster.join(class) else { return };
        row.drop_unused_clusters();
        let old = row.cell(x);
        let Some(cell) = row.extended(if old.is_filler() { Cell::BLANK } else { old }, c) else { return };
        if joined.width() == old.width() || self.cols == 1 {
            row.put(x, cell);
        } else if !just_written {
            return;
        } else if joined.width() == 1 {
            row.put(x, cell.with_width(1));
            self.cursor.x = x + 1;
            self.cursor.pending_wrap = false;
        } else if !self.widen(x, cell) {
            return;
        }
        if just_written {
            self.cluster = joined;
        }
    }

    /// Replaces the narrow character just written at column `x` with `cell`, two columns wide, if there is room.
    fn widen(&mut self, x: usize, cell: Cell) -> bool {
        let y = self.cursor.y;
        let cell = cell.with_width(2);
        if !self.cursor.pending_wrap {
            self.claim(1);
            self.screen.grid.row_mut(y).put(x, cell);
            return true;
        }
        if !self.modes.has(Mode::Autowrap) {
            return false;
        }
        let source = self.screen.grid.row(y).clone();
        self.screen.grid.row_mut(y).put(x, Cell::BLANK);
        self.cursor.pending_wrap = false;
        let Some(x) = self.claim(2) else {
            self.cluster = Cluster::CLOSED;
            return false;
        };
        self.screen.grid.row_mut(self.cursor.y).import(x, cell, source.line(self.cols));
        true
    }

    /// REP.
    pub(super) fn repeat(&mut self, count: usize) {
        let Some(c) = self.last_char else { return };
        if c.is_ascii() && self.charsets.is_identity() {
            let text = [c as u8; 256];
            for done in (0..count).step_by(text.len()) {
                self.print_ascii(&text[..text.len().min(count - done)]);
            }
        } else {
            for _ in 0..count {
                self.place(c, Class::of(c));
            }
        }
    }
}
