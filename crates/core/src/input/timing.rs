//! When the request at the head of the queue may write its next stroke, and when it is over.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glasstty_process::Reading;
use tokio::sync::OwnedMutexGuard;

use super::context::{Context, Head};
use super::stroke::Stroke;
use crate::lifecycle::Life;
use crate::pacing::{self, ANSWER_HORIZON, EscapeTimer, Goal, Outcome, Settle, Stillness, Trailing};
use crate::runtime::sleep_until;

/// No program waits this long to tell Escape from a sequence.
const LONGEST_ESCAPE_TIMER: Duration = Duration::from_secs(2);
/// Any timer that a write this old has started has run out.
const LONG_AGO: Duration = Duration::from_secs(1);
/// How often the screen is checked for an answer to Escape, which ends its gap early.
const ESCAPE_POLL: Duration = Duration::from_millis(10);
/// A wait for the answer gives way to Ctrl+C after this long, since the answer may never come.
const ANSWER_GIVES_WAY: Duration = Duration::from_millis(200);
/// A planned pause counts as progress for a little longer, so that no timeout falls between its end and the next look.
const PAUSE_MARGIN: Duration = Duration::from_millis(5);

pub(super) struct Timing {
    context: Arc<Context>,
    pub head: OwnedMutexGuard<Head>,
    /// The bound on each wait.
    pub limit: Duration,
    /// The call's own `settle`.
    settle: Option<Duration>,
}

impl Timing {
    pub fn new(context: Arc<Context>, head: OwnedMutexGuard<Head>, limit: Duration, settle: Option<Duration>) -> Self {
        Self { context, head, limit, settle }
    }

    pub async fn wait_for(&mut self, goal: Goal) -> Outcome {
        let (context, started) = (&self.context, Instant::now());
        let mut novelty = matches!(goal, Goal::Settle(_)).then(pacing::novelty);
        let request = pacing::Request {
            goal,
            limit: self.limit,
            judge: novelty.as_mut().map(|judge| judge as _),
            on_pause: &|end| context.note_progress(end + PAUSE_MARGIN),
        };
        let outcome = context.pacer.wait(request).await;
        if let Outcome::Reached(reading) = outcome
            && goal != Goal::Signal
        {
            self.head.escape_timer = match reading {
                Reading::Yes { timeout: Some(timeout) } if timeout < LONGEST_ESCAPE_TIMER => EscapeTimer::Running,
                Reading::Yes { .. } | Reading::No => EscapeTimer::NotRunning,
                Reading::Unknown => EscapeTimer::Hidden,
            };
            if let Some(last) = &mut self.head.last {
                let is_old = started.saturating_duration_since(last.written) > LONG_AGO;
                last.read.get_or_insert(if is_old { last.written } else { Instant::now() });
            }
        }
        outcome
    }

    /// Waits until the program is ready for `stroke`, and for the gap after the last key.
    pub async fn wait_until_due(&mut self, stroke: &Stroke, goal: Goal) -> Outcome {
        if self.context.makes_signal(stroke) {
            let outcome = self.wait_for(Goal::Signal).await;
            // The program may have turned signals off meanwhile.
            if self.context.makes_signal(stroke) {
                return outcome;
            }
        }
        loop {
            let outcome = self.wait_for(goal).await;
            let (Outcome::Reached(_), Some(due)) = (outcome, self.end_of_gap(stroke)) else { return outcome };
            self.context.note_progress(due + PAUSE_MARGIN);
            sleep_until(due).await;
        }
    }

    /// When to look again, if the gap after the last key has not ended.
    fn end_of_gap(&self, stroke: &Stroke) -> Option<Instant> {
        let (pace, last) = (self.context.settings.pace?, self.head.last?);
        let output = &self.context.parts.output;
        let by_clock = self.is_raw() && !output.input_modes().kitty_keyboard();
        let due = pace.next_write(last, stroke.is_enter(), by_clock, self.head.escape_timer, &output.rhythm());
        let now = Instant::now();
        (due > now).then(|| if last.trailing == Trailing::Escape { due.min(now + ESCAPE_POLL) } else { due })
    }

    pub fn is_raw(&self) -> bool {
        self.context.parts.transport.mode().is_some_and(|mode| !mode.is_line_mode())
    }

    /// In raw mode the next prompt may come from a timer, and nothing but the program keeps what is typed before it.
    pub async fn settle_after_enter(&mut self) {
        let Some(Trailing::Enter { raw }) = self.head.last.map(|last| last.trailing) else { return };
        if !raw {
            // The line may start a program that turns raw mode on.
            self.wait_for(Goal::Key).await;
        }
        if raw || self.is_raw() {
            self.wait_for(self.settled()).await;
        }
    }

    fn settled(&self) -> Goal {
        match self.context.settle_horizon(self.settle) {
            Duration::ZERO => Goal::Answer { horizon: Duration::ZERO },
            horizon => Goal::Settle(Settle { horizon, quiet: None, stillness: Stillness::ForInput }),
        }
    }

    /// A call's own `settle` takes the place of the usual horizon.
    pub async fn wait_for_answer(&mut self) {
        let usual = Goal::Answer { horizon: ANSWER_HORIZON.min(self.context.settle_horizon(None)) };
        let goal = if self.settle.is_some() { self.settled() } else { usual };
        // The gap after a key counts from when it was read, and not from the end of its answer.
        if self.head.last.is_some_and(|last| last.read.is_none() && last.trailing.has_gap())
            && goal.horizon() != Some(Duration::ZERO)
        {
            self.wait_unless_interrupted(Goal::Rest).await;
        }
        self.wait_unless_interrupted(goal).await;
    }

    async fn wait_unless_interrupted(&mut self, goal: Goal) {
        let context = self.context.clone();
        tokio::select! {
            biased;
            _ = self.wait_for(goal) => {}
            () = context.interrupts.waiting_after(ANSWER_GIVES_WAY) => {}
        }
    }

    /// Escape's gap starts when it is read, so the queue stays held until that has been seen.
    pub fn time_escape_in_background(mut self) {
        if self.head.last.is_none_or(|last| last.trailing != Trailing::Escape) {
            return;
        }
        let lifecycle = self.context.parts.lifecycle.clone();
        tokio::spawn(async move {
            tokio::select! {
                () = self.wait_unless_interrupted(Goal::Rest) => {}
                _ = lifecycle.until(Life::is_over) => {}
            }
        });
    }
}
