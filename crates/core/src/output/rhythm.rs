//! The times of input and output.

use std::time::{Duration, Instant};

/// Output after a shorter silence belongs to the same paint.
const BURST_GAP: Duration = Duration::from_millis(10);
/// A program that was silent for longer has not printed lately.
const LATELY: Duration = Duration::from_millis(1500);

/// When the program prints, which tells an answer from a spinner.
#[derive(Clone, Copy, Default)]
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
    pub fn answer_is_certain(&self, input: Instant) -> Option<Instant> {
        let output = self.last_output.filter(|&output| output > input)?;
        let period = self.silence.max(self.own_period(output)).max(2 * BURST_GAP);
        Some(output + period * 3 / 2)
    }
}
