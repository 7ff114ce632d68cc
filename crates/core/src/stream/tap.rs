//! Hands every byte of output to JavaScript, for `onOutput` and `log`.

use std::sync::Arc;

use super::holds::{Hold, TAP_SLACK};
use crate::Session;
use crate::secrets::{Redactor, Replacement};

/// Redacting more at once would hold up the event loop.
const PORTION: u64 = 256 * 1024;

pub struct Tap {
    session: Arc<Session>,
    hold: Hold,
    offset: u64,
    redactor: Option<Redactor>,
}

impl Tap {
    /// Starts where JavaScript last looked, so that it misses nothing that came in the same turn.
    pub fn new(session: &Arc<Session>, redacted: bool) -> Self {
        let offset = {
            let state = session.state.lock();
            state.observed.max(state.recording.start())
        };
        let redactor = redacted.then(|| Redactor::new(Replacement::Token));
        Self { session: session.clone(), hold: Hold::new(session, offset, TAP_SLACK), offset, redactor }
    }

    /// A portion or `all` of what has arrived since the last call. `last` also gives up what was held back as the start of a secret.
    pub fn take(&mut self, all: bool, last: bool) -> Vec<u8> {
        let (bytes, eof) = {
            let state = self.session.state.lock();
            let end = state.recording.end().min(if all { u64::MAX } else { self.offset + PORTION });
            (state.recording.bytes(self.offset..end), state.eof && end == state.recording.end())
        };
        self.offset += bytes.len() as u64;
        self.hold.advance(self.offset);
        match &mut self.redactor {
            Some(redactor) => redactor.push(&bytes, &self.session.stream_secrets(), last || eof),
            None => bytes,
        }
    }

    /// Resolves when there is something to take, with whether it is the last.
    pub fn ready(&self) -> impl Future<Output = bool> + use<> {
        let (session, offset) = (self.session.clone(), self.offset);
        async move {
            session
                .until(&session.changed, |state| (state.eof || state.recording.end() > offset).then_some(state.eof))
                .await
        }
    }
}
