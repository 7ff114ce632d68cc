//! Output as text. The result does not depend on where the bytes were split.

use std::ops::Range;

use super::escapes::{Escapes, Piece};
use crate::recording::Recording;

/// How far back to start, so that decoding from the middle of a sequence knows that it is one.
const RUN_UP: u64 = 4096;

#[derive(Clone, Default)]
pub struct Decoder {
    /// Keep escape sequences and carriage returns.
    raw: bool,
    escapes: Escapes,
    /// Carriage returns that are dropped if a line feed follows.
    returns: usize,
    /// The start of a character whose end has not come.
    partial: Vec<u8>,
}

impl Decoder {
    pub fn new(raw: bool) -> Self {
        Self { raw, ..Self::default() }
    }

    /// A decoder for what follows `offset`.
    pub fn at(recording: &Recording, offset: u64, raw: bool) -> Self {
        let mut decoder = Self::new(raw);
        recording
            .slices(offset.saturating_sub(RUN_UP)..offset)
            .for_each(|bytes| decoder.push(bytes, &mut String::new()));
        Self { returns: 0, ..decoder }
    }

    pub fn push(&mut self, bytes: &[u8], text: &mut String) {
        let mut kept = std::mem::take(&mut self.partial);
        kept.reserve(bytes.len());
        if self.raw {
            kept.extend_from_slice(bytes);
        } else {
            let returns = &mut self.returns;
            self.escapes.split(bytes, |piece, range| {
                if piece == Piece::Text {
                    push_without_crlf(&bytes[range], returns, &mut kept);
                }
            });
        }
        let whole = kept.len() - incomplete_tail(&kept);
        match str::from_utf8(&kept[..whole]) {
            Ok(valid) => text.push_str(valid),
            Err(_) => text.push_str(&String::from_utf8_lossy(&kept[..whole])),
        }
        self.partial = kept[whole..].to_vec();
    }

    /// Gives up what was held back, at the end of the output.
    pub fn finish(&mut self, text: &mut String) {
        text.push_str(&String::from_utf8_lossy(&std::mem::take(&mut self.partial)));
        text.extend(std::iter::repeat_n('\r', std::mem::take(&mut self.returns)));
    }
}

pub fn plain_text(recording: &Recording, range: Range<u64>) -> String {
    let (mut decoder, mut text) = (Decoder::at(recording, range.start, false), String::new());
    recording.slices(range).for_each(|bytes| decoder.push(bytes, &mut text));
    text
}

fn push_without_crlf(bytes: &[u8], returns: &mut usize, kept: &mut Vec<u8>) {
    let mut start = 0;
    for end in memchr::memchr_iter(b'\r', bytes).chain([bytes.len()]) {
        if end > start {
            if bytes[start] != b'\n' {
                kept.resize(kept.len() + *returns, b'\r');
            }
            *returns = 0;
            kept.extend_from_slice(&bytes[start..end]);
        }
        *returns += usize::from(end < bytes.len());
        start = end + 1;
    }
}

/// How many bytes at the end are the start of a UTF-8 sequence.
pub fn incomplete_tail(bytes: &[u8]) -> usize {
    let unfinished = |&length: &usize| {
        str::from_utf8(&bytes[bytes.len() - length..])
            .is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
    };
    (1..=bytes.len().min(3)).find(unfinished).unwrap_or(0)
}

#[cfg(test)]
pub mod tests {
    use proptest::prelude::*;

    use super::Decoder;

    /// Output with text, sequences and broken UTF-8, and `words` among them.
    pub fn output(words: &'static [&'static str]) -> impl Strategy<Value = Vec<u8>> {
        const NOISE: &[&str] = &[
            "\r", "\n", "\r\n", " ", "é", "─", "😀", "\x1b[31m", "\x1b[", "\x1b]0;", "\x07", "\x1b\\", "\x1bP",
            "\x1b(B", "\x1b", "\x18", "m",
        ];
        let bytes = |piece: &str| piece.as_bytes().to_vec();
        let piece = prop_oneof![4 => prop::sample::select(words).prop_map(bytes), 4 => prop::sample::select(NOISE).prop_map(bytes), 1 => any::<u8>().prop_map(|byte| vec![byte])];
        prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
    }

    fn decode<'a>(chunks: impl IntoIterator<Item = &'a [u8]>, raw: bool) -> String {
        let (mut decoder, mut text) = (Decoder::new(raw), String::new());
        chunks.into_iter().for_each(|chunk| decoder.push(chunk, &mut text));
        decoder.finish(&mut text);
        text
    }

    proptest! {
        #![proptest_config(crate::seeded(4000))]

        #[test]
        fn splitting_changes_nothing(bytes in output(&["a", "word"]), size in 1..8usize) {
            let whole = decode([&bytes[..]], false);
            prop_assert_eq!(&decode(bytes.chunks(size), false), &whole);
            prop_assert!(!whole.contains('\x1b') && !whole.contains("\r\n"));
            prop_assert_eq!(decode(bytes.chunks(size), true), String::from_utf8_lossy(&bytes));
        }
    }
}
