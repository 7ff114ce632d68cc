//! A row that can be edited.

use std::ops::Range;

use crate::cell::{Cell, MAX_CLUSTER};
use crate::{Line, Style};

/// How many styles, and how many bytes of clusters, a row may gather beyond twice those in use.
const SPARE_STYLES: usize = 32;
const SPARE_TEXT: usize = 512;

/// Each row keeps its own styles and clusters. So it can be shared or dropped on its own, and no table can fill up.
///
/// Every method keeps wide characters whole: one that is cut in two turns into blanks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    /// The columns after these are plain blanks.
    cells: Vec<Cell>,
    /// Style number `n` is at `n - 1`. Number zero is plain.
    styles: Vec<Style>,
    clusters: String,
    live_styles: usize,
    live_text: usize,
    pub wrapped: bool,
}

impl Row {
    #[inline]
    pub fn line(&self, cols: usize) -> Line<'_> {
        let Self { cells, styles, clusters, .. } = self;
        Line { cells, styles, clusters, cols: cols as u16, wrapped: self.wrapped }
    }

    pub fn from_line(line: Line<'_>) -> Self {
        let mut row = Self::default();
        row.assign(line);
        row
    }

    pub fn assign(&mut self, line: Line<'_>) {
        self.clear();
        self.cells.extend_from_slice(line.cells);
        self.styles.extend_from_slice(line.styles);
        self.clusters.push_str(line.clusters);
        self.wrapped = line.wrapped;
    }

    #[inline]
    pub fn clear(&mut self) {
        self.cells.clear();
        self.styles.clear();
        self.clusters.clear();
        (self.live_styles, self.live_text, self.wrapped) = (0, 0, false);
    }

    #[inline]
    pub fn cell(&self, x: usize) -> Cell {
        self.cells.get(x).copied().unwrap_or(Cell::BLANK)
    }

    /// The number of `style` in this row. It must be written to a cell before the next call, which may renumber.
    #[inline]
    pub fn intern(&mut self, style: &Style) -> u16 {
        if style.is_plain() {
            return 0;
        }
        if self.styles.last() != Some(style) {
            if self.styles.len() >= 2 * self.live_styles + SPARE_STYLES {
                self.drop_unused_styles();
            }
            self.styles.push(style.clone());
        }
        self.styles.len() as u16
    }

    #[inline(never)]
    fn drop_unused_styles(&mut self) {
        let mut numbers = vec![0; self.styles.len() + 1];
        for cell in &self.cells {
            numbers[usize::from(cell.style())] = 1;
        }
        numbers[0] = 0;
        let mut kept = 0;
        for (index, number) in numbers[1..].iter_mut().enumerate().filter(|(_, used)| **used != 0) {
            self.styles.swap(kept, index);
            kept += 1;
            *number = kept as u16;
        }
        self.styles.truncate(kept);
        self.live_styles = kept;
        for cell in &mut self.cells {
            *cell = cell.with_style(numbers[usize::from(cell.style())]);
        }
    }

    /// Called before clusters are added, while every cluster in use is in a cell of this row.
    #[inline]
    pub fn drop_unused_clusters(&mut self) {
        if self.clusters.len() < 2 * self.live_text + SPARE_TEXT {
            return;
        }
        let mut kept = String::with_capacity(self.clusters.len());
        for cell in &mut self.cells {
            if let Some(place) = cell.cluster() {
                *cell = cell.with_cluster(kept.len()..kept.len() + place.len());
                kept.push_str(&self.clusters[place]);
            }
        }
        self.live_text = kept.len();
        self.clusters = kept;
    }

    /// `cell` with `c` added to its text, unless that is as long as it may be.
    #[inline]
    pub fn extended(&mut self, cell: Cell, c: char) -> Option<Cell> {
        let mut start = self.clusters.len();
        match cell.cluster() {
            None => self.clusters.push(cell.char()),
            Some(place) if place.len() + c.len_utf8() > MAX_CLUSTER => return None,
            Some(place) if place.end == start => start = place.start,
            Some(place) => self.clusters.extend_from_within(place),
        }
        self.clusters.push(c);
        Some(cell.with_cluster(start..self.clusters.len()))
    }

    /// Makes `x` a boundary between characters.
    #[inline]
    fn split(&mut self, x: usize) {
        if self.cell(x).is_tail() {
            let blank = self.cells[x].emptied();
            self.cells[x - 1..=x].fill(blank);
        }
    }

    #[inline]
    fn pad(&mut self, len: usize) {
        if self.cells.len() < len {
            self.cells.resize(len, Cell::BLANK);
        }
    }

    /// The cells in `range`, for overwriting.
    #[inline]
    fn open(&mut self, range: Range<usize>) -> &mut [Cell] {
        self.split(range.start);
        self.split(range.end);
        self.pad(range.end);
        &mut self.cells[range]
    }

    /// Writes whole characters from column `x` on.
    #[inline]
    pub fn write(&mut self, x: usize, cells: impl ExactSizeIterator<Item = Cell>) {
        if x == self.cells.len() {
            self.cells.extend(cells);
        } else {
            for (slot, cell) in self.open(x..x + cells.len()).iter_mut().zip(cells) {
                *slot = cell;
            }
        }
    }

    /// Writes one character, with its tail if it is wide.
    #[inline]
    pub fn put(&mut self, x: usize, cell: Cell) {
        if cell.width() == 2 {
            self.write(x, [cell, cell.tail()].into_iter());
        } else {
            self.write(x, [cell].into_iter());
        }
    }

    /// Writes a character that belongs to another line.
    pub fn import(&mut self, x: usize, cell: Cell, from: Line<'_>) {
        let mut cell = cell.with_style(self.intern(from.style_of(cell)));
        if let Some(place) = cell.cluster() {
            self.drop_unused_clusters();
            cell = cell.with_cluster(self.clusters.len()..self.clusters.len() + place.len());
            self.clusters.push_str(&from.clusters[place]);
        }
        self.put(x, cell);
    }

    /// Copies `columns` of another line to column `x`.
    pub fn copy(&mut self, x: usize, from: Line<'_>, columns: Range<usize>) {
        for (to, at) in (x..).zip(columns.clone()) {
            let cell = from.raw(at);
            if cell.is_tail() && at == columns.start || cell.width() == 2 && at + 1 == columns.end {
                self.import(to, cell.emptied(), from);
            } else if !cell.is_tail() {
                self.import(to, cell, from);
            }
        }
    }

    /// Blanks `range`, leaving the background of `pen`.
    #[inline]
    pub fn erase(&mut self, range: Range<usize>, pen: &Style) {
        if pen.bg.is_none() && range.end >= self.cells.len() {
            self.truncate(range.start);
        } else {
            let blank = self.blank(pen);
            self.open(range).fill(blank);
        }
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        if len == 0 {
            let wrapped = self.wrapped;
            self.clear();
            self.wrapped = wrapped;
        } else {
            self.split(len);
            self.cells.truncate(len);
        }
    }

    fn blank(&mut self, pen: &Style) -> Cell {
        Cell::BLANK.with_style(self.intern(&Style::background(pen.bg)))
    }

    /// Moves the cells in `range` right by `count`, which is at most its length.
    pub fn shift_right(&mut self, range: Range<usize>, count: usize, pen: &Style) {
        let blank = self.blank(pen);
        self.split(range.end - count);
        let cells = self.open(range);
        cells.copy_within(..cells.len() - count, count);
        cells[..count].fill(blank);
    }

    /// Moves the cells in `range` left by `count`, which is at most its length.
    pub fn shift_left(&mut self, range: Range<usize>, count: usize, pen: &Style) {
        let blank = self.blank(pen);
        self.split(range.start + count);
        let cells = self.open(range);
        cells.copy_within(count.., 0);
        let kept = cells.len() - count;
        cells[kept..].fill(blank);
    }

    /// Changes the style of each character that starts in `range`.
    pub fn restyle(&mut self, range: Range<usize>, change: impl Fn(&mut Style)) {
        for x in range {
            let cell = self.cell(x);
            if !cell.is_tail() {
                let mut style = self.line(0).style_of(cell).clone();
                change(&mut style);
                let number = self.intern(&style);
                self.put(x, cell.with_style(number));
            }
        }
    }

    /// Turns every character that touches `range` into one `*` for each column.
    pub fn mask(&mut self, range: Range<usize>) {
        let start = range.start - usize::from(self.cell(range.start).is_tail());
        let end = range.end + usize::from(self.cell(range.end).is_tail());
        for cell in self.open(start..end) {
            *cell = cell.emptied().with_char('*');
        }
    }

    pub fn styles_mut(&mut self) -> &mut [Style] {
        &mut self.styles
    }

    /// Whether any of `range` was written since the last past frame.
    pub fn has_fresh(&self, range: Range<usize>) -> bool {
        self.cells.iter().take(range.end).skip(range.start).any(|cell| cell.is_fresh())
    }

    pub fn mark_seen(&mut self) {
        for cell in &mut self.cells {
            *cell = cell.seen();
        }
    }
}
