//! Reads UTF-8 text one character at a time, where a character may be half of an emoji.
//!
//! Many expressions that look for emoji name the halves of UTF-16's surrogate pairs. For those, four bytes of UTF-8 are
//! read as two characters of two bytes each. A `char` cannot be a surrogate, so the surrogates borrow the values from
//! U+10000 up, which nothing else in such an expression or its text can have.

use std::ops::RangeInclusive;

pub const SURROGATES: RangeInclusive<u32> = 0xd800..=0xdfff;
/// What stands for the first surrogate.
pub const FIRST_STAND_IN: char = '\u{10000}';

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    CodePoints,
    CodeUnits,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    /// As in lookbehind.
    Backward,
}

#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub text: &'a str,
    pub reading: Reading,
}

impl Text<'_> {
    /// The character next to `offset`, and the offset on its other side.
    #[inline(always)]
    pub fn read(self, offset: usize, direction: Direction) -> Option<(char, usize)> {
        let (nearest, beyond) = match direction {
            Direction::Forward => (offset, offset + 1),
            Direction::Backward => (offset.checked_sub(1)?, offset - 1),
        };
        let byte = *self.text.as_bytes().get(nearest)?;
        if byte.is_ascii() { Some((char::from(byte), beyond)) } else { self.read_around(nearest, direction) }
    }

    /// Reads the character that has the byte at `index`.
    fn read_around(self, index: usize, direction: Direction) -> Option<(char, usize)> {
        let mut start = self.text.floor_char_boundary(index);
        let mut character = self.text[start..].chars().next()?;
        let mut length = character.len_utf8();
        if self.reading == Reading::CodeUnits && length == 4 {
            let half = (index - start) / 2;
            character = stand_in(character.encode_utf16(&mut [0; 2])[half].into())?;
            start += 2 * half;
            length = 2;
        }
        Some((character, if direction == Direction::Forward { start + length } else { start }))
    }
}

pub fn stand_in(surrogate: u32) -> Option<char> {
    char::from_u32(u32::from(FIRST_STAND_IN) + surrogate - SURROGATES.start())
}
