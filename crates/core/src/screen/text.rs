//! Part of a frame as one string, with the way back from the string to the cells.

use std::cell::RefCell;
use std::ops::Range;

use glasstty_vt::{Frame, Glyph};

/// Which blanks at the end of a row are kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blanks {
    None,
    BeforeCursor,
    All,
}

pub struct ScreenText<'a> {
    pub text: String,
    frame: &'a Frame,
    columns: Range<u16>,
    first_row: isize,
    /// Where each row's own text is, without the newline after it.
    rows: Vec<Range<usize>>,
    /// The row that was last mapped back, with each glyph's offset: matches come row by row.
    mapped: RefCell<(usize, Vec<(usize, Glyph<'a>)>)>,
}

impl<'a> ScreenText<'a> {
    /// Rows that wrap softly are joined, unless `columns` cuts them.
    pub fn new(frame: &'a Frame, rows: Range<isize>, columns: Range<u16>, blanks: Blanks) -> Self {
        let whole_rows = columns.start == 0 && columns.end >= frame.cols();
        let mut text = String::new();
        let mut ranges = Vec::with_capacity(rows.len());
        let cursor = frame.cursor();
        let mut kept = 0;
        for y in rows.clone() {
            let (line, start) = (frame.line(y), text.len());
            if whole_rows {
                line.push_text(&mut text);
            } else {
                text.extend(
                    line.glyphs().filter(|glyph| columns.contains(&glyph.x)).map(|glyph| glyph.text().to_owned()),
                );
            }
            let joined = whole_rows && line.wrapped() && y + 1 < rows.end;
            if !joined && blanks != Blanks::All {
                let mut end = start + text[start..].trim_end_matches(' ').len();
                if blanks == Blanks::BeforeCursor && y == cursor.y as isize {
                    let after_cursor = usize::from(columns.end.min(frame.cols()).saturating_sub(cursor.x));
                    end = end.max(text.len().saturating_sub(after_cursor));
                }
                text.truncate(end);
            }
            ranges.push(start..text.len());
            if text.len() > start {
                kept = text.len();
            }
            if !joined {
                text.push('\n');
            }
        }
        text.truncate(kept);
        Self {
            text,
            frame,
            columns,
            first_row: rows.start,
            rows: ranges,
            mapped: RefCell::new((usize::MAX, Vec::new())),
        }
    }

    /// Calls `visit` with the row, the offset and the glyph of each cell that `range` of the text touches, while it
    /// returns true. Says whether it always did.
    pub fn every_glyph(&self, range: Range<usize>, mut visit: impl FnMut(isize, usize, &Glyph<'a>) -> bool) -> bool {
        let first = self.rows.partition_point(|row| row.end <= range.start);
        for (index, row) in self.rows.iter().enumerate().skip(first).take_while(|(_, row)| row.start < range.end) {
            let y = self.first_row + index as isize;
            let (mapped_row, glyphs) = &mut *self.mapped.borrow_mut();
            if std::mem::replace(mapped_row, index) != index {
                let mut end = row.start;
                glyphs.clear();
                glyphs.extend(self.frame.line(y).glyphs().filter(|glyph| self.columns.contains(&glyph.x)).map(
                    |glyph| {
                        let start = end;
                        end += glyph.text().len();
                        (start, glyph)
                    },
                ));
            }
            let from = glyphs.partition_point(|(start, glyph)| start + glyph.text().len() <= range.start);
            let mut touched = glyphs[from..].iter().take_while(|(start, _)| *start < range.end.min(row.end));
            if !touched.all(|(start, glyph)| visit(y, *start, glyph)) {
                return false;
            }
        }
        true
    }

    /// The cells of `range`, a run for each row.
    pub fn cells(&self, range: Range<usize>) -> Vec<(isize, Range<u16>)> {
        let mut runs: Vec<(isize, Range<u16>)> = Vec::new();
        self.every_glyph(range, |y, _, glyph| {
            let end = glyph.x + u16::from(glyph.width);
            match runs.last_mut() {
                Some((row, run)) if *row == y => run.end = end,
                _ => runs.push((y, glyph.x..end)),
            }
            true
        });
        runs
    }
}
