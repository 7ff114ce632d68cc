//! The pauses that programs which judge input by the clock still need.

use std::time::{Duration, Instant};

use serde::Deserialize;

use crate::runtime::millis;

/// Node's readline takes what comes within 500 ms of Escape as Alt and a key.
const ESCAPE_DELAY: Duration = Duration::from_millis(600);
/// Curses and Vim wait a second by default.
const LONGEST_ESCAPE_TIMER: Duration = Duration::from_millis(1100);
/// Enough once the screen has answered; Ink's own timer is 20 ms.
const ANSWERED_ESCAPE_DELAY: Duration = Duration::from_millis(60);
/// Some programs take an Enter within 30 ms of a character as part of a paste.
const ENTER_DELAY: Duration = Duration::from_millis(50);
/// Output after a shorter silence belongs to the same paint.
const BURST_GAP: Duration = Duration::from_millis(10);
/// A program that was silent for longer has not printed lately.
const LATELY: Duration = Duration::from_millis(1500);

/// Milliseconds.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pace {
    key_delay: Option<f64>,
    enter_delay: Option<f64>,
    escape_delay: Option<f64>,
}

/// What the last write was, as far as the next one cares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trailing {
    Escape,
    Printable,
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct LastWrite {
    pub trailing: Trailing,
    pub written: Instant,
    /// When the program was first seen to have read it. Its own timers start no later.
    pub read: Option<Instant>,
    /// For Escape: the program was waiting without a timer before it came.
    pub found_no_timer: bool,
}

impl Trailing {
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
    /// The earliest moment for the next write. `by_clock` is false where keys are never ambiguous, and `timing`
    /// says that the program is still waiting out a timer which Escape started.
    pub(super) fn next_write(
        &self,
        last: LastWrite,
        enter: bool,
        by_clock: bool,
        timing: bool,
        rhythm: &Rhythm,
    ) -> Instant {
        let read = last.read.unwrap_or(last.written);
        let gap = match last.trailing {
            // Vim changes the screen at once, and goes on waiting for the rest of a sequence.
            Trailing::Escape if by_clock && timing && self.escape_delay.is_none() => read + LONGEST_ESCAPE_TIMER,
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

/// When the program prints, which tells an answer from a spinner.
#[derive(Default)]
pub(crate) struct Rhythm {
    last_output: Option<Instant>,
    last_input: Option<Instant>,
    last_rest: Option<Instant>,
    /// The silence before the latest burst of output.
    silence: Duration,
    /// The longest recent silence that ended without any input, and when.
    own_period: Option<(Duration, Instant)>,
}

impl Rhythm {
    pub fn note_input(&mut self) {
        self.last_input = Some(Instant::now());
    }

    pub fn note_output(&mut self, now: Instant) {
        let Some(previous) = self.last_output.replace(now) else { return };
        let silence = now - previous;
        let prompted = self.last_input.is_some_and(|input| input > previous);
        if prompted || silence >= BURST_GAP {
            self.silence = if silence < LATELY { silence } else { Duration::ZERO };
            if !prompted && self.own_period(now) <= self.silence {
                self.own_period = Some((self.silence, now));
            }
        }
    }

    /// The program has come to rest after input, and may have started a timer to paint.
    pub fn note_rest(&mut self) {
        self.last_rest = Some(Instant::now());
    }

    /// When the program came to rest after its last input or resize, if that has been seen.
    pub fn rested(&self) -> Option<Instant> {
        self.last_rest.filter(|_| self.last_rest >= self.last_input)
    }

    pub fn last_input(&self) -> Option<Instant> {
        self.last_input
    }

    pub fn last_event(&self) -> Option<Instant> {
        self.last_input.max(self.last_output).max(self.last_rest)
    }

    fn own_period(&self, now: Instant) -> Duration {
        self.own_period.filter(|(_, seen)| now - *seen < LATELY).map_or(Duration::ZERO, |(period, _)| period)
    }

    /// If there has been output since `input`, the moment by which a spinner would have printed again.
    fn answer_is_certain(&self, input: Instant) -> Option<Instant> {
        let output = self.last_output.filter(|&output| output > input)?;
        let period = self.silence.max(self.own_period(output)).max(2 * BURST_GAP);
        Some(output + period * 3 / 2)
    }
}
