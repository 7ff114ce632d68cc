//! The times of input and output.

use std::time::{Duration, Instant};

use glasstty_vt::{Piece, Splitter, incomplete_tail};

/// Output after a shorter silence belongs to the same paint.
const BURST_GAP: Duration = Duration::from_millis(10);
/// A program that was silent for longer has not printed lately.
const LATELY: Duration = Duration::from_millis(1500);

/// When the program prints, which tells an answer from a spinner.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rhythm {
    last_output: Option<Instant>,
    last_input: Option<Instant>,
    first_paint: Option<Instant>,
    /// Only used until the first paint.
    splitter: Splitter,
    /// The silence before the latest burst of output.
    silence: Duration,
    /// The longest recent silence that ended without any input, and when.
    own_period: Option<(Duration, Instant)>,
}

impl Rhythm {
    pub fn note_input(&mut self) {
        self.last_input = Some(Instant::now());
    }

    pub fn note_output(&mut self, bytes: &[u8], now: Instant) {
        if self.first_paint.is_none() {
            self.look_for_first_paint(bytes, now);
        }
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

    pub fn last_input(&self) -> Option<Instant> {
        self.last_input
    }

    pub fn last_output(&self) -> Option<Instant> {
        self.last_output
    }

    /// When the program first wrote something that shows, as opposed to modes and queries.
    pub fn first_paint(&self) -> Option<Instant> {
        self.first_paint
    }

    fn look_for_first_paint(&mut self, bytes: &[u8], now: Instant) {
        let whole = &bytes[..bytes.len() - incomplete_tail(bytes)];
        self.splitter.split(whole, |piece, range| {
            if piece == Piece::Text && whole[range].iter().any(|byte| *byte > b' ' && *byte != 0x7f) {
                self.first_paint = Some(now);
            }
        });
    }

    fn own_period(&self, now: Instant) -> Duration {
        self.own_period.filter(|(_, seen)| now - *seen < LATELY).map_or(Duration::ZERO, |(period, _)| period)
    }

    /// If there has been output since `input`, the moment by which a spinner would have printed again.
    pub fn answer_is_certain(&self, input: Instant) -> Option<Instant> {
        let output = self.last_output.filter(|&output| output > input)?;
        let period = self.silence.max(self.own_period(output)).max(2 * BURST_GAP);
        Some(output + period * 3 / 2)
    }
}
