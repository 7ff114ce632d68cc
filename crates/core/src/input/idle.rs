//! Idle means at rest, with no change on the screen for a while since the last input.

use std::time::{Duration, Instant};

use glasstty_vt::Frame;

use super::pacer::Need;
use crate::runtime::sleep_until;
use crate::{Error, Kind, Result, Session, Status};

/// How often a screen that keeps changing is compared.
const SAMPLE: Duration = Duration::from_millis(4);

impl Session {
    /// Returns the frame that stood still. `same` decides what counts as a change.
    pub async fn idle(&self, quiet: Duration, limit: Duration, same: impl Fn(&Frame, &Frame) -> bool) -> Result<Frame> {
        // A program that never rests is idle too if its screen stands still, so rest gets only half the time.
        let settle = async {
            loop {
                if let Some(frame) = self.stay_quiet(quiet, limit / 2, &same).await? {
                    return Ok(frame);
                }
            }
        };
        let over = self.until(&self.turned, |state| Some(state.status()).filter(|status| *status != Status::Open));
        tokio::select! {
            biased;
            status = over => if status == Status::Closed { Err(Error::closed()) } else { self.frame() },
            frame = settle => frame,
            () = tokio::time::sleep(limit) => {
                Err(Error::new(Kind::Timeout, format!("timed out after {} ms: the screen or the program did not come to rest", limit.as_millis())))
            }
        }
    }

    /// `None` if more input came meanwhile.
    async fn stay_quiet(
        &self,
        quiet: Duration,
        patience: Duration,
        same: impl Fn(&Frame, &Frame) -> bool,
    ) -> Result<Option<Frame>> {
        let rest = async || {
            let mut pacer = self.input.turn.lock().await;
            let sink = self.sink.lock().clone();
            pacer.wait(self, &sink, Need::Rest, patience).await;
        };
        self.input.flushed().await;
        let came_to_rest = || self.state.lock().rhythm.rested();
        if came_to_rest().is_none() {
            rest().await;
            self.state.lock().rhythm.note_rest();
        }
        let after_input = came_to_rest();
        let mut frame = self.frame()?;
        let mut since = self.state.lock().rhythm.last_event().unwrap_or(self.started);
        loop {
            let changed = self.changed.notified();
            let rested = since.elapsed() >= quiet;
            if rested {
                rest().await;
            }
            if came_to_rest() != after_input {
                return Ok(None);
            }
            let (latest, painting) = self.with_screen(|screen| (screen.frame(), screen.update_deadline().is_some()))?;
            if painting || !same(&frame, &latest) {
                since = Instant::now();
            } else if rested {
                return Ok(Some(latest));
            }
            frame = latest;
            tokio::select! {
                () = sleep_until(since + quiet) => {}
                () = changed => tokio::time::sleep(SAMPLE).await,
            }
        }
    }
}
