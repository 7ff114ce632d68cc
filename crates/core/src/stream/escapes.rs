//! Tells text from escape sequences, as the emulator's parser does, and says where each piece is.

use std::ops::Range;

const ESC: u8 = 0x1b;
const BEL: u8 = 0x07;
/// CAN and SUB, which abandon any sequence.
const CANCEL: [u8; 2] = [0x18, 0x1a];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Piece {
    Text,
    /// What a string sequence carries, such as a title or a link.
    Payload,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Escapes {
    #[default]
    Ground,
    Escape,
    Intermediate,
    Control,
    /// OSC, which BEL ends too.
    Command,
    /// DCS, SOS, PM or APC.
    String,
}

impl Escapes {
    /// Reports the pieces of `bytes`, and returns where the last sequence in them began.
    pub fn split(&mut self, bytes: &[u8], mut report: impl FnMut(Piece, Range<usize>)) -> Option<usize> {
        let (mut index, mut began) = (0, None);
        while index < bytes.len() {
            let rest = &bytes[index..];
            let run = match self {
                Self::Ground => Some((Piece::Text, memchr::memchr(ESC, rest))),
                Self::Command => Some((
                    Piece::Payload,
                    rest.iter().position(|byte| [ESC, BEL].contains(byte) || CANCEL.contains(byte)),
                )),
                Self::String => Some((Piece::Payload, memchr::memchr3(ESC, CANCEL[0], CANCEL[1], rest))),
                _ => None,
            };
            if let Some((piece, length)) = run {
                let end = index + length.unwrap_or(rest.len());
                if end > index {
                    report(piece, index..end);
                }
                index = end;
            }
            let Some(&byte) = bytes.get(index) else { break };
            if *self == Self::Ground {
                began = Some(index);
            }
            *self = match (*self, byte) {
                (_, ESC) => Self::Escape,
                (Self::Command | Self::String, _) | (_, 0x18 | 0x1a) => Self::Ground,
                // A control character acts even in the middle of a sequence.
                (state, ..0x20) => {
                    report(Piece::Text, index..index + 1);
                    state
                }
                (Self::Escape, b'[') => Self::Control,
                (Self::Escape, b']') => Self::Command,
                (Self::Escape, b'P' | b'X' | b'^' | b'_') => Self::String,
                (Self::Escape, 0x20..0x30) => Self::Intermediate,
                (Self::Escape | Self::Intermediate, 0x30..0x7f) | (Self::Control, 0x40..0x7f) => Self::Ground,
                (state, _) => state,
            };
            index += 1;
        }
        began
    }
}
