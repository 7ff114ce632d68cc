//! Moves output into the recording and the screen, without ever waiting for JavaScript.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use glasstty_process::Channel;

use crate::drain::{self, Budget, Drained};
use crate::screen::Screen;
use crate::session::{Phase, State};
use crate::{Error, Session};

/// A pipe ends or breaks a moment before the exit that caused it.
pub(crate) const EXIT_LAG: Duration = Duration::from_millis(50);
const PROMPT_ANSWER: Duration = Duration::from_micros(100);
const REOPEN_POLL: Duration = Duration::from_millis(20);

impl Session {
    pub(crate) fn start_reader(self: &Arc<Self>, source: Arc<Channel>) {
        *self.source.lock() = Some(source.clone());
        *self.reader.lock() = Some(tokio::spawn(self.clone().read(source)));
    }

    async fn read(self: Arc<Self>, source: Arc<Channel>) {
        let terminal = self.sink.lock().pty().is_some();
        loop {
            self.room().await;
            let Ok(ready) = source.readable().await else { break };
            match self.read_within(drain::TURN) {
                Drained::Dry => ready.clear(),
                Drained::More => tokio::task::yield_now().await,
                // After a hang-up, a program that still runs can open its terminal again.
                Drained::Ended if terminal && self.exit().is_none() && !self.eof() => {
                    let _ = tokio::time::timeout(REOPEN_POLL, self.exited()).await;
                }
                Drained::Ended => break,
            }
        }
        if self.job.is_some() {
            let _ = tokio::time::timeout(EXIT_LAG, self.exited()).await;
        }
        self.end_output(None);
    }

    /// Reads what has arrived, unless a tap is too far behind.
    pub(crate) fn drain(&self) -> Drained {
        if self.is_behind() { Drained::Dry } else { self.read_within(drain::TURN) }
    }

    /// Reads for a moment after input, and says whether anything has changed since `version`. A small program
    /// answers sooner than two threads could wake each other.
    pub fn catch_answer(&self, version: u64) -> bool {
        let sent = self.state.lock().rhythm.last_input().filter(|_| self.job.is_some());
        while sent.is_some_and(|sent| sent.elapsed() < PROMPT_ANSWER) {
            self.read_within(Budget::Bytes(1));
            if self.state.lock().version != version {
                return true;
            }
            std::thread::yield_now();
        }
        false
    }

    /// Reads all that a program that has exited can have written.
    pub(crate) fn drain_all(&self) -> Drained {
        self.read_within(drain::FINAL)
    }

    fn read_within(&self, budget: Budget) -> Drained {
        let mut source = self.source.lock();
        let Some(channel) = &*source else { return Drained::Ended };
        let fault = match catch_unwind(AssertUnwindSafe(|| drain::read(channel, budget, |bytes| self.feed(bytes)))) {
            Ok(Ok(drained)) => return drained,
            Ok(Err(error)) => error.to_string(),
            Err(panic) => Error::panic(&*panic).message,
        };
        *source = None;
        drop(source);
        self.end_output(Some(fault));
        Drained::Ended
    }

    pub(crate) fn discard_further_output(&self) {
        if let Some(source) = (self.drain() != Drained::Ended).then(|| self.source.lock().take()).flatten() {
            tokio::spawn(async move { drain::discard(&source).await });
        }
    }

    /// Takes in output.
    pub fn feed(&self, bytes: &[u8]) {
        let now = Instant::now();
        let mut guard = self.state.lock();
        let state = &mut *guard;
        if state.eof || bytes.is_empty() {
            return;
        }
        if state.screen.as_mut().is_some_and(Screen::take_expiry) {
            state.recording.push_expiry();
        }
        let checkpoint = || state.screen.as_mut()?.checkpoint();
        state.recording.push(bytes, now - self.started, state.holds.oldest(), checkpoint);
        state.rhythm.note_output(now);
        state.version += 1;
        if let Some(screen) = &mut state.screen {
            self.input.replies.queue(screen.write(bytes));
        }
        drop(guard);
        self.changed.notify_waiters();
    }

    /// Says that no more output will come, and why if that is a failure.
    pub fn end_output(&self, fault: Option<String>) {
        self.turn(|state| {
            if !std::mem::replace(&mut state.eof, true) {
                state.fault = fault;
                state.screen.iter_mut().for_each(|screen| screen.finish());
            }
        });
        self.source.lock().take();
    }

    /// Whether reading should pause, because more output would push out some that is still needed.
    pub fn is_behind(&self) -> bool {
        self.state.lock().is_behind()
    }

    /// Waits until reading may go on.
    pub async fn room(&self) {
        // A program that is being closed must be able to finish writing.
        let free = |state: &mut State| state.phase != Phase::Open || !state.is_behind();
        self.until(&self.turned, |state| free(state).then_some(())).await;
    }
}
