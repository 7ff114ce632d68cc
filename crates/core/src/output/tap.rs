//! Hands every byte of output to JavaScript, for `onOutput` and `log`.

use std::sync::Arc;

use super::hold::Hold;
use super::holds::TAP_SLACK;
use super::store::Output;
use crate::secrets::{Redactor, Replacement, SecretStore};

/// Redacting more at once would hold up the event loop.
const PORTION: u64 = 256 * 1024;

pub struct Tap {
    output: Arc<Output>,
    hold: Hold,
    offset: u64,
    secrets: Option<Arc<SecretStore>>,
    redactor: Redactor,
}

impl Tap {
    /// Starts where JavaScript last looked, so that it misses nothing that came in the same event-loop task.
    /// It leaves out `secrets`, if they are given.
    pub(crate) fn new(output: &Arc<Output>, secrets: Option<Arc<SecretStore>>) -> Self {
        let offset = output.observed();
        let hold = Hold::new(output, offset, TAP_SLACK);
        Self { output: output.clone(), hold, offset, secrets, redactor: Redactor::new(Replacement::Token) }
    }

    /// A portion or `all` of what has arrived since the last call. `last` also gives up what was held back as the start
    /// of a secret.
    pub fn take(&mut self, all: bool, last: bool) -> Vec<u8> {
        let eof = self.output.eof();
        let end = if all { u64::MAX } else { self.offset + PORTION };
        let bytes = self.output.with_recording(|recording| recording.bytes(self.offset..end.min(recording.end())));
        self.offset += bytes.len() as u64;
        self.hold.advance(self.offset);
        let Some(secrets) = &self.secrets else { return bytes };
        let took_the_end = eof && self.offset == self.output.received();
        self.redactor.push(&bytes, &secrets.for_stream(), last || took_the_end)
    }

    /// Resolves when there is something to take, with whether it is the last.
    pub fn ready(&self) -> impl Future<Output = bool> + use<> {
        let (output, offset) = (self.output.clone(), self.offset);
        async move { output.more_than(offset).await }
    }
}
