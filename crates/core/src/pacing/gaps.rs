//! The pauses that programs which judge input by the clock still need.

use std::time::{Duration, Instant};

use serde::Deserialize;
use ts_rs::TS;

use super::goal::DEFAULT_SETTLE;
use crate::output::Rhythm;
use crate::runtime::millis;

/// Node's readline takes what comes within 500 ms of Escape as Alt and a key.
const ESCAPE_DELAY: Duration = Duration::from_millis(600);
/// Curses and Vim wait a second by default.
const LONGEST_ESCAPE_TIMER: Duration = Duration::from_millis(1100);
/// Enough once the screen has answered; Ink's own timer is 20 ms.
const ANSWERED_ESCAPE_DELAY: Duration = Duration::from_millis(60);
/// Some programs take an Enter within 30 ms of a character as part of a paste.
const ENTER_DELAY: Duration = Duration::from_millis(50);

/// Milliseconds.
#[derive(Clone, Copy, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Pace {
    key_delay: Option<f64>,
    enter_delay: Option<f64>,
    escape_delay: Option<f64>,
    settle: Option<f64>,
}

/// What the last write was, as far as the next one cares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trailing {
    Escape,
    Printable,
    /// `raw` is whether the terminal was in raw mode.
    Enter {
        raw: bool,
    },
    Other,
}

#[derive(Clone, Copy)]
pub(crate) struct LastWrite {
    pub trailing: Trailing,
    pub written: Instant,
    /// When the program was first seen to have read it. Its own timers start no later.
    pub read: Option<Instant>,
    /// For Escape: the program was waiting without a timer before it came.
    pub found_no_timer: bool,
}

/// Whether the program is waiting out a timer to tell Escape from the start of a sequence.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum EscapeTimer {
    Running,
    #[default]
    NotRunning,
    Hidden,
}

impl Trailing {
    /// Whether the next write may have to keep its distance.
    pub fn has_gap(self) -> bool {
        matches!(self, Self::Escape | Self::Printable)
    }

    pub fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0x1b] => Self::Escape,
            [first, ..] if *first != 0x1b && bytes.last().is_some_and(|last| !last.is_ascii_control()) => {
                Self::Printable
            }
            _ => Self::Other,
        }
    }
}

impl Pace {
    pub(crate) fn settle(self) -> Duration {
        self.settle.map_or(DEFAULT_SETTLE, millis)
    }

    /// The earliest moment for the next write. `by_clock` is false where keys are never ambiguous.
    pub(crate) fn next_write(
        &self,
        last: LastWrite,
        enter: bool,
        by_clock: bool,
        timer: EscapeTimer,
        rhythm: &Rhythm,
    ) -> Instant {
        let read = last.read.unwrap_or(last.written);
        let may_be_timing = timer == EscapeTimer::Hidden || (timer == EscapeTimer::Running && last.found_no_timer);
        let gap = match last.trailing {
            // Vim changes the screen at once, and goes on waiting for the rest of a sequence.
            Trailing::Escape if by_clock && may_be_timing && self.escape_delay.is_none() => read + LONGEST_ESCAPE_TIMER,
            Trailing::Escape if by_clock => {
                let full = read + self.escape_delay.map_or(ESCAPE_DELAY, millis);
                let answered = rhythm.answer_is_certain(last.written).filter(|_| self.escape_delay.is_none());
                answered.map_or(full, |certain| certain.max(read + ANSWERED_ESCAPE_DELAY).min(full))
            }
            Trailing::Printable if by_clock && enter => read + self.enter_delay.map_or(ENTER_DELAY, millis),
            _ => last.written,
        };
        gap.max(last.written + self.key_delay.map_or(Duration::ZERO, millis))
    }
}
