//! Tells text from escape sequences exactly as the emulator does, without a screen.

use std::ops::Range;

use crate::lexer::{C1_LEAD, ESC, Lexer, Terminator, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// Characters, and controls such as CR and LF.
    Text,
    /// What a string sequence carries, such as a title or a link.
    Payload,
}

#[derive(Clone, Copy, Default)]
pub struct Splitter(Lexer);

impl Splitter {
    /// Whether the bytes so far stop inside a sequence.
    pub fn in_sequence(&self) -> bool {
        self.0.in_sequence()
    }

    /// Reports the pieces of `bytes`, and returns where the last sequence in them began.
    ///
    /// `bytes` must not stop inside a character; see [`incomplete_tail`](crate::incomplete_tail).
    pub fn split(&mut self, bytes: &[u8], mut report: impl FnMut(Piece, Range<usize>)) -> Option<usize> {
        let (mut index, mut began, mut payload_start) = (0, None, None);
        while index < bytes.len() {
            if !self.0.in_sequence() {
                let end = end_of_text(bytes, index);
                if end > index {
                    report(Piece::Text, index..end);
                }
                index = end;
                if index < bytes.len() {
                    let length = self.begin_sequence(&bytes[index..]);
                    if self.0.in_sequence() {
                        began = Some(index);
                    } else {
                        // Most C1 controls stand alone, as BEL does.
                        report(Piece::Text, index..index + length);
                    }
                    index += length;
                }
                continue;
            }
            let (token, used) = self.0.next(&bytes[index..]);
            match token {
                Token::Control(..b' ') => report(Piece::Text, index..index + 1),
                Token::StringPart { length, end, .. } => {
                    let start = *payload_start.get_or_insert(index);
                    let stop = match end {
                        Some(Terminator::C1) => (index + length).saturating_sub(1),
                        Some(_) => index + length,
                        None => index + used,
                    };
                    if end.is_some() || stop == bytes.len() {
                        payload_start = None;
                        if stop > start {
                            report(Piece::Payload, start..stop);
                        }
                    }
                }
                _ => {}
            }
            index += used;
        }
        began
    }

    /// Takes the ESC or the C1 control that `bytes` starts with, and returns its length.
    fn begin_sequence(&mut self, bytes: &[u8]) -> usize {
        if let [C1_LEAD, control, ..] = bytes {
            self.0.begin_c1(*control);
            2
        } else {
            self.0.begin_escape();
            1
        }
    }
}

/// The first ESC or C1 control from `start` on.
fn end_of_text(bytes: &[u8], start: usize) -> usize {
    let candidates = memchr::memchr2_iter(ESC, C1_LEAD, &bytes[start..]).map(|found| start + found);
    let mut openings = candidates.filter(|&at| matches!(bytes[at..], [ESC, ..] | [C1_LEAD, 0x80..0xa0, ..]));
    openings.next().unwrap_or(bytes.len())
}
