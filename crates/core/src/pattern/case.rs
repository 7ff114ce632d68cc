//! Which characters the `i` flag treats as the same.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_syntax::hir::ClassUnicode;

use super::set;

/// No script beyond this has case.
const LAST_CASED: char = '\u{1ffff}';

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Folding {
    /// Without `i`.
    None,
    /// With `i` alone: the same in upper case, and never ASCII with something else.
    UpperCase,
    /// With `i`, and `u` or `v`: Unicode's simple case folding.
    Unicode,
}

/// Each character that has others like it, with all of its family, in order.
type Families = Vec<(char, Vec<char>)>;

static BY_UPPER_CASE: LazyLock<Families> = LazyLock::new(|| families('\u{ffff}', upper_case_key));
static BY_UNICODE: LazyLock<Families> = LazyLock::new(|| families(LAST_CASED, unicode_key));

impl Folding {
    /// `class` with every character that counts as one of its own.
    pub fn close(self, mut class: ClassUnicode) -> ClassUnicode {
        let mut others = Vec::new();
        for range in class.iter() {
            // The usual case needs no table, which takes a few milliseconds to make.
            if self == Self::UpperCase && range.end().is_ascii() {
                let letters = (range.start()..=range.end()).filter(char::is_ascii_alphabetic);
                others.extend(letters.flat_map(|letter| [letter.to_ascii_lowercase(), letter.to_ascii_uppercase()]));
                continue;
            }
            for (_, family) in self.families_between(range.start(), range.end()) {
                others.extend(family);
            }
        }
        class.union(&set::of_characters(&others));
        class
    }

    /// The one character that stands for all that count as `character`.
    pub fn representative(self, character: char) -> char {
        if character.is_ascii() && self != Self::None {
            return character.to_ascii_uppercase();
        }
        self.families_between(character, character).first().map_or(character, |(_, family)| family[0])
    }

    fn families_between(self, first: char, last: char) -> &'static [(char, Vec<char>)] {
        let all: &Families = match self {
            Self::None => return &[],
            Self::UpperCase => &BY_UPPER_CASE,
            Self::Unicode => &BY_UNICODE,
        };
        &all[all.partition_point(|(member, _)| *member < first)..all.partition_point(|(member, _)| *member <= last)]
    }
}

/// Groups the characters up to `last` that have the same `key`.
fn families(last: char, key: fn(char) -> String) -> Families {
    let has_case = |&character: &char| {
        character.is_lowercase() || character.is_uppercase() || only(character.to_lowercase()) != Some(character)
    };
    let mut by_key: HashMap<String, Vec<char>> = HashMap::new();
    for character in ('\0'..=last).filter(has_case) {
        by_key.entry(key(character)).or_default().push(character);
    }
    let mut all = Families::new();
    for family in by_key.values().filter(|family| family.len() > 1) {
        all.extend(family.iter().map(|&member| (member, family.clone())));
    }
    all.sort_by_key(|(member, _)| *member);
    all
}

fn upper_case_key(character: char) -> String {
    let upper = only(character.to_uppercase()).filter(|upper| upper.is_ascii() == character.is_ascii());
    upper.unwrap_or(character).into()
}

/// Going down and then up joins a letter's several forms, such as `ẞ` and `ß`, or `σ` and `ς`.
fn unicode_key(character: char) -> String {
    // The dotless i goes with `I` only in Turkish.
    if character == 'ı' {
        return character.into();
    }
    only(character.to_lowercase()).unwrap_or(character).to_uppercase().collect()
}

fn only(mut characters: impl ExactSizeIterator<Item = char>) -> Option<char> {
    if characters.len() == 1 { characters.next() } else { None }
}
