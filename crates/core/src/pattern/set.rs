//! Sets of characters.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::reading::{Reading, SURROGATES, stand_in};

pub const LINE_ENDS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

/// A finished set, made for quick look-up.
pub struct CharSet {
    ascii: [bool; 128],
    pub class: ClassUnicode,
}

impl CharSet {
    pub fn new(class: ClassUnicode) -> Self {
        let mut ascii = [false; 128];
        for range in class.iter().take_while(|range| range.start().is_ascii()) {
            ascii[range.start() as usize..=range.end().min('\x7f') as usize].fill(true);
        }
        Self { ascii, class }
    }

    #[inline(always)]
    pub fn contains(&self, character: char) -> bool {
        match self.ascii.get(character as usize) {
            Some(&is_member) => is_member,
            None => has(&self.class, character),
        }
    }
}

fn has(class: &ClassUnicode, character: char) -> bool {
    let ranges = class.ranges();
    ranges.get(ranges.partition_point(|range| range.end() < character)).is_some_and(|range| range.start() <= character)
}

pub fn of_ranges(ranges: &[(char, char)]) -> ClassUnicode {
    ClassUnicode::new(ranges.iter().map(|&(first, last)| ClassUnicodeRange::new(first, last)))
}

pub fn of_characters(characters: &[char]) -> ClassUnicode {
    ClassUnicode::new(characters.iter().map(|&character| ClassUnicodeRange::new(character, character)))
}

/// The characters with the codes from `first` to `last`, which may be surrogates.
pub fn code_ranges(first: u32, last: u32, reading: Reading) -> Vec<ClassUnicodeRange> {
    let (first_surrogate, last_surrogate) = SURROGATES.into_inner();
    let mut ranges = Vec::new();
    let mut add = |first: u32, last: u32, to_char: fn(u32) -> Option<char>| {
        if first <= last
            && let (Some(first), Some(last)) = (to_char(first), to_char(last))
        {
            ranges.push(ClassUnicodeRange::new(first, last));
        }
    };
    add(first, last.min(first_surrogate - 1), char::from_u32);
    add(first.max(last_surrogate + 1), last, char::from_u32);
    if reading == Reading::CodeUnits {
        add(first.max(first_surrogate), last.min(last_surrogate), stand_in);
    }
    ranges
}

pub fn everything() -> ClassUnicode {
    of_ranges(&[('\0', char::MAX)])
}

pub fn complement(class: &ClassUnicode) -> ClassUnicode {
    let mut rest = everything();
    rest.difference(class);
    rest
}

pub fn digits() -> ClassUnicode {
    of_ranges(&[('0', '9')])
}

pub fn word_characters() -> ClassUnicode {
    of_ranges(&[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')])
}

/// JavaScript's white space, which is not quite Unicode's.
pub fn white_space() -> ClassUnicode {
    let mut class = of_ranges(&[('\t', '\r'), ('\u{2000}', '\u{200a}')]);
    class.union(&of_characters(&[' ', '\u{a0}', '\u{1680}', '\u{202f}', '\u{205f}', '\u{3000}', '\u{feff}']));
    class.union(&of_characters(&LINE_ENDS));
    class
}
