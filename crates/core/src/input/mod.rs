//! The input queue: every write waits its turn, and then until the program is ready for it.

mod gaps;
mod idle;
mod line;
mod pacer;
mod pointer;
mod progress;
mod replies;
mod request;
mod sink;
mod writer;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub use gaps::Pace;
pub(crate) use gaps::Rhythm;
pub use request::{Input, Request};
pub(crate) use request::{PASTE_END, PASTE_START};
pub use sink::Relay;
pub(crate) use sink::Sink;

use crate::program::describe_exit;
use crate::runtime::{Latch, sleep_until};
use crate::secrets::CONTEXT;
use crate::session::{Phase, State};
use crate::stream::decoder::plain_text;
use crate::{Error, Kind, Result, Session, SessionOptions};
use pacer::Pacer;
use progress::Progress;
use replies::Replies;
use writer::Writer;

pub(crate) struct Queue {
    /// tokio's lock is fair, so waiting for it is the queue.
    turn: Arc<tokio::sync::Mutex<Pacer>>,
    /// Held for the whole of a write, so that a reply to a query never lands inside one.
    wire: tokio::sync::Mutex<()>,
    pub replies: Replies,
    pace: Option<Pace>,
    line_ending: Option<String>,
    last_progress: Mutex<Instant>,
    /// How many keys that make signals are waiting in the queue.
    interrupts: AtomicUsize,
    /// Whether input has given way to one of those, so that all that is queued ahead of it does too.
    giving_way: AtomicBool,
}

impl Queue {
    pub fn new(options: &SessionOptions) -> Self {
        Self {
            turn: Arc::default(),
            wire: tokio::sync::Mutex::default(),
            replies: Replies::default(),
            pace: options.pace,
            line_ending: options.line_ending.clone(),
            last_progress: Mutex::new(Instant::now()),
            interrupts: AtomicUsize::new(0),
            giving_way: AtomicBool::new(false),
        }
    }

    /// Resolves once everything that is queued now has finished.
    pub async fn flushed(&self) {
        drop(self.turn.lock().await);
    }

    fn note_progress(&self) {
        *self.last_progress.lock() = Instant::now();
    }
}

/// Tells a write that is stuck ahead in the queue to give way.
struct Interrupt<'a>(&'a Session);

impl<'a> Interrupt<'a> {
    fn announce(session: &'a Session) -> Self {
        session.input.interrupts.fetch_add(1, Ordering::Relaxed);
        session.turned.notify_waiters();
        Self(session)
    }
}

impl Drop for Interrupt<'_> {
    fn drop(&mut self) {
        self.0.input.interrupts.fetch_sub(1, Ordering::Relaxed);
        self.0.input.giving_way.store(false, Ordering::Relaxed);
    }
}

fn discarded() -> Error {
    Error::new(Kind::Input, "the program was not reading, and the input was discarded for Ctrl+C")
}

impl Session {
    /// Takes its place in the queue when it is first polled. `timeout` counts time without progress.
    pub async fn send(self: &Arc<Self>, request: Request, action: u32, timeout: Duration, abort: Latch) -> Result<()> {
        if let Some(secret) = request.secret() {
            self.add_secret(secret);
        } else if !self.secrets().is_empty() {
            let (typed, mut state) = (request.typed(), self.state.lock());
            let shown = plain_text(
                &state.recording,
                state.recording.end().saturating_sub(CONTEXT as u64)..state.recording.end(),
            );
            state.secrets.note_typing(&typed, &shown);
        }
        self.send_during(Phase::Open, request, action, timeout, abort).await
    }

    async fn send_during(
        self: &Arc<Self>,
        phase: Phase,
        request: Request,
        action: u32,
        timeout: Duration,
        abort: Latch,
    ) -> Result<()> {
        let progress = Progress::default();
        let refusal = |state: &mut State| match state.exit {
            _ if state.phase > phase => Some(Error::closed()),
            Some(exit) => Some(Error::new(Kind::Exit, format!("the program {}", describe_exit(exit)))),
            None => None,
        };
        let deliver = async {
            refusal(&mut self.state.lock()).map_or(Ok(()), Err)?;
            let interrupt = request.is_signal_key(self).then(|| Interrupt::announce(self));
            let pacer = self.input.turn.clone().lock_owned().await;
            drop(interrupt);
            if self.input.giving_way.load(Ordering::Relaxed) {
                return Err(discarded());
            }
            refusal(&mut self.state.lock()).map_or(Ok(()), Err)?;
            Writer::new(self, pacer, &progress, action, timeout).deliver(&request).await
        };
        let started = Instant::now();
        let stalled = async {
            let deadline = || started.max(*self.input.last_progress.lock()) + timeout;
            while Instant::now() < deadline() {
                sleep_until(deadline()).await;
            }
        };
        let result = tokio::select! {
            biased;
            result = deliver => result,
            error = self.until(&self.turned, refusal) => Err(error),
            () = stalled => Err(progress.stall(timeout)),
            () = abort.wait() => Err(Error::new(Kind::Abort, "the input was aborted")),
        };
        result.or_else(|error| progress.explain(error, &request))
    }

    /// Resolves once the input that is queued now has been delivered, or has failed.
    pub async fn input_flushed(&self) {
        self.input.flushed().await;
    }

    pub fn has_queued_input(&self) -> bool {
        self.input.turn.try_lock().is_err()
    }

    /// Asks the program to leave: with `line`, and then with the end of its input.
    pub(crate) async fn say_goodbye(self: &Arc<Self>, line: String, grace: Duration) {
        let is_pipe = matches!(*self.sink.lock(), Sink::Pipe(_));
        for request in [Request::line(line), Request::end_of_input(is_pipe)] {
            let gone = |state: &mut State| (state.exit.is_some() || (self.job.is_none() && state.eof)).then_some(());
            let ask = async {
                let _ = self.send_during(Phase::Closing, request, 0, grace / 2, Latch::default()).await;
                tokio::time::sleep(grace).await;
            };
            tokio::select! {
                biased;
                () = self.until(&self.turned, gone) => return,
                _ = tokio::time::timeout(grace.saturating_mul(2), ask) => {}
            }
        }
    }

    /// The place where JavaScript collects the input of a session over a stream.
    pub fn relay(&self) -> Option<Arc<Relay>> {
        match &*self.sink.lock() {
            Sink::Relay(relay) => Some(relay.clone()),
            _ => None,
        }
    }
}
