//! Finds the earliest match of a list of patterns, looking at new text and one window of the old.

use std::ops::Range;

use serde::Deserialize;
use ts_rs::TS;

use crate::pattern::{Captures, Hit, Needle, Regex};

/// The first stretch to be searched. An early match then costs little, however much text follows it.
const FIRST_REACH: usize = 1024;
const PROMPT_ENDINGS: [&str; 5] = ["$ ", "# ", "% ", "> ", "❯ "];

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Pattern {
    Text(String),
    Regex(Regex),
    Line(Needle),
    /// JavaScript judges each line.
    LineFunction,
    Eof,
    Timeout,
    ShellPrompt,
}

pub(super) struct Found {
    pub index: usize,
    pub range: Range<usize>,
    /// Past `range` for a line, whose newline is consumed with it.
    pub consumed: usize,
    pub captures: Captures,
}

/// The unconsumed text, and how much of it has been searched in vain.
#[derive(Clone, Copy)]
pub(super) struct Haystack<'a> {
    pub text: &'a str,
    pub searched: usize,
    /// In characters.
    pub window: usize,
    /// The text does not start where the buffer did, so `^` must not match there.
    pub truncated: bool,
    pub eof: bool,
}

impl Haystack<'_> {
    /// The earliest match that starts by `limit`.
    pub fn earliest(&self, patterns: &[Pattern], limit: usize) -> Option<Found> {
        let (mut searched, mut reach) = (self.searched.min(limit), FIRST_REACH);
        loop {
            let horizon = self.text.ceil_char_boundary(searched + reach).min(limit);
            let stretch = Self { searched, ..*self };
            let candidates =
                patterns.iter().enumerate().filter_map(|(index, pattern)| stretch.find(index, pattern, horizon));
            let found = candidates.min_by_key(|found| found.range.start);
            if found.is_some() || horizon == limit {
                return found;
            }
            (searched, reach) = (horizon, reach.saturating_mul(8));
        }
    }

    /// The first match of `pattern`, if it starts by `horizon`.
    fn find(&self, index: usize, pattern: &Pattern, horizon: usize) -> Option<Found> {
        let text = self.text;
        let plain = |range: Range<usize>| Found { index, consumed: range.end, range, captures: Captures::default() };
        let found = match pattern {
            Pattern::Text(literal) => {
                let from = self.searched.saturating_sub(literal.len());
                let start = from
                    + memchr::memmem::find(
                        &text.as_bytes()[from..text.len().min(horizon + literal.len())],
                        literal.as_bytes(),
                    )?;
                plain(start..start + literal.len())
            }
            Pattern::Regex(regex) => {
                let hit = self.find_regex(regex, horizon)?;
                Found { captures: hit.captures(text), ..plain(hit.range) }
            }
            Pattern::Line(needle) => self.lines(self.searched).take_while(|(line, _)| line.start <= horizon).find_map(
                |(line, consumed)| {
                    let captures = match needle {
                        Needle::Text(exact) => (*exact == text[line.clone()]).then(Captures::default),
                        Needle::Regex(regex) => {
                            regex.find(&text[line.clone()], 0).map(|hit| hit.captures(&text[line.clone()]))
                        }
                    };
                    Some(Found { index, captures: captures?, range: line, consumed })
                },
            )?,
            Pattern::ShellPrompt if PROMPT_ENDINGS.iter().any(|ending| text.ends_with(ending)) => {
                plain(memchr::memrchr2(b'\n', b'\r', text.as_bytes()).map_or(0, |newline| newline + 1)..text.len())
            }
            _ => return None,
        };
        (found.range.start <= horizon).then_some(found)
    }

    fn find_regex(&self, regex: &Regex, horizon: usize) -> Option<Hit> {
        let text = self.text;
        let from = back(text, self.searched, self.window).max(text.ceil_char_boundary(usize::from(self.truncated)));
        let edge = text.ceil_char_boundary(horizon.saturating_add(self.window.saturating_mul(4)) + 1);
        let hit = regex.find(&text[..edge], from).filter(|hit| hit.range.start <= horizon)?;
        // The edge is no real end, so the match is tried again on the whole text.
        if edge < text.len() { regex.find(text, hit.range.start) } else { Some(hit) }
    }

    /// The finished lines from the one that holds `from`, each with where the next begins. A carriage return
    /// starts a line afresh, as it does on a screen.
    pub fn lines(&self, from: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
        let bytes = self.text.as_bytes();
        let unfinished = (self.eof && bytes.last().is_some_and(|&last| last != b'\n')).then_some(bytes.len());
        let ends = memchr::memchr_iter(b'\n', &bytes[from..]).map(move |end| from + end);
        ends.chain(unfinished).map(move |end| {
            let content = bytes[..end].iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1);
            let start = memchr::memrchr2(b'\n', b'\r', &bytes[..content]).map_or(0, |before| before + 1);
            (start..content, bytes.len().min(end + 1))
        })
    }
}

/// The offset that is `count` characters before `offset`.
fn back(text: &str, offset: usize, count: usize) -> usize {
    let ascii = offset.saturating_sub(count);
    if text.as_bytes()[ascii..offset].is_ascii() {
        return ascii;
    }
    text[..offset].char_indices().rev().take(count).last().map_or(offset, |(start, _)| start)
}
