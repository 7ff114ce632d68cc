//! A whole frame: its text, its weight, and whether it looks like another.

use glasstty_vt::Frame;

/// Roughly the most memory that holding on to `frame` can keep in use.
pub fn memory(frame: &Frame) -> usize {
    (frame.scrollback_len() + usize::from(frame.rows())) * usize::from(frame.cols()) * 8
}

/// The visible rows, trimmed on the right.
pub fn lines(frame: &Frame) -> impl Iterator<Item = String> {
    (0..frame.rows() as isize).map(|y| frame.line(y).text())
}

/// The visible rows as one text, without the blank ones at the end.
pub fn to_text(frame: &Frame) -> String {
    lines(frame).collect::<Vec<_>>().join("\n").trim_end_matches('\n').to_owned()
}

/// Whether both show the same text in the same styles, wherever the cursor is.
pub fn same_cells(a: &Frame, b: &Frame) -> bool {
    let same_row = |y| {
        let cells = |frame| Frame::line(frame, y).glyphs();
        cells(a).zip(cells(b)).all(|(a, b)| a.text() == b.text() && a.style == b.style)
    };
    a.same_picture(b) || ((a.cols(), a.rows()) == (b.cols(), b.rows()) && (0..a.rows() as isize).all(same_row))
}
