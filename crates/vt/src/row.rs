//! A row that can be edited.

use std::ops::Range;

use crate::cell::{Cell, MAX_CLUSTER};
use crate::style::PLAIN;
use crate::{Line, Style};

/// How many styles, and how many bytes of clusters, a row may gather beyond twice those in use.
const SPARE_STYLES: usize = 32;
const SPARE_TEXT: usize = 512;
/// ASCII is written in blocks of this many cells.
const SLACK: usize = 8;

/// Each row keeps its own styles and clusters. So it can be shared or dropped on its own, and no table can fill up.
///
/// Every method keeps wide characters whole: one that is cut in two turns into blanks.
#[derive(Debug, Default)]
pub(crate) struct Row {
    /// Only the first `len` count. The rest is room to write in.
    cells: Vec<Cell>,
    /// The columns from here on are plain blanks.
    len: usize,
    /// Style number `n` is at `n - 1`. Number zero is plain.
    styles: Vec<Style>,
    clusters: String,
    live_styles: usize,
    live_text: usize,
    pub wrapped: bool,
}

impl Clone for Row {
    fn clone(&self) -> Self {
        Self::from_line(self.line(0))
    }
}

impl Row {
    #[inline]
    pub fn line(&self, cols: usize) -> Line<'_> {
        let Self { cells, styles, clusters, .. } = self;
        Line { cells: &cells[..self.len], styles, clusters, cols: cols as u16, wrapped: self.wrapped }
    }

    pub fn from_line(line: Line<'_>) -> Self {
        let Line { cells, styles, clusters, wrapped, .. } = line;
        Self {
            cells: cells.into(),
            len: cells.len(),
            styles: styles.into(),
            clusters: clusters.into(),
            wrapped,
            ..Self::default()
        }
    }

    pub fn assign(&mut self, line: Line<'_>) {
        self.clear();
        self.cells.clear();
        self.cells.extend_from_slice(line.cells);
        self.len = line.cells.len();
        self.styles.extend_from_slice(line.styles);
        self.clusters.push_str(line.clusters);
        self.wrapped = line.wrapped;
    }

    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
        self.styles.clear();
        self.clusters.clear();
        (self.live_styles, self.live_text, self.wrapped) = (0, 0, false);
    }

    #[inline]
    pub fn cell(&self, x: usize) -> Cell {
        if x < self.len { self.cells[x] } else { Cell::BLANK }
    }

    /// The number of `style` in this row. It must be written to a cell before the next call, which may renumber.
    #[inline(always)]
    pub fn intern(&mut self, style: &Style) -> u16 {
        if style.is_plain() {
            return 0;
        }
        if !self.styles.last().is_some_and(|last| last.fg == style.fg && last == style) {
            if self.styles.len() >= 2 * self.live_styles + SPARE_STYLES {
                self.drop_unused_styles();
            }
            self.styles.push(style.clone());
        }
        self.styles.len() as u16
    }

    #[inline(never)]
    fn drop_unused_styles(&mut self) {
        let mut numbers = vec![0u16; self.styles.len() + 1];
        for cell in &self.cells[..self.len] {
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
        for cell in &mut self.cells[..self.len] {
            *cell = cell.with_style(numbers[usize::from(cell.style())]);
        }
    }

    /// Called before clusters are added, while every cluster in use is in a cell of this row.
    #[inline(always)]
    pub fn tidy_clusters(&mut self) {
        if self.clusters.len() >= 2 * self.live_text + SPARE_TEXT {
            self.drop_unused_clusters();
        }
    }

    #[cold]
    fn drop_unused_clusters(&mut self) {
        let mut kept = String::with_capacity(self.clusters.len());
        for cell in &mut self.cells[..self.len] {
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

    /// The cells in `range`, which must all be overwritten, and `SLACK` more that must not be changed.
    #[inline(always)]
    fn open(&mut self, range: Range<usize>) -> &mut [Cell] {
        if self.cells.len() < range.end + SLACK {
            self.grow(range.end);
        }
        if range.start < self.len {
            self.split(range.start);
            self.split(range.end);
        } else if range.start > self.len {
            self.cells[self.len..range.start].fill(Cell::BLANK);
        }
        self.len = self.len.max(range.end);
        &mut self.cells[range.start..range.end + SLACK]
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        self.cells.resize((len + SLACK).next_multiple_of(32), Cell::BLANK);
    }

    /// The cells in `range`, for editing.
    fn edit(&mut self, range: Range<usize>) -> &mut [Cell] {
        self.split(range.start);
        self.split(range.end);
        if self.len < range.end {
            self.fill(self.len..range.end, Cell::BLANK);
        }
        &mut self.cells[range]
    }

    /// Sets each of `range` to one narrow character.
    pub fn fill(&mut self, range: Range<usize>, cell: Cell) {
        let len = range.len();
        self.open(range)[..len].fill(cell);
    }

    /// Writes whole characters from column `x` on.
    #[inline(always)]
    pub fn write(&mut self, x: usize, cells: &[Cell]) {
        self.open(x..x + cells.len())[..cells.len()].copy_from_slice(cells);
    }

    /// Writes the first `len` bytes of `text`, which are printable ASCII, from column `x` on.
    #[inline(always)]
    pub fn write_ascii(&mut self, x: usize, text: &[u8], len: usize, template: Cell) {
        let to_cell = |byte: u8| template.with_char(char::from(byte));
        let ends_inside = x + len < self.len;
        let cells = self.open(x..x + len);
        let Some(blocks) = text.get(..len.next_multiple_of(SLACK)) else {
            return cells.iter_mut().zip(&text[..len]).for_each(|(cell, &byte)| *cell = to_cell(byte));
        };
        // Whole blocks, with the overshoot put back, are quicker than a loop whose end cannot be predicted.
        let overshot = cells.last_chunk::<SLACK>().filter(|_| ends_inside).copied();
        for (cells, block) in cells.as_chunks_mut::<SLACK>().0.iter_mut().zip(blocks.as_chunks::<SLACK>().0) {
            *cells = block.map(to_cell);
        }
        if let (Some(overshot), Some(cells)) = (overshot, cells.last_chunk_mut()) {
            *cells = overshot;
        }
    }

    /// Writes one character, with its tail if it is wide.
    #[inline]
    pub fn put(&mut self, x: usize, cell: Cell) {
        if cell.width() == 2 {
            self.write(x, &[cell, cell.tail()]);
        } else {
            self.write(x, &[cell]);
        }
    }

    /// Writes a character that belongs to another line.
    pub fn import(&mut self, x: usize, cell: Cell, from: Line<'_>) {
        self.tidy_clusters();
        let cell = cell.with_style(self.intern(from.style_of(cell)));
        let cell = self.with_own_cluster(cell, from);
        self.put(x, cell);
    }

    #[inline(always)]
    fn with_own_cluster(&mut self, cell: Cell, from: Line<'_>) -> Cell {
        let Some(place) = cell.cluster() else { return cell };
        let start = self.clusters.len();
        self.clusters.push_str(&from.clusters[place]);
        cell.with_cluster(start..self.clusters.len())
    }

    /// Copies `columns` of another line to column `x`.
    pub fn copy(&mut self, mut x: usize, from: Line<'_>, columns: Range<usize>) {
        let end = x + columns.len();
        let stored = &from.cells[columns.start.min(from.cells.len())..columns.end.min(from.cells.len())];
        let halves = [stored.first().filter(|cell| cell.is_tail()), stored.last().filter(|cell| cell.width() == 2)];
        let whole = &stored[usize::from(halves[0].is_some())..stored.len() - usize::from(halves[1].is_some())];
        if let Some(half) = halves[0] {
            self.import(x, half.emptied(), from);
            x += 1;
        }
        for run in whole.chunk_by(|a, b| a.style() == b.style()) {
            self.tidy_clusters();
            let style = self.intern(from.style_of(run[0]));
            self.open(x..x + run.len());
            for (at, cell) in (x..).zip(run) {
                self.cells[at] = self.with_own_cluster(cell.with_style(style), from);
            }
            x += run.len();
        }
        if let Some(half) = halves[1] {
            self.import(x, half.emptied(), from);
            x += 1;
        }
        if x < end {
            self.erase(x..end, &PLAIN);
        }
    }

    /// Blanks `range`, leaving the background of `pen`.
    #[inline(always)]
    pub fn erase(&mut self, range: Range<usize>, pen: &Style) {
        if pen.bg.is_none() && range.end >= self.len {
            self.truncate(range.start);
        } else {
            let blank = self.blank(pen);
            self.fill(range, blank);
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
            self.len = self.len.min(len);
        }
    }

    fn blank(&mut self, pen: &Style) -> Cell {
        Cell::BLANK.with_style(self.intern(&Style::background(pen.bg)))
    }

    /// Moves the cells in `range` right by `count`, which is at most its length.
    pub fn shift_right(&mut self, range: Range<usize>, count: usize, pen: &Style) {
        let blank = self.blank(pen);
        self.split(range.end - count);
        let cells = self.edit(range);
        cells.copy_within(..cells.len() - count, count);
        cells[..count].fill(blank);
    }

    /// Moves the cells in `range` left by `count`, which is at most its length.
    pub fn shift_left(&mut self, range: Range<usize>, count: usize, pen: &Style) {
        let blank = self.blank(pen);
        self.split(range.start + count);
        let cells = self.edit(range);
        cells.copy_within(count.., 0);
        let kept = cells.len() - count;
        cells[kept..].fill(blank);
    }

    /// Changes the style of each character that starts in `range`.
    pub fn restyle(&mut self, range: Range<usize>, change: impl Fn(&mut Style)) {
        let whole = |x| x + usize::from(self.cell(x).is_tail());
        let (mut x, end) = (whole(range.start), whole(range.end));
        if x < end {
            self.edit(x..end);
        }
        while x < end {
            let first = self.cells[x];
            let mut style = self.line(0).style_of(first).clone();
            change(&mut style);
            let len = self.cells[x..end].iter().take_while(|cell| cell.style() == first.style()).count();
            let number = self.intern(&style);
            self.cells[x..x + len].iter_mut().for_each(|cell| *cell = cell.as_text().with_style(number));
            x += len;
        }
    }

    /// Turns every character that touches `range` into one `*` for each column.
    pub fn mask(&mut self, range: Range<usize>) {
        let start = range.start - usize::from(self.cell(range.start).is_tail());
        let end = range.end + usize::from(self.cell(range.end).is_tail());
        for cell in self.edit(start..end) {
            *cell = cell.emptied().with_char('*');
        }
    }

    pub fn styles_mut(&mut self) -> &mut [Style] {
        &mut self.styles
    }

    /// Whether any of `range` was written since the last past frame.
    pub fn has_fresh(&self, range: Range<usize>) -> bool {
        self.cells[..self.len].iter().take(range.end).skip(range.start).any(|cell| cell.is_fresh())
    }

    pub fn mark_seen(&mut self) {
        for cell in &mut self.cells[..self.len] {
            *cell = cell.seen();
        }
    }
}
