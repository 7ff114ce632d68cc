//! The native half of a wait for text, a match or a predicate: when to look again.

use std::time::{Duration, Instant};

use crate::changes::Changes;
use crate::lifecycle::{Lifecycle, SessionState};
use crate::output::Output;
use crate::runtime::sleep_until;

/// A wait that has looked this often is watching a flood.
const EAGER_LOOKS: u32 = 16;
const SHORTEST_PAUSE: Duration = Duration::from_micros(250);
const LONGEST_PAUSE: Duration = Duration::from_millis(8);

/// A wait that has just looked and was not satisfied.
pub struct Wait {
    pub version: u64,
    pub started: Instant,
    pub looks: u32,
    /// Its deadline, or its next look if that comes first.
    pub until: Instant,
}

impl Wait {
    /// Resolves when there is reason to look again.
    pub(super) async fn next_change(self, changes: &Changes, lifecycle: &Lifecycle, output: &Output) {
        let other_change = changes.next_besides_output();
        let is_open = lifecycle.now().state() == SessionState::Open;
        // A synchronized update that expires changes the screen without any output.
        let until = output.update_deadline().map_or(self.until, |deadline| deadline.min(self.until));
        let changed = async {
            // Waking JavaScript for each read of a flood would cost more than the reading. The pause is a
            // small share of the time that the wait has taken anyway.
            let pause = (self.started.elapsed() / 16).min(LONGEST_PAUSE);
            if self.looks > EAGER_LOOKS && is_open && pause > SHORTEST_PAUSE {
                let _ = tokio::time::timeout(pause, other_change).await;
            }
            changes.until(|| (changes.version() != self.version).then_some(())).await;
        };
        tokio::select! {
            biased;
            () = changed => {}
            () = sleep_until(until) => {}
        }
    }
}
