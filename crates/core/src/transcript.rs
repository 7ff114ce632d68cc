//! A timed record of what was sent, matched and received, without secrets.

use std::time::Duration;

use serde::Serialize;

use crate::Session;
use crate::journal::{EventKind, join_typing};
use crate::recording::Recording;
use crate::runtime::to_millis;
use crate::secrets::{Redactor, Replacement, Secrets};
use crate::stream::decoder::Decoder;

#[derive(Serialize)]
pub struct Entry {
    /// Milliseconds since the session opened.
    time: f64,
    #[serde(rename = "type")]
    kind: &'static str,
    text: String,
}

/// Output with the time of its arrival.
struct Chunk {
    at: Duration,
    text: String,
}

fn timed_output(recording: &Recording, secrets: &Secrets) -> Vec<Chunk> {
    let (start, mut redactor, mut decoder) =
        (recording.start(), Redactor::new(Replacement::Token), Decoder::new(false));
    let mut ticks = recording.ticks().peekable();
    let mut chunks = Vec::new();
    while let Some(tick) = ticks.next() {
        let (end, last) = ticks.peek().map_or((recording.end(), true), |next| (next.offset, false));
        let mut text = String::new();
        decoder
            .push(&redactor.push(&recording.bytes(tick.offset.max(start)..end.max(start)), secrets, last), &mut text);
        if last {
            decoder.finish(&mut text);
        }
        chunks.extend((!text.is_empty()).then_some(Chunk { at: tick.at, text }));
    }
    chunks
}

impl Session {
    pub fn transcript(&self) -> Vec<Entry> {
        let (secrets, (recording, journal)) = (self.secrets(), self.past());
        let shown = self.stream_secrets();
        let entry = |at: Duration, kind, text| Entry { time: to_millis(at), kind, text };
        let dropped = (recording.start() > 0 || journal.dropped() > 0).then(|| {
            entry(
                Duration::ZERO,
                "dropped",
                format!("{} bytes of output and {} events", recording.start(), journal.dropped()),
            )
        });
        let received =
            timed_output(&recording, &shown).into_iter().map(|chunk| entry(chunk.at, "received", chunk.text));
        let sent = join_typing(journal.inputs(&secrets)).into_iter().map(|input| entry(input.at, "sent", input.data));
        let matched = journal.events().filter_map(|event| match &event.kind {
            EventKind::Matched(pieces) => {
                Some(entry(event.at, "matched", shown.redact_between(pieces.each_ref().map(String::as_str))))
            }
            _ => None,
        });
        let mut entries: Vec<_> = dropped.into_iter().chain(sent).chain(received).chain(matched).collect();
        entries.sort_by(|a, b| a.time.total_cmp(&b.time));
        entries
    }
}
