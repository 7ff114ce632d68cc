//! Idle means at rest, with no change on the screen for a while since the last input.

use std::time::{Duration, Instant};

use glasstty_vt::Frame;
use tokio::sync::Mutex;

use super::context::{Context, Head, Parts};
use crate::error::{Error, Kind, Result};
use crate::lifecycle::SessionState;
use crate::pacing::Need;
use crate::runtime::sleep_until;

/// How often a screen that keeps changing is compared.
const SAMPLE: Duration = Duration::from_millis(4);

pub(super) async fn wait(
    context: &Context,
    head: &Mutex<Head>,
    quiet: Duration,
    limit: Duration,
    same: impl Fn(&Frame, &Frame) -> bool,
) -> Result<Frame> {
    // A program that never rests is idle too if its screen stands still, so rest gets only half the time.
    let settle = async {
        loop {
            if let Some(frame) = stay_quiet(context, head, quiet, limit / 2, &same).await? {
                return Ok(frame);
            }
        }
    };
    tokio::select! {
        biased;
        life = context.parts.lifecycle.until(|life| life.state() != SessionState::Open) => {
            if life.state() == SessionState::Closed { Err(Error::closed()) } else { context.parts.output.frame() }
        }
        frame = settle => frame,
        () = tokio::time::sleep(limit) => {
            let cause = "the screen or the program did not come to rest";
            Err(Error::new(Kind::Timeout, format!("timed out after {} ms: {cause}", limit.as_millis())))
        }
    }
}

/// `None` if more input came meanwhile.
async fn stay_quiet(
    context: &Context,
    head: &Mutex<Head>,
    quiet: Duration,
    patience: Duration,
    same: impl Fn(&Frame, &Frame) -> bool,
) -> Result<Option<Frame>> {
    let Parts { output, changes, .. } = &context.parts;
    let rest = async || context.pace(&mut head.lock().await.pacer, Need::Rest, patience).await;
    drop(head.lock().await);
    if output.rhythm().rested().is_none() {
        rest().await;
        output.note_rest();
    }
    let after_input = output.rhythm().rested();
    let mut frame = output.frame()?;
    let mut since = output.rhythm().last_event().unwrap_or(output.started());
    loop {
        let changed = changes.next();
        let rested = since.elapsed() >= quiet;
        if rested {
            rest().await;
        }
        if output.rhythm().rested() != after_input {
            return Ok(None);
        }
        let (latest, painting) = output.with_screen(|screen| (screen.frame(), screen.update_deadline().is_some()))?;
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
