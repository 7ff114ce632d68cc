//! Finds secrets on a frame, and masks them.

use std::ops::Range;

use glasstty_vt::{Attrs, Frame};

use super::safe::SafeFrame;
use super::set::Secrets;
use super::typing::{Typing, goes_on, starts_of};
use crate::screen::{Blanks, ScreenText};

impl Secrets {
    /// The frame with asterisks in place of secrets.
    pub fn mask(&self, frame: &Frame) -> SafeFrame {
        if self.is_empty() {
            return SafeFrame(frame.clone());
        }
        let mut cells = self.cells(frame);
        if !self.typings.is_empty() {
            let screen = text_of(frame);
            cells.extend(self.typings.iter().flat_map(|typing| cells_of_start(typing, frame, &screen)));
        }
        SafeFrame(frame.masked(&cells).map_strings(|text| self.redact(text).into()))
    }

    /// The cells of the secrets on the screen, also of one that begins just above it.
    pub(crate) fn cells(&self, frame: &Frame) -> Vec<(isize, Range<u16>)> {
        if self.is_empty() {
            return Vec::new();
        }
        let screen = text_with_lines_above(frame, self.longest());
        self.locate(screen.text.as_bytes()).into_iter().flat_map(|range| screen.cells(range)).collect()
    }
}

/// The cells that show a start of the secret at the place where it is being typed.
fn cells_of_start(typing: &Typing, frame: &Frame, screen: &ScreenText) -> Vec<(isize, Range<u16>)> {
    let starts = starts_of(&typing.secret, &screen.text).filter(|start| !goes_on(&screen.text[start.end..]));
    starts.filter(|start| is_at_cursor(frame, screen, start.clone())).flat_map(|start| screen.cells(start)).collect()
}

/// Whether `range` is just before the cursor, or ends the text of the cursor's row.
pub fn is_at_cursor(frame: &Frame, screen: &ScreenText, range: Range<usize>) -> bool {
    let ends_row = matches!(screen.text.as_bytes().get(range.end), None | Some(b'\n'));
    let Some((y, columns)) = screen.cells(range).pop() else { return false };
    let cursor = frame.cursor();
    // Many programs hide the terminal's cursor, and paint their own as an inverse cell or a block.
    let next = frame.line(y).cell(columns.end);
    let is_painted_cursor = next.style.attrs.contains(Attrs::INVERSE) || next.text() == "█";
    is_painted_cursor || (cursor.y as isize == y && (cursor.x == columns.end || ends_row))
}

pub fn text_of(frame: &Frame) -> ScreenText<'_> {
    ScreenText::new(frame, 0..frame.rows() as isize, 0..frame.cols(), Blanks::None)
}

/// The screen, with enough of the scrollback for a secret of `longest` bytes that ends on it.
pub fn text_with_lines_above(frame: &Frame, longest: usize) -> ScreenText<'_> {
    let above = (usize::from(frame.rows()) + 2 * longest / usize::from(frame.cols())).min(frame.scrollback_len());
    ScreenText::new(frame, -(above as isize)..frame.rows() as isize, 0..frame.cols(), Blanks::None)
}
