//! Text, errors and frames without their secrets.

use glasstty_vt::Frame;

use super::redactor::{Redactor, Replacement};
use super::set::{REDACTED, Secrets};
use crate::error::Error;

impl Secrets {
    /// Replaces each secret with a placeholder. `text` may hold escape sequences.
    pub fn redact(&self, text: &str) -> String {
        String::from_utf8_lossy(&Redactor::new(Replacement::Token).push(text.as_bytes(), self, true)).into_owned()
    }

    /// Redacts pieces of one text, where a secret may lie across the cuts. Its placeholder goes where it begins, or
    /// with `in_each` into every piece that has some of it.
    pub fn redact_pieces(&self, pieces: &[impl AsRef<str>], in_each: bool) -> Vec<String> {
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
            safe + &whole[kept..end]
        };
        pieces.iter().map(AsRef::as_ref).map(redact).collect()
    }

    /// Redacts the middle one of three pieces of output.
    pub fn redact_between(&self, pieces: [&str; 3]) -> String {
        self.redact(&self.redact_pieces(&pieces, true)[1])
    }

    /// The frame with asterisks in place of secrets.
    pub fn mask(&self, frame: &Frame) -> Frame {
        if self.is_empty() {
            frame.clone()
        } else {
            frame.masked(&self.cells(frame).concat()).map_strings(|text| self.redact(text))
        }
    }

    pub(crate) fn redact_error(&self, error: Error) -> Error {
        Error { message: self.redact(&error.message), ..error }
    }
}
