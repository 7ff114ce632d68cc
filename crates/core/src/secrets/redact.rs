//! Text and errors without their secrets.

use std::ops::Range;

use super::reading::Reading;
use super::redactor::{HoldBack, Redactor, Replacement};
use super::safe::SafeText;
use super::set::{CONTEXT, REDACTED, Secrets};
use crate::error::Error;

/// What is left of the output just before some text.
pub struct Earlier {
    pub text: String,
    /// Whether the output before that was dropped.
    pub is_cut: bool,
}

impl Secrets {
    /// Replaces each secret with a placeholder. `text` may hold escape sequences.
    pub fn redact(&self, text: &str) -> SafeText {
        Redactor::new(Replacement::Token).push(text.as_bytes(), self, HoldBack::Nothing).into_text()
    }

    /// Redacts pieces of one text, where a secret may lie across the cuts. Its placeholder goes where it begins, or
    /// with `in_each` into every piece that has some of it.
    pub fn redact_pieces(&self, pieces: &[impl AsRef<str>], in_each: bool) -> Vec<SafeText> {
        let whole: String = pieces.iter().map(AsRef::as_ref).collect();
        let (found, mut start) = (self.locate(whole.as_bytes()), 0);
        let redact = |piece: &str| {
            let (mut safe, mut kept, end) = (String::new(), start, start + piece.len());
            let reaching = &found[found.partition_point(|secret| secret.end <= start)..];
            for secret in reaching.iter().take_while(|secret| secret.start < end && start < end) {
                safe += &whole[kept..secret.start.max(start)];
                safe += if in_each || secret.start >= start { REDACTED } else { "" };
                kept = secret.end.min(end);
            }
            start = end;
            SafeText(safe + &whole[kept..end])
        };
        pieces.iter().map(AsRef::as_ref).map(redact).collect()
    }

    /// Redacts the middle one of three pieces of output.
    pub fn redact_between(&self, pieces: [&str; 3]) -> SafeText {
        let middle = self.redact_pieces(&pieces, true).swap_remove(1);
        let has_sequences = middle.contains(|character| matches!(character, '\x1b' | '\u{80}'..='\u{9f}'));
        if has_sequences { self.redact(&middle) } else { middle }
    }

    /// Redacts `text`, the end of some output.
    pub(crate) fn redact_end(&self, earlier: &Earlier, text: &str) -> SafeText {
        let lacks_context = earlier.is_cut && earlier.text.len() < CONTEXT && !earlier.text.contains(['\r', '\n']);
        let unreadable = if lacks_context { self.unreadable_after_cut(text.as_bytes()) } else { 0 };
        if unreadable == 0 {
            return self.redact_between([&earlier.text, text, ""]);
        }
        let (start, rest) = text.split_at(text.ceil_char_boundary(unreadable));
        let mut safe = SafeText::literal(REDACTED);
        safe.push(&self.redact_between([start, rest, ""]));
        safe
    }

    /// How many bytes at the start of `output` must be left out if what came before is lost. An expression cannot
    /// recognise the end of a match, so that is the rest of the line.
    pub(crate) fn unreadable_after_cut(&self, output: &[u8]) -> usize {
        let start = &output[..output.len().min(CONTEXT)];
        if self.has_patterns() { memchr::memchr2(b'\r', b'\n', start).unwrap_or(start.len()) } else { 0 }
    }

    /// Where secrets are in raw output, in order, each with the escape sequences inside it.
    pub(crate) fn locate_in_output(&self, output: &[u8]) -> Vec<Range<usize>> {
        if self.is_empty() {
            return Vec::new();
        }
        let reading = Reading::new(output);
        reading.search(self).found.into_iter().map(|secret| reading.map.original(secret)).collect()
    }

    pub(crate) fn redact_error(&self, error: Error) -> Error {
        Error { message: self.redact(&error.message).into(), ..error }
    }
}
