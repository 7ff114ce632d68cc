//! The one set of secrets, and where they are in text.

use std::ops::Range;
use std::sync::Arc;

use super::columns::locate_wrapped;
use super::encodings::encodings;
use super::password::{Prompts, is_coincidence, is_commonplace};
use super::pieces::{PIECE, Pieces};
use super::prose::is_undecided;
use super::typing::Typing;
use super::visible::join_overlapping;
use super::whole::{Whole, spellings};
use crate::pattern::Needle;

pub const REDACTED: &str = "[redacted]";
/// How many bytes around a piece of text are searched with it.
pub(crate) const CONTEXT: usize = 1024;

/// A clone shares what is large.
#[derive(Clone, Default)]
pub struct Secrets {
    /// What the user named, which is hidden wherever it stands.
    declared: Arc<Whole>,
    /// What was given as a password, or was seen to match a declared expression.
    learned: Arc<Whole>,
    /// Passwords that ordinary text may hold by chance.
    commonplace: Arc<Whole>,
    pieces: Arc<Pieces>,
    encoded: Arc<Whole>,
    /// Whether only whole secrets are sought.
    is_exact: bool,
    pub(super) prompts: Prompts,
    pub(super) typings: Vec<Typing>,
    pub(super) in_snapshots: Arc<Whole>,
}

/// What a search of some text gave.
pub(super) struct Search {
    /// In order, and with overlapping ones joined.
    pub found: Vec<Range<usize>>,
    /// Up to here, more text would not change the result.
    pub settled: usize,
}

impl Secrets {
    pub fn new(secrets: &[Needle]) -> Self {
        let declared = Arc::new(Whole::new(secrets));
        let mut all = Self { in_snapshots: declared.clone(), declared, ..Self::default() };
        for secret in secrets {
            if let Needle::Text(text) = secret {
                all.add_other_forms(text);
            }
        }
        all
    }

    pub(super) fn only_whole(whole: Arc<Whole>) -> Self {
        Self { in_snapshots: whole.clone(), declared: whole, is_exact: true, ..Self::default() }
    }

    /// Adds what `sendSecret` sends.
    pub fn add(&mut self, secret: &str) {
        Arc::make_mut(&mut self.in_snapshots).add(secret);
        self.learn(secret);
    }

    /// Adds a secret for every outlet but snapshots.
    pub(super) fn learn(&mut self, secret: &str) {
        if is_commonplace(secret) {
            Arc::make_mut(&mut self.commonplace).add(secret);
        } else if !self.declared.contains(secret) && !self.learned.contains(secret) {
            Arc::make_mut(&mut self.learned).add(secret);
            self.add_other_forms(secret);
        }
    }

    fn add_other_forms(&mut self, secret: &str) {
        for spelling in spellings(secret) {
            Arc::make_mut(&mut self.pieces).add(&spelling);
        }
        for form in encodings(secret) {
            Arc::make_mut(&mut self.encoded).add(&form);
        }
    }

    /// Remembers what the declared expressions match in `text`, since a piece of a match need not match.
    pub(super) fn learn_matches(&mut self, text: &str) {
        for range in self.declared.locate_matches(text.as_bytes()) {
            self.learn(&text[range]);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.whole_sets().iter().all(|set| set.is_empty())
    }

    pub(crate) fn has_patterns(&self) -> bool {
        self.declared.has_patterns()
    }

    pub(super) fn longest(&self) -> usize {
        self.declared.longest().max(self.learned.longest())
    }

    fn whole_sets(&self) -> [&Whole; 3] {
        [&self.declared, &self.learned, &self.commonplace]
    }

    /// Where secrets are in text without escape sequences: in order, and with overlapping ones joined.
    pub fn locate(&self, text: &[u8]) -> Vec<Range<usize>> {
        self.search(text).found
    }

    pub(super) fn search(&self, text: &[u8]) -> Search {
        let mut found = self.declared.locate(text);
        if self.is_exact || self.is_empty() {
            return Search { found, settled: text.len() };
        }
        let is_in_prompt = |range: &Range<usize>| self.prompts.have_word_at(text, range.clone());
        found.extend(self.learned.locate(text).into_iter().filter(|range| !is_in_prompt(range)));
        found.extend(self.encoded.locate(text));
        let whole = join_overlapping(found);

        let (mut found, mut settled) = (Vec::new(), text.len());
        let mut consider = |range: Range<usize>, is_ordinary: bool| {
            if is_inside_one_of(&whole, &range) {
                return;
            }
            if is_undecided(&text[range.end..]) {
                settled = settled.min(range.start);
            }
            if !is_ordinary && !is_in_prompt(&range) {
                found.push(range);
            }
        };
        for run in self.pieces.locate(text) {
            consider(run.range.clone(), run.is_ordinary(text));
        }
        for range in self.commonplace.locate(text) {
            consider(range.clone(), is_coincidence(text, range));
        }
        for set in [&self.declared, &self.learned] {
            if let Some(unfinished) = locate_wrapped(set, text, &mut found) {
                settled = settled.min(unfinished);
            }
        }
        found.extend(whole);
        Search { found: join_overlapping(found), settled }
    }

    /// Where the end of `text` begins that more text could make a whole secret.
    pub(super) fn unfinished_from(&self, text: &[u8]) -> usize {
        let encoded = Some(self.encoded.unfinished_from(text)).filter(|start| text.len() - start >= PIECE);
        self.whole_sets().iter().map(|set| set.unfinished_from(text)).chain(encoded).min().unwrap_or(text.len())
    }

    /// Where the end of `text` begins that more text might make a piece of a secret.
    pub(super) fn unfinished_piece_from(&self, text: &[u8]) -> usize {
        self.pieces.unfinished_from(text).min(self.encoded.unfinished_from(text))
    }

    /// Whether the output at these offsets may show a secret as it was being entered.
    pub(crate) fn has_echo_in(&self, offsets: Range<u64>) -> bool {
        self.typings.iter().any(|typing| typing.echo.start < offsets.end && offsets.start < typing.echo.end)
    }
}

/// `ranges` are in order, and do not overlap.
fn is_inside_one_of(ranges: &[Range<usize>], inner: &Range<usize>) -> bool {
    let next = ranges.partition_point(|range| range.end < inner.end);
    ranges.get(next).is_some_and(|range| range.start <= inner.start)
}
