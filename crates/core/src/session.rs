//! One conversation with a program or a stream: the state that the reader, the input queue and waits share.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glasstty_process::{Channel, Exit, Job};
use glasstty_vt::Frame;
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::{Notify, OnceCell};
use tokio::task::JoinHandle;

use crate::input::{self, Pace, Rhythm, Sink};
use crate::journal::{Event, EventKind, Journal};
use crate::pattern::Needle;
use crate::recording::Recording;
use crate::screen::Screen;
use crate::screen::search::Rect;
use crate::secrets::{Keeper, Secrets};
use crate::stream::{Buffer, Holds};
use crate::{Error, Result};

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionOptions {
    pub max_buffer: usize,
    /// `None` writes at once.
    pub pace: Option<Pace>,
    pub line_ending: Option<String>,
    pub secrets: Vec<Needle>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Open,
    /// No more output can come.
    Ended,
    Closed,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Open,
    Closing,
    Closed,
}

pub struct Session {
    /// The command line, or what the stream is. It may hold secrets.
    pub(crate) name: String,
    pub(crate) job: Option<Arc<Job>>,
    pub(crate) started: Instant,
    pub(crate) state: Mutex<State>,
    /// Fires on any change of `state`.
    pub(crate) changed: Notify,
    /// Fires on every change but output, so that what waits for those sleeps through a flood.
    pub(crate) turned: Notify,
    /// Locked for the whole of a read, so that whoever finds nothing more knows that the rest is parsed.
    pub(crate) source: Mutex<Option<Arc<Channel>>>,
    pub(crate) reader: Mutex<Option<JoinHandle<()>>>,
    pub(crate) sink: Mutex<Sink>,
    pub(crate) input: input::Queue,
    pub(crate) buffer: Buffer,
    pub(crate) closed: OnceCell<()>,
}

pub(crate) struct State {
    pub recording: Recording,
    pub journal: Journal,
    pub screen: Option<Screen>,
    pub secrets: Keeper,
    /// A separate stderr, which shares the secrets that are sent.
    pub stderr: Option<Arc<Session>>,
    pub holds: Holds,
    pub rhythm: Rhythm,
    /// Grows with every change.
    pub version: u64,
    /// How much output had arrived when JavaScript last looked. A new tap starts here.
    pub observed: u64,
    pub eof: bool,
    pub exit: Option<Exit>,
    pub phase: Phase,
    /// Why the reader stopped early.
    pub fault: Option<String>,
    /// Likely causes of a failed wait that were known at the start.
    pub suspicions: Vec<String>,
    /// Whether output has been consumed since the last line was sent.
    pub caught_up: bool,
    /// Where the latest click on text landed, and its call.
    pub clicked: Option<(u32, Rect)>,
    actions: u32,
}

impl Session {
    /// A session whose output is whatever `feed` is given, until a reader is started.
    pub(crate) fn new(
        name: String,
        options: &SessionOptions,
        secrets: Secrets,
        sink: Sink,
        job: Option<Arc<Job>>,
    ) -> Arc<Self> {
        let state = State {
            recording: Recording::new(options.max_buffer),
            journal: Journal::default(),
            screen: None,
            secrets: Keeper::new(secrets),
            stderr: None,
            holds: Holds::default(),
            rhythm: Rhythm::default(),
            version: 0,
            observed: 0,
            eof: false,
            exit: None,
            phase: Phase::Open,
            fault: None,
            suspicions: Vec::new(),
            caught_up: false,
            clicked: None,
            actions: 0,
        };
        Arc::new(Self {
            name,
            job,
            started: Instant::now(),
            state: Mutex::new(state),
            changed: Notify::new(),
            turned: Notify::new(),
            source: Mutex::new(None),
            reader: Mutex::new(None),
            sink: Mutex::new(sink),
            input: input::Queue::new(options),
            buffer: Buffer::default(),
            closed: OnceCell::new(),
        })
    }

    /// A session over a transport that JavaScript drives, through `feed` and `relay`.
    pub fn over_stream(name: String, options: &SessionOptions) -> Arc<Self> {
        Self::new(name, options, Secrets::new(&options.secrets), Sink::Relay(Arc::default()), None)
    }

