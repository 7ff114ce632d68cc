//! A linear-time automaton that matches wherever a JavaScript expression could.
//!
//! Backtracking takes quadratic time to learn that `/[^]*done/` is not in a long text. The automaton may
//! match too much, because the real expression has the last word, but never too little.

use std::fmt::Write;

use regex_automata::meta::Regex;

const NON_ASCII: &str = r"\x{80}-\x{10FFFF}";

/// `None` if the expression uses something that an automaton cannot cover, such as a back-reference.
pub fn build(source: &str, flags: &str) -> Option<Regex> {
    if flags.contains('v') {
        return None;
    }
    let mut widened = String::new();
    let (mut rest, mut groups) = (source, Vec::new());
    while let Some(first) = rest.chars().next() {
        let (length, piece) = match first {
            '(' => {
                let opening = &rest[..group_opening(rest)?];
                groups.push((opening, widened.len()));
                (opening.len(), "(?:".into())
            }
            ')' => {
                let (opening, start) = groups.pop()?;
                // A lookahead at the very end is text that must follow. Any other lookaround is let go.
                let is_text = !opening.ends_with(['=', '!']) || (opening == "(?=" && rest.len() == 1);
                if !is_text {
                    widened.truncate(start + "(?:".len());
                }
                (1, ")".into())
            }
            '|' | '*' | '+' | '?' => (1, first.into()),
            '{' => repetition(rest).map(|count| (count.len(), count.into()))?,
            '^' | '$' if !flags.contains('m') => (1, first.into()),
            '^' | '$' => (1, "(?:)".into()),
            '\\' if rest[1..].starts_with(['b', 'B']) => (2, "(?:)".into()),
            _ => {
                let length = atom_length(rest, flags.contains('u'))?;
                (length, widen(&rest[..length], flags)?)
            }
        };
        widened += &piece;
        rest = &rest[length..];
    }
    Regex::new(&widened).ok()
}

fn group_opening(source: &str) -> Option<usize> {
    match source.as_bytes() {
        [_, b'?', b':' | b'=' | b'!', ..] => Some(3),
        [_, b'?', b'<', b'=' | b'!', ..] => Some(4),
        [_, b'?', b'<', ..] => Some(source.find('>')? + 1),
        [_, b'?', ..] => None,
        _ => Some(1),
    }
}

fn repetition(source: &str) -> Option<&str> {
    let count = &source[..=source.find('}')?];
    let bounds = &count[1..count.len() - 1];
    let is_number = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_digit());
    let (least, most) = bounds.split_once(',').unwrap_or((bounds, ""));
    (!least.is_empty() && is_number(least) && is_number(most)).then_some(count)
}

/// The length of what matches one character: a literal, an escape or a class.
fn atom_length(source: &str, unicode: bool) -> Option<usize> {
    match source.as_bytes() {
        [b'\\', b'x', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => Some(4),
        [b'\\', b'u' | b'p' | b'P', b'{', ..] if unicode => Some(source.find('}')? + 1),
        [b'\\', b'u', ..] => u16::from_str_radix(source.get(2..6)?, 16).is_ok_and(|unit| unit < 0xd800).then_some(6),
        [b'\\', escaped, ..] => (escaped.is_ascii_punctuation() || b"dDwWsStnrfv ".contains(escaped)).then_some(2),
        [b'[', inside @ ..] => {
            let mut index = 0;
            while *inside.get(index)? != b']' {
                index += if inside[index] == b'\\' { 2 } else { 1 };
            }
            Some(index + 2)
        }
        _ => source.chars().next().map(char::len_utf8),
    }
}

/// Asks the real engine which ASCII characters `atom` matches, and assumes that it matches all others.
fn widen(atom: &str, flags: &str) -> Option<String> {
    if let Some(literal) = atom.parse::<char>().ok().filter(|&literal| literal != '.' && !flags.contains('i')) {
        return Some(format!(r"\x{{{:x}}}", u32::from(literal)));
    }
    let exact = regress::Regex::with_flags(atom, flags).ok()?;
    let ascii: String = ('\0'..='\x7f').collect();
    let mut class = String::from("[");
    for found in exact.find_iter(&ascii) {
        write!(class, r"\x{:02x}", found.start()).ok()?;
    }
    Some(class + if atom == r"\d" { "" } else { NON_ASCII } + "]")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::build;

    const PIECES: &[&str] = &[
        "a", "b", "K", "é", "日", ".", r"\d", r"\w", r"\W", r"\s", r"\b", r"\B", r"\n", r"\.", r"\x61", "[ab]", "[^a]",
        "[^]", "[]", r"[\]a]", "[[]", "^", "$", "|", "*", "+", "?", "*?", "{2}", "{1,}", "{,2}", "{", "}", "]", "(",
        "(?:", "(?<n>", "(?=", "(?!", "(?<=", r"\u00e9", r"\p{L}", r"\u{61}", "(?<!", ")", r"\1", "-",
    ];

    proptest! {
        #![proptest_config(crate::seeded(20_000))]

        #[test]
        fn never_skips_a_real_match(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 1..7),
            flags in prop::sample::select(&["", "i", "m", "s", "u", "iu", "ms"][..]),
            text in "[abkK1 .\\]\\[{}\n\ré日\u{212A}\u{2028}-]{0,12}",
        ) {
            let source = pieces.concat();
            if let Ok(exact) = regress::Regex::with_flags(&source, flags)
                && let (Some(real), Some(prefilter)) = (exact.find(&text), build(&source, flags))
            {
                prop_assert!(prefilter.find(&text).is_some_and(|found| found.start() <= real.start()), "/{source}/{flags}");
            }
        }
    }

    #[test]
    fn covers_the_expressions_that_backtrack_badly() {
        for source in [r"[\s\S]*done", r"(a+)+b", r"(?<n>\d{1,3}) items$", r"^.*\$ $", r"([^]*?)(?=\u276f)"] {
            assert!(build(source, "i").is_some(), "{source}");
        }
    }
}
