//! The output as text that a person may be shown.

use std::ops::Range;

use super::decoder::{Decoder, plain_text};
use crate::recording::Recording;
use crate::secrets::{CONTEXT, Earlier, HoldBack, Redactor, Replacement, SafeText, Secrets};

/// The output from `start` on, without escape sequences and secrets.
pub fn safe_text_from(recording: &Recording, start: u64, secrets: &Secrets) -> SafeText {
    let text = text_without_echoes(recording, start..recording.end(), false, secrets);
    secrets.redact_end(&earlier_text(recording, start), &text)
}

/// The text just before `offset`.
pub(super) fn earlier_text(recording: &Recording, offset: u64) -> Earlier {
    let range = offset.saturating_sub(CONTEXT as u64)..offset;
    let kept: usize = recording.slices(range.clone()).map(<[u8]>::len).sum();
    Earlier { is_cut: (kept as u64) < range.end - range.start, text: plain_text(recording, range) }
}

/// The text of `range`, without what a program painted of a secret while that was being entered. Only the raw output
/// shows where that is.
pub(super) fn text_without_echoes(recording: &Recording, range: Range<u64>, raw: bool, secrets: &Secrets) -> String {
    let mut bytes = recording.bytes(range.clone());
    let start = range.end - bytes.len() as u64;
    if secrets.has_echo_in(range) {
        bytes = redactor_at(recording, start).push(&bytes, secrets, HoldBack::Nothing).into();
    }
    let mut text = String::new();
    Decoder::at(recording, start, raw).push(&bytes, &mut text);
    text
}

/// A redactor for the output from `offset` on, which also finds a secret that began just before.
pub fn redactor_at(recording: &Recording, offset: u64) -> Redactor {
    Redactor::for_output(Replacement::Token, offset, recording.bytes(offset.saturating_sub(CONTEXT as u64)..offset))
}

/// The last line of the output that is not blank, or its end if it is long.
pub fn last_line(recording: &Recording) -> String {
    let text = plain_text(recording, recording.end().saturating_sub(CONTEXT as u64)..recording.end());
    text.trim_end().rsplit(['\r', '\n']).next().unwrap_or_default().into()
}
