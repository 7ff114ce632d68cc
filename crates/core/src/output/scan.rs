//! Finds the earliest match of a list of patterns, looking at new text and one window of the old.

use std::ops::Range;

use serde::Deserialize;
use ts_rs::TS;

use crate::pattern::{Budget, Captures, GaveUp, Hit, Needle, Regex};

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

/// A search of one haystack, which can be taken up again where it gave up.
pub(super) struct Scan<'a> {
    pub haystack: Haystack<'a>,
    /// For each pattern, an offset before which it is known to start no match.
    pub cleared: &'a mut [usize],
    pub budget: Budget,
}

impl Scan<'_> {
    /// The earliest match that starts by `limit`.
    pub fn earliest(&mut self, patterns: &[Pattern], limit: usize) -> Result<Option<Found>, GaveUp> {
        let (mut searched, mut reach) = (self.haystack.searched.min(limit), FIRST_REACH);
        loop {
            let horizon = self.haystack.text.ceil_char_boundary(searched + reach).min(limit);
            let mut earliest: Option<Found> = None;
            for (index, pattern) in patterns.iter().enumerate() {
                let last_start = earliest.as_ref().map_or(horizon, |found| found.range.start);
                if let Some(found) = self.find(index, pattern, searched, last_start)?
                    && found.range.start <= last_start
                    && earliest.as_ref().is_none_or(|rival| found.range.start < rival.range.start)
                {
                    earliest = Some(found);
                }
            }
            if earliest.is_some() || horizon == limit {
                return Ok(earliest);
            }
            (searched, reach) = (horizon, reach.saturating_mul(8));
        }
    }

    /// The first match of `pattern` that is not wholly before `searched`. It need not look past a start at `horizon`.
    fn find(
        &mut self,
        index: usize,
        pattern: &Pattern,
        searched: usize,
        horizon: usize,
    ) -> Result<Option<Found>, GaveUp> {
        let text = self.haystack.text;
        let plain = |range: Range<usize>| Found { index, consumed: range.end, range, captures: Captures::default() };
        Ok(match pattern {
            Pattern::Text(literal) => {
                let end = text.len().min(horizon + literal.len());
                let from = searched.saturating_sub(literal.len()).min(end);
                let found = memchr::memmem::find(&text.as_bytes()[from..end], literal.as_bytes());
                found.map(|start| plain(from + start..from + start + literal.len()))
            }
            Pattern::Regex(regex) => {
                let hit = self.find_regex(index, regex, searched, horizon);
                let hit = hit.inspect_err(|gave_up| self.cleared[index] = gave_up.reached)?;
                hit.map(|hit| Found { captures: hit.captures(text), ..plain(hit.range) })
            }
            Pattern::Line(needle) => self.find_line(index, needle, searched, horizon)?,
            Pattern::ShellPrompt if PROMPT_ENDINGS.iter().any(|ending| text.ends_with(ending)) => {
                let start = memchr::memrchr2(b'\n', b'\r', text.as_bytes()).map_or(0, |newline| newline + 1);
                Some(plain(start..text.len()))
            }
            _ => None,
        })
    }

    fn find_regex(
        &mut self,
        index: usize,
        regex: &Regex,
        searched: usize,
        horizon: usize,
    ) -> Result<Option<Hit>, GaveUp> {
        let Haystack { text, window, truncated, .. } = self.haystack;
        if self.cleared[index] > horizon {
            return Ok(None);
        }
        let first_start = text.ceil_char_boundary(usize::from(truncated));
        let from = back(text, searched, window).max(first_start).max(self.cleared[index]);
        let edge =
            text.ceil_char_boundary(horizon.saturating_add(window.saturating_mul(4)).saturating_add(1)).max(from);
        let Some(hit) = regex.find_starting_in(&text[..edge], from..=horizon, &mut self.budget)? else {
            self.cleared[index] = horizon;
            return Ok(None);
        };
        if edge == text.len() {
            return Ok(Some(hit));
        }
        // The edge is no real end, so the match is tried again on the whole text.
        match regex.find_starting_in(text, hit.range.start..=horizon, &mut self.budget) {
            // All that text is too much for it, and the window has a match that does not touch the edge.
            Err(_) if regex.is_linear() && hit.range.end < edge => Ok(Some(hit)),
            result => result,
        }
    }

    fn find_line(
        &mut self,
        index: usize,
        needle: &Needle,
        searched: usize,
        horizon: usize,
    ) -> Result<Option<Found>, GaveUp> {
        let haystack = self.haystack;
        for (range, consumed) in haystack.lines(searched.max(self.cleared[index])) {
            if range.start > horizon {
                break;
            }
            self.cleared[index] = range.start;
            let line = &haystack.text[range.clone()];
            let captures = match needle {
                Needle::Text(exact) => (exact == line).then(Captures::default),
                Needle::Regex(regex) => regex.find(line, &mut self.budget)?.map(|hit| hit.captures(line)),
            };
            if let Some(captures) = captures {
                return Ok(Some(Found { index, captures, range, consumed }));
            }
        }
        Ok(None)
    }
}

impl Haystack<'_> {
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
