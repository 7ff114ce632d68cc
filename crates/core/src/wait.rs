//! The native half of every wait: when to look again.

use std::time::{Duration, Instant};

use crate::runtime::sleep_until;
use crate::screen::Screen;
use crate::session::Phase;
use crate::{Exit, Session, Status};

/// A wait that has looked this often is watching a flood.
const EAGER_LOOKS: u32 = 16;
const MAX_PAUSE: Duration = Duration::from_millis(8);

/// A wait that has just looked and was not satisfied.
pub struct Wait {
    pub version: u64,
    pub started: Instant,
    pub looks: u32,
    /// Its deadline, or its next look if that comes first.
    pub until: Instant,
}

impl Session {
    /// The state that a wait is about to look at.
    pub fn look(&self) -> (u64, Status) {
        let mut state = self.state.lock();
        state.observed = state.recording.end();
        (state.version, state.status())
    }

    /// Resolves when there is reason to look again.
    pub async fn next_change(&self, wait: Wait) {
        let turned = self.turned.notified();
        let (status, update_deadline) = {
            let state = self.state.lock();
            (state.status(), state.screen.as_ref().and_then(Screen::update_deadline))
        };
        let changed = async {
            // Waking JavaScript for each read of a flood would cost more than the reading. The pause is a
            // small share of the time that the wait has taken anyway.
            let pause = (wait.started.elapsed() / 16).min(MAX_PAUSE);
            if wait.looks > EAGER_LOOKS && status == Status::Open && pause > Duration::from_micros(250) {
                tokio::select! {
                    () = turned => {}
                    () = tokio::time::sleep(pause) => {}
                }
            }
            self.until(&self.changed, |state| (state.version != wait.version).then_some(())).await;
        };
        tokio::select! {
            biased;
            () = changed => {}
            () = sleep_until(update_deadline.map_or(wait.until, |deadline| deadline.min(wait.until))) => {}
        }
    }

    /// Like `next_change`, but sleeps through output.
    pub async fn next_ending(&self, until: Instant) {
        tokio::select! {
            biased;
            _ = self.exited() => {}
            () = sleep_until(until) => {}
        }
    }

    /// `None` if the session closed without one.
    pub(crate) async fn exited(&self) -> Option<Exit> {
        self.until(&self.turned, |state| (state.exit.is_some() || state.phase == Phase::Closed).then_some(state.exit))
            .await
    }
}
