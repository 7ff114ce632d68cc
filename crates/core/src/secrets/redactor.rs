//! Takes secrets out of raw output as it flows, and leaves its escape sequences working.

use std::ops::Range;

use glasstty_vt::{Splitter, incomplete_tail, text_width};

use super::reading::Reading;
use super::safe::SafeBytes;
use super::set::{CONTEXT, REDACTED, Search, Secrets};
use super::visible::{is_filler, join_overlapping};

/// This much text is searched again with what follows it. It is enough for the start of a piece, or a word before one.
const LOOK_BACK: usize = 32;
/// No more is held back, waiting for the end of a line or of a sequence.
const MAX_PENDING: usize = 64 * 1024;
/// The clipboard is sent in base64, where no secret would be recognised.
const CLIPBOARD: &[u8] = b"52;";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replacement {
    /// One placeholder, which also hides the length.
    Token,
    /// An asterisk for each cell, which keeps the layout.
    Cells,
}

/// What a redactor keeps until it has seen what follows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HoldBack {
    /// Whatever may begin a secret or a piece of one. The result does not depend on where the output was split.
    Pieces,
    /// Only what may begin a secret, for a reader who wants the output so far. Almost any letter may begin a piece.
    Starts,
    /// The output has ended.
    Nothing,
}

pub struct Redactor {
    replacement: Replacement,
    /// A little output that has been passed on, and then what is held back.
    pending: Vec<u8>,
    /// How much of `pending` has been passed on.
    passed: usize,
    /// Where `pending` begins in a session's output, if that is what this redacts.
    offset: Option<u64>,
}

/// What takes the place of some output.
struct Edit {
    range: Range<usize>,
    replacement: String,
}

impl Redactor {
    pub fn new(replacement: Replacement) -> Self {
        Self { replacement, pending: Vec::new(), passed: 0, offset: None }
    }

    /// For a session's output from `offset` on, where it also hides the echo of a secret that is being entered.
    /// `earlier` is the output just before, which is searched with it but not passed on.
    pub fn for_output(replacement: Replacement, offset: u64, earlier: Vec<u8>) -> Self {
        let (passed, offset) = (earlier.len(), Some(offset - earlier.len() as u64));
        Self { replacement, pending: earlier, passed, offset }
    }

    /// Returns what is safe to pass on.
    pub fn push(&mut self, bytes: &[u8], secrets: &Secrets, hold: HoldBack) -> SafeBytes {
        let last = hold == HoldBack::Nothing;
        let mut raw = std::mem::take(&mut self.pending);
        raw.extend_from_slice(bytes);
        if secrets.is_empty() {
            self.offset = self.offset.map(|offset| offset + raw.len() as u64);
            raw.drain(..std::mem::take(&mut self.passed));
            return SafeBytes(raw);
        }
        let whole = if last { raw.len() } else { raw.len() - incomplete_tail(&raw) };
        let reading = Reading::new(&raw[..whole]);
        let mut search = reading.search(secrets);
        if let Some(offset) = self.offset {
            search.found.extend(reading.locate_echoes(secrets, offset));
            search.found = join_overlapping(search.found);
        }
        if hold == HoldBack::Pieces {
            let text = &reading.text[..reading.text.len() - incomplete_tail(&reading.text)];
            search.settled = search.settled.min(secrets.unfinished_piece_from(text));
        }
        let cut = if last { raw.len() } else { choose_cut(&reading, &raw, whole, &search, secrets).max(self.passed) };

        let (mut safe, mut copied) = (Vec::with_capacity(cut), self.passed);
        for edit in self.edits(&reading, &raw, search.found, secrets).iter().filter(|edit| edit.range.start < cut) {
            safe.extend_from_slice(&raw[copied..edit.range.start.max(copied)]);
            safe.extend_from_slice(edit.replacement.as_bytes());
            copied = edit.range.end;
        }
        safe.extend_from_slice(&raw[copied.min(cut)..cut]);

        let passed = cut.max(copied);
        let kept = look_back(&reading, passed);
        self.pending = raw.split_off(kept);
        self.passed = passed - kept;
        self.offset = self.offset.map(|offset| offset + kept as u64);
        SafeBytes(safe)
    }

    /// The changes to the part of `raw` that has not been passed on, in order.
    fn edits(&self, reading: &Reading, raw: &[u8], found: Vec<Range<usize>>, secrets: &Secrets) -> Vec<Edit> {
        let mut edits = Vec::new();
        for secret in found {
            for (index, part) in reading.map.parts(secret).filter(|part| part.end > self.passed).enumerate() {
                let range = part.start.max(self.passed)..part.end;
                edits.push(Edit { replacement: self.replace(&raw[range.clone()], index == 0), range });
            }
        }
        for payload in &reading.payloads {
            let content = &raw[payload.clone()];
            let hidden = if content.starts_with(CLIPBOARD) {
                std::iter::once(CLIPBOARD.len()..content.len()).collect()
            } else {
                secrets.locate(content)
            };
            for range in hidden {
                let range = payload.start + range.start..payload.start + range.end;
                if range.end > self.passed {
                    edits.push(Edit { range, replacement: REDACTED.into() });
                }
            }
        }
        edits.sort_by_key(|edit| edit.range.start);
        edits
    }