    /// Makes a change other than output, and wakes whatever waits.
    pub(crate) fn turn<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = {
            let mut state = self.state.lock();
            state.version += 1;
            change(&mut state)
        };
        self.turned.notify_waiters();
        self.changed.notify_waiters();
        result
    }

    /// Waits until `ready` gives a value, trying it whenever `signal` fires.
    pub(crate) async fn until<T>(&self, signal: &Notify, mut ready: impl FnMut(&mut State) -> Option<T>) -> T {
        loop {
            let fired = signal.notified();
            if let Some(value) = ready(&mut self.state.lock()) {
                return value;
            }
            fired.await;
        }
    }

    pub fn name(&self) -> String {
        self.secrets().redact(&self.name)
    }

    pub fn pid(&self) -> Option<i32> {
        self.job.as_ref().map(|job| job.pid().as_raw())
    }

    /// Set only once everything that the program wrote has been read.
    pub fn exit(&self) -> Option<Exit> {
        self.state.lock().exit
    }

    pub fn eof(&self) -> bool {
        self.state.lock().eof
    }

    /// Whether `close` has been called, though it may still be at work.
    pub fn is_closed(&self) -> bool {
        self.state.lock().phase != Phase::Open
    }

    pub fn ensure_open(&self) -> Result<()> {
        if self.is_closed() { Err(Error::closed()) } else { Ok(()) }
    }

    pub fn secrets(&self) -> Arc<Secrets> {
        self.state.lock().secrets.given.clone()
    }

    /// For redacting the output as a stream.
    pub fn stream_secrets(&self) -> Arc<Secrets> {
        self.state.lock().secrets.in_stream.clone()
    }

    pub fn add_secret(&self, secret: &str) {
        let mut state = self.state.lock();
        state.secrets.add(secret);
        state.stderr.iter().for_each(|stderr| stderr.add_secret(secret));
    }

    pub fn recording(&self) -> Recording {
        self.state.lock().recording.clone()
    }

    /// The recording and the journal at one moment.
    pub fn past(&self) -> (Recording, Journal) {
        let state = self.state.lock();
        (state.recording.clone(), state.journal.clone())
    }

    /// Roughly how much memory stays in use until the session is dropped.
    pub fn memory(&self) -> usize {
        let screen = self.frame().map_or(0, |frame| crate::screen::memory(&frame));
        let state = self.state.lock();
        state.recording.memory() + state.journal.memory() + screen
    }

    pub fn with_screen<T>(&self, action: impl FnOnce(&mut Screen) -> T) -> Result<T> {
        self.state.lock().screen.as_mut().map(action).ok_or_else(Error::no_screen)
    }

    /// The latest whole frame.
    pub fn frame(&self) -> Result<Frame> {
        self.with_screen(Screen::frame)
    }

    /// The place in the output that has been reached.
    pub fn mark(&self) -> u64 {
        // What was written before this call belongs before the mark.
        self.drain();
        self.note(EventKind::Marked)
    }

    /// Notes that a public call began, and returns its number.
    pub fn begin(&self, title: &str) -> u32 {
        let mut state = self.state.lock();
        state.actions = state.actions.wrapping_add(1);
        state.observed = state.recording.end();
        let action = state.actions;
        state.note(self.started.elapsed(), EventKind::Began { action, title: title.into() });
        action
    }

    pub fn end(&self, action: u32, error: Option<&str>, area: Option<Rect>) {
        let area = area.or_else(|| self.state.lock().clicked.filter(|(call, _)| *call == action).map(|(_, area)| area));
        self.note(EventKind::Ended { action, error: error.map(Arc::from), area });
    }

    pub(crate) fn note(&self, kind: EventKind) -> u64 {
        self.state.lock().note(self.started.elapsed(), kind)
    }
}

impl State {
    pub fn status(&self) -> Status {
        match self.phase {
            Phase::Closed => Status::Closed,
            _ if self.eof && self.phase == Phase::Open => Status::Ended,
            _ => Status::Open,
        }
    }

    fn note(&mut self, at: Duration, kind: EventKind) -> u64 {
        let offset = self.recording.end();
        self.recording.interrupt();
        self.journal.push(Event { at, offset, kind });
        offset
    }
}
