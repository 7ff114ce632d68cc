//! Hands every byte of output to JavaScript, for `onOutput` and `log`.

use std::sync::Arc;

use super::holds::{Hold, TAP_SLACK};
use crate::Session;
use crate::secrets::{Redactor, Replacement};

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

    /// What has arrived since the last call. `last` also gives up what was held back as the start of a secret.
    pub fn take(&mut self, last: bool) -> Vec<u8> {
        let (bytes, eof) = {
            let state = self.session.state.lock();
            (state.recording.bytes(self.offset..state.recording.end()), state.eof)
        };
        self.offset += bytes.len() as u64;
        self.hold.advance(self.offset);
        match &mut self.redactor {
            Some(redactor) => redactor.push(&bytes, &self.session.secrets(), last || eof),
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
