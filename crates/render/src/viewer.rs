//! Frames as one HTML file that plays them. viewer/viewer.js reads what is written here.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::io::Write;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};
use foldhash::HashMap;
use glasstty_vt::{CursorShape, Frame, Glyph, Line, Palette, Style};
use serde::Serialize;
use serde_json::{Value, json};

use crate::markup::escape;
use crate::scene::{Look, decorations};
use crate::shapes::Shape;

const PAGE: &str = include_str!("../viewer/viewer.html");
const STYLES: &str = include_str!("../viewer/viewer.css");
const SCRIPT: &str = concat!(include_str!("../viewer/display.js"), include_str!("../viewer/viewer.js"));
/// Data up to this size stays readable, so that a trace can be searched with grep.
const MAX_PLAIN: usize = 512 * 1024;

/// A style's number, the text and its width in cells. A run is ASCII, or one cluster.
type Run = (usize, String, u16);
/// The time, the window, the cursor and the lines.
type Shot = (f64, usize, Option<(u16, u16, &'static str)>, Vec<usize>);

/// Numbers each distinct value.
struct Table<T>(HashMap<T, usize>);

impl<T: Eq + Hash> Table<T> {
    fn number(&mut self, value: T) -> usize {
        let next = self.0.len();
        *self.0.entry(value).or_insert(next)
    }

    fn in_order(&self) -> Vec<&T> {
        let mut values = vec![None; self.0.len()];
        self.0.iter().for_each(|(value, &number)| values[number] = Some(value));
        values.into_iter().flatten().collect()
    }
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Window {
    cols: u16,
    title: String,
    background: String,
    cursor: String,
}

/// A sequence of frames, with each distinct line and style stored once.
pub struct Film {
    looks: Table<(Style, Look)>,
    lines: Table<Vec<Run>>,
    windows: Table<Window>,
    outlines: BTreeMap<String, String>,
    frames: Vec<Shot>,
}

impl Film {
    pub fn new<'a>(frames: impl IntoIterator<Item = (Duration, &'a Frame)>) -> Self {
        let mut film = Self {
            looks: Table(HashMap::default()),
            lines: Table(HashMap::default()),
            windows: Table(HashMap::default()),
            outlines: BTreeMap::new(),
            frames: Vec::new(),
        };
        let mut previous = None;
        for (at, frame) in frames {
            film.push(at, frame, previous.replace(frame));
        }
        film
    }

    fn push(&mut self, at: Duration, frame: &Frame, previous: Option<&Frame>) {
        let (palette, cursor) = (frame.colors(), frame.cursor());
        let window = self.windows.number(Window {
            cols: frame.cols(),
            title: frame.title().into(),
            background: palette.background().to_string(),
            cursor: palette.cursor().to_string(),
        });
        let shape = match cursor.shape {
            CursorShape::Block => "block",
            CursorShape::Underline => "underline",
            CursorShape::Bar => "bar",
        };
        let previous = previous.filter(|previous| previous.rows() == frame.rows() && previous.colors() == palette);
        let number = |y: u16| match (previous, self.frames.last()) {
            (Some(previous), Some((.., lines))) if previous.line(y as isize).looks_like(&frame.line(y as isize)) => {
                lines[usize::from(y)]
            }
            _ => self.line(frame.line(y as isize), palette),
        };
        let lines = (0..frame.rows()).map(number).collect();
        let cursor = cursor.visible.then_some((cursor.x, cursor.y, shape));
        self.frames.push((at.as_micros() as f64 / 1000.0, window, cursor, lines));
    }

    fn line(&mut self, line: Line, palette: &Palette) -> usize {
        let mut runs = Vec::new();
        for span in line.spans() {
            let look = self.looks.number((span.style.clone(), Look::of(span.style, palette)));
            if span.text.is_ascii() {
                runs.push((look, span.text, span.width));
                continue;
            }
            let glyphs: Vec<_> =
                (span.x..span.x + span.width).map(|x| line.cell(x)).filter(|it| it.width > 0).collect();
            for run in glyphs.chunk_by(|a, b| a.text().is_ascii() && b.text().is_ascii()) {
                let text: String = run.iter().map(Glyph::text).collect();
                if let Some(shape) = Shape::of(&text).filter(|_| !self.outlines.contains_key(&text)) {
                    self.outlines.insert(text.clone(), element(shape));
                }
                runs.push((look, text, run.iter().map(|glyph| u16::from(glyph.width)).sum()));
            }
        }
        self.lines.number(runs)
    }

    /// `story` is what happened, for the list beside the screen. `describe` names a style for the pointer.
    pub fn to_html(&self, title: &str, story: &impl Serialize, describe: fn(&Style) -> String) -> String {
        let look = |(style, look): &(Style, Look)| {
            let lines: Vec<_> =
                decorations(style, look).map(|(shape, color)| (element(shape), color.to_string())).collect();
            json!({
                "ink": look.ink.to_string(), "paper": look.paper.to_string(), "lines": lines,
                "bold": look.face.bold, "italic": look.face.italic, "description": describe(style),
            })
        };
        let looks: Vec<Value> = self.looks.in_order().into_iter().map(look).collect();
        let data = (story, &self.frames, self.windows.in_order(), self.lines.in_order(), looks, &self.outlines);
        let data = embed(serde_json::to_string(&data).expect("every key is a string"));
        // The title is put in last, since it may hold any of these comments as text.
        let (head, body) = PAGE.split_once("<!-- data -->").expect("the page has a place for its data");
        let head =
            head.replace("<!-- styles -->", &format!("<style>{STYLES}</style>")).replace("{title}", &escape(title));
        let body = body.replace("<!-- script -->", &format!("<script type=\"module\">{SCRIPT}</script>"));
        format!("{head}<script id=\"data\" type=\"application/json\">{data}</script>{body}")
    }
}

fn element(shape: Shape) -> String {
    format!(r#"<path d="{}" opacity="{}"/>"#, shape.path(), shape.opacity())
}

/// JSON that cannot end its script element: the value itself, or a string of it in gzip and base64.
fn embed(json: String) -> String {
    if json.len() <= MAX_PLAIN {
        return json.replace('<', "\\u003c");
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(2));
    let packed = encoder.write_all(json.as_bytes()).and_then(|()| encoder.finish());
    format!("\"{}\"", BASE64_STANDARD.encode(packed.expect("writing to memory cannot fail")))
}
