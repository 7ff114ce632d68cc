//! asciicast: written as version 2, which every player knows, and read as version 2 or 3.
//!
//! Users keep these files. docs/debugging.md says what is in them.

use std::fmt::Write;
use std::time::Duration;

use glasstty_vt::{Anchor, Config, MAX_COLS, MAX_ROWS, Palette, Rgb};
use serde::Deserialize;
use serde_json::{Value, json};

use super::timeline::{Event, Outcome, Step, Trace};
use crate::error::{Error, Kind, Result};
use crate::runtime::millis;
use crate::screen;
use crate::secrets::{SafeText, Secrets};

const NAMED_COLORS: u8 = 16;

#[derive(Deserialize)]
struct Header {
    version: u64,
    title: Option<String>,
    command: Option<String>,
    /// Version 3 has the terminal here, and version 2 in the next three fields.
    term: Option<Term>,
    width: Option<u64>,
    height: Option<u64>,
    theme: Option<Theme>,
    #[serde(default)]
    glasstty: Extension,
}

#[derive(Deserialize)]
struct Term {
    cols: Option<u64>,
    rows: Option<u64>,
    theme: Option<Theme>,
}

#[derive(Deserialize)]
struct Theme {
    fg: String,
    bg: String,
    palette: String,
}

/// What the format has no place for. Other players ignore it.
#[derive(Default, Deserialize)]
struct Extension {
    anchor: Option<String>,
}

impl Trace {
    pub fn to_cast(&self) -> String {
        let palette: Vec<_> = (0..NAMED_COLORS).map(|index| Palette::default().indexed(index).to_string()).collect();
        let Config { cols, rows, foreground, background, .. } = self.config;
        let rest = json!({
            "title": self.title,
            "env": { "TERM": "xterm-256color" },
            "theme": { "fg": foreground.to_string(), "bg": background.to_string(), "palette": palette.join(":") },
            "glasstty": { "anchor": if self.anchor == Anchor::Bottom { "bottom" } else { "cursor" } },
        });
        let mut cast = format!("{{\"version\":2,\"width\":{cols},\"height\":{rows},{}\n", &rest.to_string()[1..]);
        let mut write = |at: &Duration, code: char, data: &str| {
            let _ = writeln!(cast, "[{:.6},\"{code}\",{}]", at.as_secs_f64(), Value::from(data));
        };
        self.notes.iter().for_each(|note| write(&Duration::ZERO, 'm', note));
        for (at, event) in &self.events {
            match event {
                Event::Output(text) => write(at, 'o', text),
                Event::Input(text) if text.is_empty() => {}
                Event::Input(text) => write(at, 'i', text),
                Event::Resize(cols, rows) => write(at, 'r', &format!("{cols}x{rows}")),
                Event::Began(index) => write(at, 'm', &self.steps[*index].title),
                Event::Ended(index) => {
                    self.steps[*index].error.iter().for_each(|error| write(at, 'm', &format!("failed: {error}")));
                }
            }
        }
        cast
    }

    /// `name` is the file's, for errors and for a recording without a title.
    pub fn from_cast(name: &str, bytes: &[u8]) -> Result<Self> {
        let damaged = |number: usize, cause: String| {
            Error::new(Kind::Other, format!("{name}, line {number}: {cause}")).with_code("ERR_BAD_CAST")
        };
        let text = String::from_utf8_lossy(bytes);
        let mut lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
        let (_, header) = lines.next().ok_or_else(|| damaged(1, "the file is empty".into()))?;
        let mut reader = Reader::new(name, header).map_err(|cause| damaged(1, cause))?;
        for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#')) {
            reader.read_event(line).map_err(|cause| damaged(number, cause))?;
        }
        Ok(reader.trace)
    }
}

type Parsed<T> = std::result::Result<T, String>;

struct Reader {
    trace: Trace,
    /// Version 3 gives the time since the last event.
    relative: bool,
    seconds: f64,
}

impl Reader {
    fn new(name: &str, line: &str) -> Parsed<Self> {
        let header: Header = parse(line, "the header of an asciicast, version 2 or 3")?;
        let term = match header.version {
            2 => Term { cols: header.width, rows: header.height, theme: header.theme },
            3 => header.term.ok_or("the header has no \"term\"")?,
            other => return Err(format!("this is asciicast version {other}, and only 2 and 3 can be read")),
        };
        let (cols, rows) = size(term.cols.zip(term.rows))?;
        let mut trace = Trace {
            title: published(header.title.or(header.command).as_deref().unwrap_or(name)),
            status: String::new(),
            notes: Vec::new(),
            config: Config { cols, rows, ..Config::default() },
            anchor: screen::anchor(header.glasstty.anchor.as_deref() == Some("bottom")),
            events: Vec::new(),
            steps: Vec::new(),
        };
        if let Some(theme) = term.theme {
            let color = |text: &str| Rgb::parse(text).ok_or_else(|| format!("{text:?} in the theme is not a colour"));
            (trace.config.foreground, trace.config.background) = (color(&theme.fg)?, color(&theme.bg)?);
            let palette = theme.palette.split(':').map(color).collect::<Parsed<Vec<_>>>()?;
            // A palette of eight serves for the bright colours too.
            let entries = (0..NAMED_COLORS).zip(palette.iter().cycle());
            let changed = entries.filter(|(index, color)| Palette::default().indexed(*index) != **color);
            let set = changed.map(|(index, color)| Event::Output(published(&format!("\x1b]4;{index};{color}\x07"))));
            trace.events.extend(set.map(|event| (Duration::ZERO, event)));
        }
        Ok(Self { trace, relative: header.version == 3, seconds: 0.0 })
    }

