//! The emulator with a clock, which ends a synchronized update that takes too long.

use std::time::Instant;

use glasstty_vt::{Anchor, Checkpoint, Config, Emulator, Frame, InputModes, Rgb};
use serde::Deserialize;
use ts_rs::TS;

use crate::error::{Error, Kind, Result};
use crate::replay::UPDATE_LIMIT;

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ScreenOptions {
    cols: u16,
    rows: u16,
    scrollback: usize,
    anchor_bottom: Option<bool>,
    kitty_keyboard: Option<bool>,
    foreground: Option<String>,
    background: Option<String>,
}

pub struct Screen {
    emulator: Emulator,
    /// As it was at the start, for replays.
    config: Config,
    anchor: Anchor,
    update: Option<OpenUpdate>,
    /// Whether one has been cut short since the last output.
    expired: bool,
}

/// A synchronized update that has not ended.
#[derive(Clone, Copy)]
struct OpenUpdate {
    id: u64,
    began: Instant,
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
        let anchor = anchor(options.anchor_bottom.unwrap_or(false));
        Ok(Self { emulator: Emulator::new(config.clone()), config, anchor, update: None, expired: false })
    }

    /// Returns the replies to any queries.
    pub fn write(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.emulator.write(bytes);
        let open = self.emulator.open_update();
        if open != self.update.map(|update| update.id) {
            self.update = open.map(|id| OpenUpdate { id, began: Instant::now() });
        }
        self.emulator.take_replies()
    }

    /// Returns the report of the new size, if the program has asked for those.
    pub fn resize(&mut self, cols: u16, rows: u16, anchor: Anchor) -> Vec<u8> {
        self.emulator.resize(cols, rows, anchor);
        self.emulator.take_replies()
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
        self.update.map(|update| update.began + UPDATE_LIMIT)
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

    pub(crate) fn anchor(&self) -> Anchor {
        self.anchor
    }
}
