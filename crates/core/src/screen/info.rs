//! What JavaScript's `Terminal` reads from a frame, besides its text.

use glasstty_vt::{self as vt, Frame};
use serde::Serialize;
use ts_rs::TS;

use super::style::JsStyle;

/// The most that a screen can have of each.
#[derive(Serialize, TS)]
pub struct Limits {
    cols: u16,
    rows: u16,
    scrollback: usize,
}

pub const LIMITS: Limits = Limits { cols: vt::MAX_COLS, rows: vt::MAX_ROWS, scrollback: vt::MAX_SCROLLBACK };

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FrameInfo {
    cols: u16,
    rows: u16,
    cursor: Point,
    cursor_visible: bool,
    cursor_shape: CursorShape,
    alt_screen: bool,
    modes: Vec<u16>,
    title: String,
    cwd: Option<String>,
    bells: u64,
    keyboard_flags: u8,
}

#[derive(Serialize, TS)]
struct Point {
    x: u16,
    y: u16,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
enum CursorShape {
    Block,
    Underline,
    Bar,
}

impl FrameInfo {
    pub fn of(frame: &Frame) -> Self {
        let cursor = frame.cursor();
        Self {
            cols: frame.cols(),
            rows: frame.rows(),
            cursor: Point { x: cursor.x, y: cursor.y },
            cursor_visible: cursor.visible,
            cursor_shape: match cursor.shape {
                vt::CursorShape::Block => CursorShape::Block,
                vt::CursorShape::Underline => CursorShape::Underline,
                vt::CursorShape::Bar => CursorShape::Bar,
            },
            alt_screen: frame.alt_screen(),
            modes: frame.modes().collect(),
            title: frame.title().into(),
            cwd: frame.cwd().map(String::from),
            bells: frame.bells(),
            keyboard_flags: frame.keyboard_flags(),
        }
    }
}

#[derive(Serialize, TS)]
pub struct Colors {
    foreground: String,
    background: String,
    cursor: String,
    palette: Vec<String>,
}

impl Colors {
    pub fn of(frame: &Frame) -> Self {
        let colors = frame.colors();
        Self {
            foreground: colors.foreground().to_string(),
            background: colors.background().to_string(),
            cursor: colors.cursor().to_string(),
            palette: (0..=u8::MAX).map(|index| colors.indexed(index).to_string()).collect(),
        }
    }
}

/// Text, column and style. A list is quicker to parse than an object, and a screen has thousands.
#[derive(Serialize, TS)]
pub struct Span(String, u16, JsStyle);

impl Span {
    pub fn in_row(frame: &Frame, y: u16) -> Vec<Self> {
        let spans = frame.line(y as isize).spans();
        spans.into_iter().map(|span| Self(span.text, span.x, JsStyle(span.style.clone()))).collect()
    }
}

/// Text, width and style.
#[derive(Serialize, TS)]
pub struct Cell(String, #[ts(type = "0 | 1 | 2")] u8, JsStyle);

impl Cell {
    pub fn at(frame: &Frame, x: u16, y: u16) -> Self {
        let cell = frame.line(y as isize).cell(x);
        Self(cell.text().into(), cell.width, JsStyle(cell.style.clone()))
    }
}
