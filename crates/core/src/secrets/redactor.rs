//! Takes secrets out of raw output as it flows, and leaves its escape sequences working.

use std::ops::Range;

use glasstty_vt::{Piece, Splitter, incomplete_tail, text_width};

use super::set::{REDACTED, Secrets};
use super::visible::{Map, is_filler};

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

pub struct Redactor {
    replacement: Replacement,
    pending: Vec<u8>,
}

/// The text of some raw output, or the payloads of its sequences.
#[derive(Default)]
struct Layer {
    bytes: Vec<u8>,
    map: Map,
}

impl Redactor {
    pub fn new(replacement: Replacement) -> Self {
        Self { replacement, pending: Vec::new() }
    }

    /// Returns what is safe to pass on. What may be the start of a secret is held back, unless this is the `last`.
    pub fn push(&mut self, bytes: &[u8], secrets: &Secrets, last: bool) -> Vec<u8> {
        let mut raw = std::mem::take(&mut self.pending);
        raw.extend_from_slice(bytes);
        if secrets.is_empty() {
            return raw;
        }
        let whole = if last { raw.len() } else { raw.len() - incomplete_tail(&raw) };
        let (mut text, mut payloads, mut splitter) = (Layer::default(), Vec::new(), Splitter::default());
        let sequence = splitter.split(&raw[..whole], |piece, range| match piece {
            Piece::Text => text.map.keep(&mut text.bytes, &raw, range),
            Piece::Payload => payloads.push(range),
            Piece::Motion(_) => {}
        });
        let found = secrets.locate(&text.bytes);

        let mut cut = raw.len();
        if !last {
            let unfinished = sequence.filter(|_| splitter.in_sequence()).unwrap_or(whole);
            cut = text.safe_end(&raw, unfinished, &found, secrets);
            if raw.len() - cut > MAX_PENDING {
                cut = raw.len() - MAX_PENDING / 2;
                cut = found
                    .iter()
                    .map(|secret| text.map.original(secret.clone()))
                    .find(|secret| secret.contains(&cut))
                    .map_or(cut, |secret| secret.end);
            }
        }

        let mut edits: Vec<(Range<usize>, String)> = Vec::new();
        for secret in found {
            let parts = text.map.parts(secret).enumerate();
            edits.extend(parts.map(|(index, part)| (part.clone(), self.replace(&raw[part], index == 0))));
        }
        for payload in payloads {
            let content = &raw[payload.clone()];
            let hidden = if content.starts_with(CLIPBOARD) {
                std::iter::once(CLIPBOARD.len()..content.len()).collect()
            } else {
                secrets.locate(content)
            };
            edits.extend(
                hidden
                    .into_iter()
                    .map(|range| (payload.start + range.start..payload.start + range.end, REDACTED.into())),
            );
        }
        edits.sort_by_key(|(range, _)| range.start);

        let (mut safe, mut copied) = (Vec::with_capacity(cut), 0);
        for (range, replacement) in edits.into_iter().filter(|(range, _)| range.start < cut) {
            safe.extend_from_slice(&raw[copied..range.start]);
            safe.extend_from_slice(replacement.as_bytes());
            copied = range.end;
        }
        safe.extend_from_slice(&raw[copied.min(cut)..cut]);
        self.pending = raw.split_off(cut.max(copied));
        safe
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

impl Layer {
    /// The last place up to `end` in `raw` at which redaction can start afresh with the same result.
    fn safe_end(&self, raw: &[u8], end: usize, found: &[Range<usize>], secrets: &Secrets) -> usize {
        let mut cut = secrets.unfinished_from(&self.bytes[..self.bytes.len() - incomplete_tail(&self.bytes)]);
        let mut end = end;
        loop {
            let before = (cut, end);
            while cut > 0 && self.map.original(cut - 1..cut).start >= end {
                cut -= 1;
            }
            if secrets.has_patterns() {
                cut = memchr::memrchr2(b'\n', b'\r', &self.bytes[..cut]).map_or(0, |newline| newline + 1);
            }
            cut =
                found.iter().rfind(|secret| secret.start < cut && cut < secret.end).map_or(cut, |secret| secret.start);
            if cut < self.bytes.len() {
                end = end.min(self.map.original(cut..cut + 1).start);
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
}

#[cfg(test)]
mod tests {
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
            let whole = Redactor::new(Replacement::Token).push(&bytes, &secrets, true);
            let mut redactor = Redactor::new(Replacement::Token);
            let mut pieces: Vec<u8> = bytes.chunks(size).flat_map(|chunk| redactor.push(chunk, &secrets, false)).collect();
            pieces.extend(redactor.push(&[], &secrets, true));
            prop_assert_eq!(String::from_utf8_lossy(&pieces), String::from_utf8_lossy(&whole));

            let mut text = Vec::new();
            Splitter::default().split(&whole, |piece, range| if piece == Piece::Text { text.extend(&whole[range]) });
            let text = String::from_utf8_lossy(&text);
            prop_assert!(!text.contains("hunter2"), "{text:?}");
            prop_assert!(!with_pattern || !text.contains("tok7"), "{text:?}");
        }
    }
}
