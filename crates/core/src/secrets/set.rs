//! A set of secrets, and where they are in text and on frames.

use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use glasstty_vt::Frame;

use super::expression::locate_matches;
use super::visible::{Squeezed, is_filler};
use crate::pattern::Needle;
use crate::screen::{Blanks, ScreenText};

pub const REDACTED: &str = "[redacted]";
/// How many bytes around a piece of text are searched with it.
pub(crate) const CONTEXT: usize = 1024;
/// A field that scrolls sideways never shows a long secret whole, so any part of this length is a secret too.
pub(super) const TELLING_PART: usize = 12;
/// Of a longer secret, only the parts of its end are sought.
const MAX_PARTS: usize = 4096;

#[derive(Clone, Default)]
pub struct Secrets {
    /// Sorted, and without filler.
    literals: Vec<Literal>,
    patterns: Vec<Needle>,
    automaton: OnceLock<Option<AhoCorasick>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Literal {
    squeezed: Vec<u8>,
    has_filler: bool,
}

impl Secrets {
    pub fn new(secrets: &[Needle]) -> Self {
        let mut all = Self::default();
        for secret in secrets {
            match secret {
                Needle::Text(text) => all.add(text),
                Needle::Regex(_) => all.patterns.push(secret.clone()),
            }
        }
        all
    }

    pub fn add(&mut self, secret: &str) {
        // Messages quote text as JSON does.
        let quoted = serde_json::Value::from(secret).to_string();
        for spelling in [secret, &quoted[1..quoted.len() - 1]] {
            let literal = Literal {
                squeezed: Squeezed::new(spelling.as_bytes()).bytes,
                has_filler: spelling.trim().contains(is_filler),
            };
            if let (Err(place), false) =
                (self.literals.binary_search(&literal), literal.squeezed.is_empty() || secret.trim().is_empty())
            {
                self.literals.insert(place, literal);
                self.automaton.take();
            }
        }
    }

    /// Adds each part of `secret` that is long enough to give it away.
    pub(crate) fn add_parts(&mut self, secret: &str) {
        let characters: Vec<char> = secret.chars().filter(|character| !character.is_whitespace()).collect();
        for part in characters.windows(TELLING_PART).rev().take(MAX_PARTS) {
            self.add(&String::from_iter(part));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.literals.is_empty() && self.patterns.is_empty()
    }

    pub(super) fn has_patterns(&self) -> bool {
        !self.patterns.is_empty()
    }

    fn longest(&self) -> usize {
        self.literals.iter().map(|literal| literal.squeezed.len()).max().unwrap_or(0)
    }

    /// The cells of each secret on the screen, also of one that begins just above it.
    pub(crate) fn cells(&self, frame: &Frame) -> Vec<Vec<(isize, Range<u16>)>> {
        if self.is_empty() {
            return Vec::new();
        }
        let above =
            (usize::from(frame.rows()) + 2 * self.longest() / usize::from(frame.cols())).min(frame.scrollback_len());
        let screen = ScreenText::new(frame, -(above as isize)..frame.rows() as isize, 0..frame.cols(), Blanks::None);
        self.locate(screen.text.as_bytes()).into_iter().map(|range| screen.cells(range)).collect()
    }

    /// Where secrets are in text without escape sequences: in order, and with overlapping ones joined.
    pub fn locate(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found = self.locate_literals(text);
        for regex in &self.patterns {
            locate_matches(regex, text, &mut found);
        }
        found.sort_by_key(|range| range.start);
        found.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        found
    }

    /// A program that wraps a secret puts line breaks, indentation and borders inside it, so those are skipped.
    fn locate_literals(&self, text: &[u8]) -> Vec<Range<usize>> {
        let build = || {
            (!self.literals.is_empty()).then(|| {
                AhoCorasick::new(self.literals.iter().map(|literal| &literal.squeezed))
                    .expect("secrets are far below the automaton's limit")
            })
        };
        let Some(automaton) = self.automaton.get_or_init(build) else { return Vec::new() };
        let squeezed = Squeezed::new(text);
        let hits = automaton.find_overlapping_iter(&squeezed.bytes);
        let plausible =
            hits.filter(|hit| self.literals[hit.pattern()].has_filler || !squeezed.has_word_break(text, hit.range()));
        plausible.map(|hit| squeezed.map.original(hit.range())).collect()
    }

    /// Where the end of `text` begins that more text could make part of a secret.
    pub(super) fn unfinished_from(&self, text: &[u8]) -> usize {
        let tail = Squeezed::tail_start(text, self.longest());
        let squeezed = Squeezed::new(&text[tail..]);
        let begins_secret = |&start: &usize| {
            let suffix = &squeezed.bytes[start..];
            let next = self.literals.partition_point(|literal| &literal.squeezed[..] <= suffix);
            self.literals.get(next).is_some_and(|literal| literal.squeezed.starts_with(suffix))
        };
        (0..squeezed.bytes.len())
            .find(begins_secret)
            .map_or(text.len(), |start| tail + squeezed.map.original(start..start + 1).start)
    }
}