    fn read_event(&mut self, line: &str) -> Parsed<()> {
        let (time, code, data): (f64, String, Value) = parse(line, "an event such as [1.5, \"o\", \"text\"]")?;
        if time < 0.0 {
            return Err(format!("the time {time} is negative"));
        }
        self.seconds = if self.relative { self.seconds + time } else { self.seconds.max(time) };
        let (at, Trace { events, steps, status, .. }) = (millis(self.seconds * 1000.0), &mut self.trace);
        match (code.as_str(), data) {
            ("o", Value::String(text)) => events.push((at, Event::Output(published(&text)))),
            ("i", Value::String(text)) => events.push((at, Event::Input(published(&text)))),
            ("r", Value::String(text)) => {
                let numbers = text.split_once('x').and_then(|(cols, rows)| cols.parse().ok().zip(rows.parse().ok()));
                let (cols, rows) = size(numbers)?;
                events.push((at, Event::Resize(cols, rows)));
            }
            ("m", Value::String(label)) => {
                events.extend([(at, Event::Began(steps.len())), (at, Event::Ended(steps.len()))]);
                let title = published(if label.is_empty() { "marker" } else { &label });
                steps.push(Step { title, outcome: Outcome::Marker, ..Step::default() });
            }
            ("x", Value::String(code)) => *status = format!("exited with code {code}"),
            ("o" | "i" | "r" | "m", _) => return Err(format!("the data of an event {code:?} must be a string")),
            // The format is open to new kinds of event.
            _ => {}
        }
        Ok(())
    }
}

/// A file comes with no secrets to hide.
fn published(text: &str) -> SafeText {
    Secrets::default().redact(text)
}

fn parse<'a, T: Deserialize<'a>>(line: &'a str, expected: &str) -> Parsed<T> {
    serde_json::from_str(line).map_err(|cause| {
        // The parser was given one line, so it would always say "line 1".
        format!("expected {expected} ({})", cause.to_string().replace(" at line 1 column ", " at column "))
    })
}

fn size(given: Option<(u64, u64)>) -> Parsed<(u16, u16)> {
    let within = |count: u64, most: u16| u16::try_from(count).ok().filter(|count| (1..=most).contains(count));
    given
        .and_then(|(cols, rows)| within(cols, MAX_COLS).zip(within(rows, MAX_ROWS)))
        .ok_or_else(|| format!("expected a terminal size from 1x1 to {MAX_COLS}x{MAX_ROWS}"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const HEADERS: &[&str] = &[
        r#"{"version":2,"width":9,"height":3}"#,
        r##"{"version":3,"term":{"cols":9,"rows":3,"theme":{"fg":"#fff","bg":"#000","palette":"#123:#456"}}}"##,
    ];
    const LINES: &[&str] = &[
        r#"[0.5,"o","a\u001b[?2026h字\r\n"]"#,
        r#"[1e300,"o","\u001b[?2026l\u001b[H"]"#,
        r#"[2,"r","4x2"]"#,
        r#"[0,"m",""]"#,
        r#"[1,"i","k"]"#,
        r#"[1,"x","0"]"#,
        "# comment",
    ];

    proptest! {
        #![proptest_config(crate::seeded(3000))]

        #[test]
        fn any_file_is_refused_by_line_or_survives_being_written_again(
            header in prop::sample::select(HEADERS),
            lines in prop::collection::vec(prop::sample::select(LINES), 0..8),
            damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..3),
        ) {
            let mut file = [&[header][..], &lines].concat().join("\n").into_bytes();
            for (place, byte) in damage {
                *place.get_mut(&mut file) = byte;
            }
            match Trace::from_cast("x.cast", &file) {
                Err(error) => prop_assert!(error.message.starts_with("x.cast, line ")),
                Ok(trace) => {
                    let again = Trace::from_cast("y.cast", trace.to_cast().as_bytes()).unwrap();
                    let story = again.story();
                    prop_assert!(story.frames().last().unwrap().1.same_picture(&trace.last_frame()));
                }
            }
        }
    }
}
