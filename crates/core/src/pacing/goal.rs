//! What the pacer can be asked to wait for.

use std::time::Duration;

/// Timers up to this long are part of the answer to an input.
pub const ANSWER_HORIZON: Duration = Duration::from_millis(100);
pub const DEFAULT_SETTLE: Duration = Duration::from_millis(400);
/// A paint may be followed by another within this time.
pub const QUIET: Duration = Duration::from_millis(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The program has read its input, and nothing of it can run.
    Rest,
    /// And it is ready for a key: in line mode, it is waiting for one.
    Key,
    /// And the key will not be echoed or thrown away behind its back. `offers` were made before, and not taken.
    Secret { offers: u32 },
    /// The terminal will make a signal of the key, so the program need not read.
    Signal,
    /// It is at rest, and the timers that are due within `horizon` of the last input have fired and been painted.
    Answer { horizon: Duration },
    /// The same, counted from the last input, resize or first paint, and also for timers that follow a paint.
    Settle(Settle),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settle {
    pub horizon: Duration,
    /// How long the screen must stand still even if nothing can be on its way.
    pub quiet: Option<Duration>,
    pub stillness: Stillness,
}

/// How much it matters that the screen has stopped changing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stillness {
    /// As for a snapshot: a screen that never stops is an error.
    Required,
    /// As for an assertion of absence: an endless animation is waited for once.
    Preferred,
    /// As for the key after an Enter. Like `Preferred`, but an alarm that may be set, or a background job, delays nothing.
    ForInput,
}

impl Goal {
    /// `None` for the goals that wait for no timers.
    pub fn horizon(self) -> Option<Duration> {
        match self {
            Self::Answer { horizon } | Self::Settle(Settle { horizon, .. }) => Some(horizon),
            Self::Rest | Self::Key | Self::Secret { .. } | Self::Signal => None,
        }
    }
}
