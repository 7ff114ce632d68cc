//! Hands every byte of output to JavaScript: as it is for `onOutput`, and redacted for `log`.

use std::sync::Arc;

use super::hold::Hold;
use super::holds::TAP_SLACK;
use super::shown::redactor_at;
use super::store::Output;
use crate::secrets::{HoldBack, Redactor, SafeBytes, SecretStore};

/// Redacting more at once would hold up the event loop.
const PORTION: u64 = 256 * 1024;

pub struct Tap {
    output: Arc<Output>,
    hold: Hold,
    offset: u64,
}

/// A tap that leaves out secrets.
pub struct Log {
    tap: Tap,
    secrets: Arc<SecretStore>,
    redactor: Redactor,
}

impl Log {
    pub(crate) fn new(tap: Tap, secrets: Arc<SecretStore>) -> Self {
        let redactor = tap.output.with_recording(|recording| redactor_at(recording, tap.offset));
        Self { tap, secrets, redactor }
    }

    /// Like `Tap::take`. `last` also gives up what was held back as the start of a secret.
    pub fn take(&mut self, all: bool, last: bool) -> SafeBytes {
        let eof = self.tap.output.eof();
        let bytes = self.tap.take(all);
        let took_the_end = eof && self.tap.offset == self.tap.output.received();
        let hold = if last || took_the_end {
            HoldBack::Nothing
        } else if all {
            HoldBack::Starts
        } else {
            HoldBack::Pieces
        };
        self.redactor.push(&bytes, &self.secrets.current(), hold)
    }

    pub fn ready(&self) -> impl Future<Output = bool> + use<> {
        self.tap.ready()
    }
}

impl Tap {
    /// Starts where JavaScript last looked, so that it misses nothing that came in the same event-loop task.
    pub(crate) fn new(output: &Arc<Output>) -> Self {
        let offset = output.observed();
        Self { output: output.clone(), hold: Hold::new(output, offset, TAP_SLACK), offset }
    }

    /// A portion or `all` of what has arrived since the last call.
    pub fn take(&mut self, all: bool) -> Vec<u8> {
        let end = if all { u64::MAX } else { self.offset + PORTION };
        let bytes = self.output.with_recording(|recording| recording.bytes(self.offset..end.min(recording.end())));
        self.offset += bytes.len() as u64;
        self.hold.advance(self.offset);
        bytes
    }

    /// Resolves when there is something to take, with whether it is the last.
    pub fn ready(&self) -> impl Future<Output = bool> + use<> {
        let (output, offset) = (self.output.clone(), self.offset);
        async move { output.more_than(offset).await }
    }
}