    fn replace(&self, part: &[u8], first: bool) -> String {
        let cover = |character: char| {
            if is_filler(character) && character != '\\' {
                character.into()
            } else {
                "*".repeat(text_width(character.encode_utf8(&mut [0; 4])))
            }
        };
        match self.replacement {
            Replacement::Token => if first { REDACTED } else { "" }.into(),
            Replacement::Cells => String::from_utf8_lossy(part).chars().map(cover).collect(),
        }
    }
}

/// How much of `raw` can be passed on now. Its first `whole` bytes are whole characters.
fn choose_cut(reading: &Reading, raw: &[u8], whole: usize, search: &Search, secrets: &Secrets) -> usize {
    let cut = safe_end(reading, raw, reading.open_sequence.unwrap_or(whole), search, secrets);
    if raw.len() - cut <= MAX_PENDING {
        return cut;
    }
    let forced = raw.len() - MAX_PENDING / 2;
    let mut spans = search.found.iter().map(|secret| reading.map.original(secret.clone()));
    spans.find(|secret| secret.contains(&forced)).map_or(forced, |secret| secret.end)
}

/// The last place up to `end` in `raw` at which redaction can start afresh with the same result.
fn safe_end(reading: &Reading, raw: &[u8], mut end: usize, search: &Search, secrets: &Secrets) -> usize {
    let Reading { text, map, .. } = reading;
    let mut cut = secrets.unfinished_from(&text[..text.len() - incomplete_tail(text)]).min(search.settled);
    loop {
        let before = (cut, end);
        while cut > 0 && map.original(cut - 1..cut).start >= end {
            cut -= 1;
        }
        if secrets.has_patterns() {
            cut = memchr::memrchr2(b'\n', b'\r', &text[..cut]).map_or(0, |newline| newline + 1);
        }
        if let Some(secret) = search.found.iter().rfind(|secret| secret.start < cut && cut < secret.end) {
            cut = secret.start;
        }
        if cut < text.len() {
            end = end.min(map.original(cut..cut + 1).start);
            // A control character in the middle of a sequence is text, but no place to start.
            let mut splitter = Splitter::default();
            let sequence = splitter.split(&raw[..end], |_, _| {});
            end = sequence.filter(|_| splitter.in_sequence()).unwrap_or(end);
        }
        if before == (cut, end) {
            return end;
        }
    }
}

/// Where the last few characters before `end` begin in the output, if they are on its line.
fn look_back(reading: &Reading, end: usize) -> usize {
    let runs: Vec<_> = reading.map.runs_from(end.saturating_sub(CONTEXT)..end).collect();
    let latest = runs.into_iter().flatten().rev().take(LOOK_BACK);
    let on_line = latest.take_while(|&offset| !matches!(reading.text[offset], b'\n' | b'\r'));
    // A control character may stand inside a sequence, and a byte from 0x80 to 0xbf is inside a character.
    let first = on_line.filter(|&offset| matches!(reading.text[offset], b' '..=b'~' | 0xc3..)).last();
    first.map_or(end, |offset| reading.map.original(offset..offset + 1).start)
}

#[cfg(test)]
mod tests {
    use glasstty_vt::Piece;
    use proptest::prelude::*;

    use super::*;
    use crate::pattern::Needle;
    use crate::samples::output;

    fn secrets(with_pattern: bool) -> Secrets {
        let mut needles = vec![Needle::Text("hunter2".into()), Needle::Text("r2 dé2".into())];
        needles.extend(with_pattern.then(|| Needle::Regex((r"tok\d+".into(), String::new()).try_into().unwrap())));
        Secrets::new(&needles)
    }

    proptest! {
        #![proptest_config(crate::seeded(6000))]

        #[test]
        fn splitting_changes_nothing_and_no_secret_is_left(
            bytes in output(&["hun", "ter", "2", "hunter2", "r2", " dé2", "tok", "7", "x"]),
            size in 1..8usize,
            with_pattern: bool,
        ) {
            let secrets = secrets(with_pattern);
            let whole = Redactor::new(Replacement::Token).push(&bytes, &secrets, HoldBack::Nothing).0;
            let mut redactor = Redactor::new(Replacement::Token);
            let mut pieces: Vec<u8> = bytes.chunks(size).flat_map(|chunk| redactor.push(chunk, &secrets, HoldBack::Pieces).0).collect();
            pieces.extend(redactor.push(&[], &secrets, HoldBack::Nothing).0);
            prop_assert_eq!(String::from_utf8_lossy(&pieces), String::from_utf8_lossy(&whole));

            let mut text = Vec::new();
            Splitter::default().split(&whole, |piece, range| if piece == Piece::Text { text.extend(&whole[range]) });
            let text = String::from_utf8_lossy(&text);
            prop_assert!(!text.contains("hunter2"), "{text:?}");
            prop_assert!(!with_pattern || !text.contains("tok7"), "{text:?}");
        }
    }
}
