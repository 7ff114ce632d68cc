//! The screen: the emulator with a clock, and everything that is read from its frames.

pub mod history;
mod nearest;
pub mod search;
pub mod snapshot;
pub mod style;
mod text;

use std::time::{Duration, Instant};

use glasstty_vt::{Anchor, Checkpoint, Config, Emulator, Frame, InputModes, Rgb};
use serde::Deserialize;

pub(crate) use nearest::nearest;
pub(crate) use text::{Blanks, ScreenText};

use crate::{Error, Kind, Result};

/// A synchronized update that has not ended by then is shown as it is.
pub(crate) const UPDATE_LIMIT: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScreenOptions {
    cols: u16,
    rows: u16,
    scrollback: usize,
    #[serde(default)]
    anchor_bottom: bool,
    kitty_keyboard: Option<bool>,
    foreground: Option<String>,
    background: Option<String>,
}

pub struct Screen {
    emulator: Emulator,
    /// As it was at the start, for replays.
    config: Config,
    size: (u16, u16),
    anchor: Anchor,
    /// The open synchronized update, and when it began.
    update: Option<(u64, Instant)>,
    /// Whether one has been cut short since the last output.
    expired: bool,
}

pub fn anchor(bottom: bool) -> Anchor {
    if bottom { Anchor::Bottom } else { Anchor::Cursor }
}

impl Screen {
    pub fn new(options: &ScreenOptions) -> Result<Self> {
        let defaults = Config::default();
        let color = |name: &str, given: &Option<String>, default| {
            let refuse = |text| {
                Error::new(Kind::Type, format!("terminal.{name} must be a colour such as \"#rrggbb\", not {text:?}"))
            };
            given.as_deref().map_or(Ok(default), |text| Rgb::parse(text).ok_or_else(|| refuse(text)))
        };
        let config = Config {
            cols: options.cols,
            rows: options.rows,
            scrollback: options.scrollback,
            kitty_keyboard: options.kitty_keyboard.unwrap_or(defaults.kitty_keyboard),
            foreground: color("foreground", &options.foreground, defaults.foreground)?,
            background: color("background", &options.background, defaults.background)?,
        };
        let (size, anchor) = ((config.cols, config.rows), anchor(options.anchor_bottom));
        Ok(Self { emulator: Emulator::new(config.clone()), config, size, anchor, update: None, expired: false })
    }

    /// Returns the replies to any queries.
    pub fn write(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.emulator.write(bytes);
        let open = self.emulator.open_update();
        if open != self.update.map(|(update, _)| update) {
            self.update = open.map(|update| (update, Instant::now()));
        }
        self.emulator.take_replies()
    }

    pub fn resize(&mut self, cols: u16, rows: u16, anchor: Anchor) {
        self.size = (cols, rows);
        self.emulator.resize(cols, rows, anchor);
    }

    pub fn frame(&mut self) -> Frame {
        self.expire_update();
        self.emulator.frame()
    }

    /// Changes whenever `frame` may have.
    pub fn version(&mut self) -> u64 {
        self.expire_update();
        self.emulator.version()
    }

    fn expire_update(&mut self) {
        if self.update_deadline().is_some_and(|deadline| deadline <= Instant::now()) {
            self.finish_update();
        }
    }

    pub(crate) fn update_deadline(&self) -> Option<Instant> {
        self.update.map(|(_, began)| began + UPDATE_LIMIT)
    }

    /// Whether an update was cut short since this was last asked, which a replay cannot tell from the bytes.
    pub(crate) fn take_expiry(&mut self) -> bool {
        self.expire_update();
        std::mem::take(&mut self.expired)
    }

    pub(crate) fn finish_update(&mut self) {
        self.expired |= self.update.take().is_some();
        self.emulator.finish_update();
    }

    pub(crate) fn finish(&mut self) {
        self.update = None;
        self.emulator.finish();
    }

    pub(crate) fn checkpoint(&mut self) -> Option<Checkpoint> {
        self.emulator.checkpoint()
    }

    pub(crate) fn input_modes(&self) -> InputModes {
        self.emulator.input_modes()
    }

    pub(crate) fn config(&self) -> &Config {
        &self.config
    }

    pub(crate) fn size(&self) -> (u16, u16) {
        self.size
    }

    pub(crate) fn anchor(&self) -> Anchor {
        self.anchor
    }
}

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
