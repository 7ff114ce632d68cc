//! Tells text from escape sequences exactly as the emulator does, without a screen.

use std::ops::Range;

use crate::lexer::{C1_LEAD, ESC, Lexer, Terminator, Token};
use crate::motion::{Motion, PartialSequence};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// Characters, and controls such as CR and LF.
    Text,
    /// What a string sequence carries, such as a title or a link.
    Payload,
    /// A sequence that moves the cursor has ended here. Its range is empty.
    Motion(Motion),
}

#[derive(Clone, Copy, Default)]
pub struct Splitter {
    lexer: Lexer,
    sequence: PartialSequence,
}

impl Splitter {
    /// Whether the bytes so far stop inside a sequence.
    pub fn in_sequence(&self) -> bool {
        self.lexer.in_sequence()
    }

    /// Reports the pieces of `bytes`, and returns where the last sequence in them began.
    ///
    /// `bytes` must not stop inside a character; see [`incomplete_tail`](crate::incomplete_tail).
    pub fn split(&mut self, bytes: &[u8], mut report: impl FnMut(Piece, Range<usize>)) -> Option<usize> {
        let (mut index, mut began, mut payload_start) = (0, None, None);
        while index < bytes.len() {
            if !self.lexer.in_sequence() {
                let end = end_of_text(bytes, index);
                if end > index {
                    report(Piece::Text, index..end);
                }
                index = end;
                if let Some(length) = whole_control_sequence(&bytes[index..]) {
                    began = Some(index);
                    index += length;
                    if let Some(motion) = Motion::of(&bytes[end + 1..index]) {
                        report(Piece::Motion(motion), index..index);
                    }
                } else if index < bytes.len() {
                    let length = self.begin_sequence(&bytes[index..]);
                    if self.lexer.in_sequence() {
                        began = Some(index);
                    } else {
                        // Most C1 controls stand alone, as BEL does.
                        report(Piece::Text, index..index + length);
                    }
                    index += length;
                }
                continue;
            }
            let (token, used) = self.lexer.next(&bytes[index..]);
            match token {
                Token::Control(..b' ') => report(Piece::Text, index..index + 1),
                Token::SequenceStart(byte) | Token::SequenceByte(byte) => {
                    if matches!(token, Token::SequenceStart(_)) {
                        self.sequence.clear();
                    }
                    self.sequence.push(byte);
                    if !self.lexer.in_sequence()
                        && let Some(motion) = self.sequence.motion()
                    {
                        report(Piece::Motion(motion), index + used..index + used);
                    }
                }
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
        self.sequence.clear();
        if let [C1_LEAD, control, ..] = bytes {
            if let Token::SequenceStart(byte) = self.lexer.begin_c1(*control) {
                self.sequence.push(byte);
            }
            2
        } else {
            self.lexer.begin_escape();
            1
        }
    }
}

/// The length of the control sequence that `bytes` starts with, if it is whole and of the usual form. Skipping those at
/// once is much quicker than going byte by byte.
#[inline]
fn whole_control_sequence(bytes: &[u8]) -> Option<usize> {
    let body = bytes.strip_prefix(b"\x1b[")?;
    let last = body.iter().position(|byte| !matches!(byte, b' '..=b'?'))?;
    matches!(body[last], b'@'..=b'~').then_some(bytes.len() - body.len() + last + 1)
}

/// The first ESC or C1 control from `start` on.
fn end_of_text(bytes: &[u8], start: usize) -> usize {
    if bytes[start] == ESC {
        return start;
    }
    let candidates = memchr::memchr2_iter(ESC, C1_LEAD, &bytes[start..]).map(|found| start + found);
    let mut openings = candidates.filter(|&at| matches!(bytes[at..], [ESC, ..] | [C1_LEAD, 0x80..0xa0, ..]));
    openings.next().unwrap_or(bytes.len())
}
