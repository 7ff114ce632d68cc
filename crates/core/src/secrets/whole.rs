//! Finds secrets that stand whole in a text.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;

use super::expression::locate_matches;
use super::visible::{Squeezed, is_filler, join_overlapping};
use crate::pattern::Needle;

#[derive(Clone, Default)]
pub struct Whole {
    /// Sorted, and without filler.
    literals: Vec<Literal>,
    longest: usize,
    patterns: Vec<Needle>,
    /// The literals again, in batches of falling size, so that a new one does not cost a new automaton for all.
    batches: Vec<Batch>,
}

#[derive(Clone, Default)]
struct Batch {
    literals: Vec<Literal>,
    automaton: OnceLock<AhoCorasick>,
}

/// What some text without filler is to the literal secrets.
pub enum Spelling {
    /// It begins with a secret of this length.
    Secret {
        length: usize,
    },
    /// A secret begins with it.
    Start,
    Other,
}

/// The secret as it is, and as messages quote it if that differs.
pub fn spellings(secret: &str) -> Vec<String> {
    let quoted = serde_json::Value::from(secret).to_string();
    let mut both = vec![secret.to_owned(), quoted[1..quoted.len() - 1].to_owned()];
    both.dedup();
    both
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Literal {
    squeezed: Arc<[u8]>,
    has_filler: bool,
}

impl Literal {
    fn new(secret: &str) -> Self {
        Self { squeezed: Squeezed::new(secret.as_bytes()).bytes.into(), has_filler: secret.trim().contains(is_filler) }
    }
}

impl Whole {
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
        if secret.trim().is_empty() {
            return;
        }
        for spelling in spellings(secret) {
            let literal = Literal::new(&spelling);
            if !literal.squeezed.is_empty()
                && let Err(place) = self.literals.binary_search(&literal)
            {
                self.longest = self.longest.max(literal.squeezed.len());
                self.literals.insert(place, literal.clone());
                self.add_to_batch(literal);
            }
        }
    }

    fn add_to_batch(&mut self, literal: Literal) {
        let mut batch = self.batches.pop_if(|last| last.automaton.get().is_none()).unwrap_or_default();
        batch.literals.push(literal);
        while let Some(last) = self.batches.pop_if(|last| last.literals.len() <= 2 * batch.literals.len()) {
            batch.literals.extend(last.literals);
        }
        self.batches.push(batch);
    }

    pub fn contains(&self, secret: &str) -> bool {
        self.literals.binary_search(&Literal::new(secret)).is_ok()
    }

    pub fn is_empty(&self) -> bool {
        !self.has_literals() && !self.has_patterns()
    }

    pub fn has_literals(&self) -> bool {
        !self.literals.is_empty()
    }

    pub fn has_patterns(&self) -> bool {
        !self.patterns.is_empty()
    }

    /// In bytes, of the literal secrets.
    pub fn longest(&self) -> usize {
        self.longest
    }

    /// Where secrets are in text without escape sequences: in order, and with overlapping ones joined.
    pub fn locate(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found = self.locate_literals(text);
        found.extend(self.locate_matches(text));
        join_overlapping(found)
    }

    /// Where the expressions match, in no order.
    pub fn locate_matches(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for regex in &self.patterns {
            locate_matches(regex, text, &mut found);
        }
        found
    }

    /// A program that wraps a secret puts line breaks, indentation and borders inside it, so those are skipped.
    fn locate_literals(&self, text: &[u8]) -> Vec<Range<usize>> {
        if !self.has_literals() {
            return Vec::new();
        }
        let (squeezed, mut found) = (Squeezed::new(text), Vec::new());
        for Batch { literals, automaton } in &self.batches {
            let automaton = automaton.get_or_init(|| {
                AhoCorasick::new(literals.iter().map(|literal| &literal.squeezed))
                    .expect("secrets are far below the automaton's limit")
            });
            for hit in automaton.find_overlapping_iter(&squeezed.bytes) {
                if literals[hit.pattern()].has_filler || !squeezed.has_word_break(text, hit.range()) {
                    found.push(squeezed.map.original(hit.range()));
                }
            }
        }
        found
    }

    pub fn spelling(&self, squeezed: &[u8]) -> Spelling {
        let (earlier, later) = self.literals.split_at(self.count_up_to(squeezed));
        if let Some(literal) = earlier.last().filter(|literal| squeezed.starts_with(&literal.squeezed)) {
            Spelling::Secret { length: literal.squeezed.len() }
        } else if later.first().is_some_and(|literal| literal.squeezed.starts_with(squeezed)) {
            Spelling::Start
        } else {
            Spelling::Other
        }
    }

    /// How many literals sort before `squeezed`, or equal it.
    fn count_up_to(&self, squeezed: &[u8]) -> usize {
        self.literals.partition_point(|literal| &literal.squeezed[..] <= squeezed)
    }

    /// Where the end of `text` begins that more text could make part of a secret.
    pub fn unfinished_from(&self, text: &[u8]) -> usize {
        if !self.has_literals() {
            return text.len();
        }
        let tail = Squeezed::tail_start(text, self.longest);
        let squeezed = Squeezed::new(&text[tail..]);
        let begins_secret = |&start: &usize| {
            let suffix = &squeezed.bytes[start..];
            self.literals.get(self.count_up_to(suffix)).is_some_and(|literal| literal.squeezed.starts_with(suffix))
        };
        (0..squeezed.bytes.len())
            .find(begins_secret)
            .map_or(text.len(), |start| tail + squeezed.map.original(start..start + 1).start)
    }
}
