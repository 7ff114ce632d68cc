//! Expressions that name the halves of surrogate pairs, as many that look for emoji do, run on UTF-16.

use std::ops::Range;

use regress::{Match, Regex};

/// How much text is converted for lookbehind, and at first for the match.
const STRETCH: usize = 1024;

/// Whether `source` has an escape from `\uD800` up, with no flag that makes it a whole character.
pub fn are_named(source: &str, flags: &str) -> bool {
    let is_high = |after: &str| {
        after.get(..4).and_then(|hex| u16::from_str_radix(hex, 16).ok()).is_some_and(|unit| unit >= 0xd800)
    };
    !flags.contains(['u', 'v']) && source.split(r"\u").skip(1).any(is_high)
}

pub fn compile(source: &str, flags: &str) -> Result<Regex, regress::Error> {
    // The engine would join two escapes into one character, so each becomes the unit itself.
    let (mut units, mut rest) = (Vec::new(), source);
    while let Some(first) = rest.chars().next() {
        let escaped = rest.strip_prefix(r"\u").and_then(|after| u16::from_str_radix(after.get(..4)?, 16).ok());
        let (length, unit) = match escaped.filter(|&unit| unit >= 0xd800) {
            Some(unit) => (6, Some(unit)),
            None if rest.starts_with(r"\\") => (2, None),
            None => (first.len_utf8(), None),
        };
        units.extend(unit.map_or_else(|| rest[..length].encode_utf16().collect(), |unit| vec![unit]));
        rest = &rest[length..];
    }
    Regex::from_unicode(units.into_iter().map(u32::from), flags)
}

/// Converts more and more of the text, so that finding many matches stays linear. Half a character counts as all of it.
pub fn find(regex: &Regex, text: &str, from: usize) -> Option<Match> {
    let (start, mut reach) = (text.floor_char_boundary(from.saturating_sub(STRETCH)), STRETCH);
    loop {
        let end = text.ceil_char_boundary(from + 2 * reach);
        let units: Vec<u16> = text[start..end].encode_utf16().collect();
        let places = text[start..end]
            .char_indices()
            .flat_map(|(at, character)| std::iter::repeat_n(start + at, character.len_utf16()));
        let places: Vec<usize> = places.chain([end]).collect();
        let in_bytes = |range: &Range<usize>| {
            let last = range.clone().next_back().map(|last| text.ceil_char_boundary(places[last] + 1));
            places[range.start]..last.unwrap_or(places[range.start])
        };
        let found = regex.find_from_ucs2(&units, places.partition_point(|&place| place < from)).next();
        if end == text.len() || found.as_ref().is_some_and(|found| places[found.end()] <= from + reach) {
            return found.map(|mut found| {
                found.range = in_bytes(&found.range);
                found.captures.iter_mut().flatten().for_each(|capture| *capture = in_bytes(capture));
                found
            });
        }
        reach *= 8;
    }
}
