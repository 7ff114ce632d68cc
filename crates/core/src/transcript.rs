//! A timed record of what was sent, matched and received, without secrets.

use std::time::Duration;

use serde::Serialize;
use ts_rs::TS;

use crate::journal::{EventKind, join_typing};
use crate::output::decoder::Decoder;
use crate::recording::Recording;
use crate::runtime::to_millis;
use crate::secrets::{Redactor, Replacement, Secrets};
use crate::session::Session;

#[derive(Serialize, TS)]
pub struct Entry {
    /// Milliseconds since the session opened.
    time: f64,
    #[serde(rename = "type")]
    kind: EntryKind,
    text: String,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
enum EntryKind {
    Sent,
    Received,
    Matched,
    Dropped,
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

pub fn transcript(session: &Session) -> Vec<Entry> {
    let (events, recording) = (session.journal().events(), session.output().recording());
    let (secrets, stream_secrets) = (session.secrets().current(), session.secrets().for_stream());
    let mut entries = Vec::new();
    let mut add = |at: Duration, kind, text| entries.push(Entry { time: to_millis(at), kind, text });
    if recording.start() > 0 || events.dropped() > 0 {
        let what = format!("{} bytes of output and {} events", recording.start(), events.dropped());
        add(Duration::ZERO, EntryKind::Dropped, what);
    }
    for input in join_typing(events.inputs(&secrets)) {
        add(input.at, EntryKind::Sent, input.data);
    }
    for chunk in timed_output(&recording, &stream_secrets) {
        add(chunk.at, EntryKind::Received, chunk.text);
    }
    for event in events.iter() {
        if let EventKind::Matched(pieces) = &event.kind {
            add(event.at, EntryKind::Matched, stream_secrets.redact_between(pieces.each_ref().map(String::as_str)));
        }
    }
    entries.sort_by(|a, b| a.time.total_cmp(&b.time));
    entries
}
