//! Reading one line of a frame.

use crate::Style;
use crate::cell::Cell;
use crate::style::PLAIN;

/// One row of the screen or the scrollback.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub(crate) cells: &'a [Cell],
    pub(crate) styles: &'a [Style],
    pub(crate) clusters: &'a str,
    pub(crate) cols: u16,
    pub(crate) wrapped: bool,
}

/// A cluster or a blank, at column `x`.
#[derive(Clone, Copy, Debug)]
pub struct Glyph<'a> {
    pub x: u16,
    pub width: u8,
    pub style: &'a Style,
    text: Text<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Text<'a> {
    Char([u8; 4], u8),
    Cluster(&'a str),
}

impl Glyph<'_> {
    pub fn text(&self) -> &str {
        match &self.text {
            Text::Char(bytes, len) => str::from_utf8(&bytes[..usize::from(*len)]).unwrap_or_default(),
            Text::Cluster(text) => text,
        }
    }
}

/// A run of text in one style.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span<'a> {
    pub x: u16,
    pub width: u16,
    pub text: String,
    pub style: &'a Style,
}

impl<'a> Line<'a> {
    /// Whether the line soft-wraps into the next.
    pub fn wrapped(&self) -> bool {
        self.wrapped
    }

    /// The text, trimmed on the right.
    pub fn text(&self) -> String {
        let len = self.cells.iter().rposition(|cell| !cell.is_space()).map_or(0, |last| last + 1);
        let mut text = String::with_capacity(len);
        self.push_cells(&self.cells[..len], &mut text);
        text
    }

    /// Appends the text of all [`glyphs`](Self::glyphs).
    pub fn push_text(&self, out: &mut String) {
        const SPACES: &str = "                                                                ";
        let stored = self.cells.len().min(self.text_cols());
        out.reserve(self.text_cols());
        self.push_cells(&self.cells[..stored], out);
        let mut blanks = self.text_cols() - stored;
        while blanks > 0 {
            let count = blanks.min(SPACES.len());
            out.push_str(&SPACES[..count]);
            blanks -= count;
        }
    }

    /// Each cluster or blank from left to right, without the cell that a wide character skipped when it wrapped.
    pub fn glyphs(&self) -> impl Iterator<Item = Glyph<'a>> + use<'a> {
        let line = *self;
        (0..self.text_cols() as u16).map(move |x| line.cell(x)).filter(|glyph| glyph.width != 0)
    }

    /// The cell at column `x`. The second cell of a wide character has no width and no text.
    pub fn cell(&self, x: u16) -> Glyph<'a> {
        let cell = self.raw(usize::from(x));
        let text = match cell.cluster() {
            Some(place) => Text::Cluster(&self.clusters[place]),
            None if cell.is_tail() => Text::Cluster(""),
            None => {
                let mut bytes = [0; 4];
                let len = cell.char().encode_utf8(&mut bytes).len();
                Text::Char(bytes, len as u8)
            }
        };
        Glyph { x, width: cell.width(), style: self.style_of(cell), text }
    }

    /// The runs of one style, without the plain blanks at the end.
    pub fn spans(&self) -> Vec<Span<'a>> {
        let mut x = 0;
        let runs =
            self.cells[..self.used()].chunk_by(|&a, &b| a.style() == b.style() || self.style_of(a) == self.style_of(b));
        runs.map(|run| {
            let mut span = Span { x, width: run.len() as u16, text: String::new(), style: self.style_of(run[0]) };
            self.push_cells(run, &mut span.text);
            x += span.width;
            span
        })
        .collect()
    }

    fn push_cells(&self, cells: &[Cell], out: &mut String) {
        for cell in cells {
            match cell.cluster() {
                Some(place) => out.push_str(&self.clusters[place]),
                None if cell.is_tail() => {}
                None => out.push(cell.char()),
            }
        }
    }

    #[inline]
    pub(crate) fn raw(&self, x: usize) -> Cell {
        self.cells.get(x).copied().unwrap_or(Cell::BLANK)
    }

    #[inline]
    pub(crate) fn style_of(&self, cell: Cell) -> &'a Style {
        self.styles.get(usize::from(cell.style()).wrapping_sub(1)).unwrap_or(&PLAIN)
    }

    /// The number of columns before the plain blanks at the end.
    pub(crate) fn used(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_space() || cell.style() != 0).map_or(0, |last| last + 1)
    }

    /// The number of columns that are part of the text.
    pub(crate) fn text_cols(&self) -> usize {
        let cols = usize::from(self.cols);
        cols - usize::from(self.wrapped && self.raw(cols - 1).is_filler())
    }

    /// Whether both have the same text in the same styles.
    pub fn looks_like(&self, other: &Line<'_>) -> bool {
        (0..self.cells.len().max(other.cells.len())).all(|x| {
            let (a, b) = (self.raw(x), other.raw(x));
            let same_text = match (a.cluster(), b.cluster()) {
                (None, None) => a.char() == b.char(),
                (Some(a), Some(b)) => self.clusters[a] == other.clusters[b],
                _ => false,
            };
            same_text && (a.style() | b.style() == 0 || self.style_of(a) == other.style_of(b))
        })
    }
}
