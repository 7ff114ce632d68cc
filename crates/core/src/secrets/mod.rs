//! Finds secrets in text, in raw output and on frames, and takes them out.

mod keeper;
mod redactor;
mod visible;

use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use glasstty_vt::Frame;

pub(crate) use keeper::{Keeper, TELLING_START};
pub use redactor::{Redactor, Replacement};
pub(crate) use visible::Map;
use visible::{Squeezed, is_filler};

use crate::pattern::Needle;
use crate::screen::{Blanks, ScreenText};

pub const REDACTED: &str = "[redacted]";
/// How many bytes around a piece of text are searched with it.
pub(crate) const CONTEXT: usize = 1024;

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

    pub fn is_empty(&self) -> bool {
        self.literals.is_empty() && self.patterns.is_empty()
    }

    fn longest(&self) -> usize {
        self.literals.iter().map(|literal| literal.squeezed.len()).max().unwrap_or(0)
    }

    /// Replaces each secret with a placeholder. `text` may hold escape sequences.
    pub fn redact(&self, text: &str) -> String {
        String::from_utf8_lossy(&Redactor::new(Replacement::Token).push(text.as_bytes(), self, true)).into_owned()
    }

    /// Redacts pieces of one text, where a secret may lie across the cuts. Its placeholder goes where it begins, or
    /// with `in_each` into every piece that has some of it.
    pub fn redact_pieces(&self, pieces: &[impl AsRef<str>], in_each: bool) -> Vec<String> {
        let whole: String = pieces.iter().map(AsRef::as_ref).collect();
        let (found, mut start) = (self.locate(whole.as_bytes()), 0);
        let redact = |piece: &str| {
            let (mut safe, mut kept, end) = (String::new(), start, start + piece.len());
            let reaching = &found[found.partition_point(|secret| secret.end <= start)..];
            for secret in reaching.iter().take_while(|secret| secret.start < end && start < end) {
                safe += &whole[kept..secret.start.max(start)];
                safe += if in_each || secret.start >= start { REDACTED } else { "" };
                kept = secret.end.min(end);
            }
            start = end;
            safe + &whole[kept..end]
        };
        pieces.iter().map(AsRef::as_ref).map(redact).collect()
    }

    /// Redacts the middle one of three pieces of output.
    pub fn redact_between(&self, pieces: [&str; 3]) -> String {
        self.redact(&self.redact_pieces(&pieces, true)[1])
    }

    /// The frame with asterisks in place of secrets.
    pub fn mask(&self, frame: &Frame) -> Frame {
        if self.is_empty() {
            frame.clone()
        } else {
            frame.masked(&self.cells(frame).concat()).map_strings(|text| self.redact(text))
        }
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
        let mut line_start = 0;
        for line in
            text.split(|&byte| byte == b'\n' || byte == b'\r' || byte == 0).take_while(|_| !self.patterns.is_empty())
        {
            for chunk in line.utf8_chunks() {
                let hits = self
                    .patterns
                    .iter()
                    .flat_map(|pattern| pattern.find_all(chunk.valid(), |hit| Some(hit.range.clone())));
                found
                    .extend(hits.filter(|hit| !hit.is_empty()).map(|hit| line_start + hit.start..line_start + hit.end));
                line_start += chunk.valid().len() + chunk.invalid().len();
            }
            line_start += 1;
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
    fn unfinished_from(&self, text: &[u8]) -> usize {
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
