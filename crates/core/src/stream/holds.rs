//! Readers of the recording that must miss nothing. The recording keeps what they need, and reading
//! pauses while one is too far behind.

use std::sync::Arc;

use crate::Session;
use crate::session::State;

pub const TAP_SLACK: u64 = 4 * 1024 * 1024;

#[derive(Default)]
pub(crate) struct Holds {
    entries: Vec<Entry>,
    issued: u64,
}

struct Entry {
    id: u64,
    offset: u64,
    slack: u64,
}

/// The hold that keeps a program's first output until JavaScript has had a turn to add taps.
const START: u64 = 0;

impl Session {
    pub fn release_start(self: &Arc<Self>) {
        drop(Hold { session: self.clone(), id: START });
    }
}

impl Holds {
    pub fn keep_start(&mut self) {
        self.entries.push(Entry { id: START, offset: 0, slack: TAP_SLACK });
    }

    pub fn oldest(&self) -> u64 {
        self.entries.iter().map(|entry| entry.offset).min().unwrap_or(u64::MAX)
    }
}

impl State {
    pub fn is_behind(&self) -> bool {
        let end = self.recording.end();
        self.holds.entries.iter().any(|entry| end.saturating_sub(entry.offset) > entry.slack)
    }
}

pub(super) struct Hold {
    session: Arc<Session>,
    id: u64,
}

impl Hold {
    pub fn new(session: &Arc<Session>, offset: u64, slack: u64) -> Self {
        let holds = &mut session.state.lock().holds;
        holds.issued += 1;
        holds.entries.push(Entry { id: holds.issued, offset, slack });
        Self { session: session.clone(), id: holds.issued }
    }

    pub fn advance(&self, offset: u64) {
        self.change(|entries| {
            entries.iter_mut().filter(|entry| entry.id == self.id).for_each(|entry| entry.offset = offset)
        });
    }

    fn change(&self, change: impl FnOnce(&mut Vec<Entry>)) {
        let mut state = self.session.state.lock();
        let paused = state.is_behind();
        change(&mut state.holds.entries);
        if paused {
            self.session.turned.notify_waiters();
        }
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.change(|entries| entries.retain(|entry| entry.id != self.id));
    }
}
