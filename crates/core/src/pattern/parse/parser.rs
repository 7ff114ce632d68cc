//! The parser's state, and reading from the source.

use regex_syntax::hir::ClassUnicode;

use crate::pattern::case::Folding;
use crate::pattern::reading::Reading;
use crate::pattern::set;

/// Parsing, compiling and lookaround recurse once for each level, and must fit the smallest stack that they run on.
const MAX_DEPTH: usize = 256;

/// The error says what is wrong with the source.
pub type Parsed<T> = Result<T, String>;

/// The flags that a group such as `(?i:…)` can change.
#[derive(Clone, Copy)]
pub struct Modifiers {
    pub ignore_case: bool,
    pub multiline: bool,
    pub dot_all: bool,
}

pub struct Parser<'a> {
    pub rest: &'a str,
    /// With `u` or `v`.
    pub unicode: bool,
    /// With `v`.
    pub unicode_sets: bool,
    pub modifiers: Modifiers,
    pub reading: Reading,
    /// Of the whole expression, since a back-reference may come before its group.
    pub group_names: Vec<Option<String>>,
    pub groups_opened: usize,
    pub depth: usize,
}

impl Parser<'_> {
    /// What the characters with these codes match.
    pub fn range(&self, first: u32, last: u32) -> ClassUnicode {
        self.folding().close(ClassUnicode::new(set::code_ranges(first, last, self.reading)))
    }

    pub fn folding(&self) -> Folding {
        match (self.modifiers.ignore_case, self.unicode) {
            (false, _) => Folding::None,
            (true, false) => Folding::UpperCase,
            (true, true) => Folding::Unicode,
        }
    }

    pub fn nested<T>(&mut self, parse: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(format!("it is nested more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let inner = parse(self);
        self.depth -= 1;
        inner
    }

    /// One that is too large counts as the largest, which no text can reach.
    pub fn number(&mut self) -> Option<u32> {
        let after = self.rest.trim_start_matches(|character: char| character.is_ascii_digit());
        let digits = &self.rest[..self.rest.len() - after.len()];
        self.rest = after;
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(u32::MAX))
    }

    pub fn next(&mut self) -> Parsed<char> {
        let character = self.rest.chars().next().ok_or("it ends too early")?;
        self.rest = &self.rest[character.len_utf8()..];
        Ok(character)
    }

    /// Skips `text` if it comes next.
    pub fn eat(&mut self, text: &str) -> bool {
        let Some(after) = self.rest.strip_prefix(text) else { return false };
        self.rest = after;
        true
    }

    pub fn require(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(format!("a `{text}` is missing")) }
    }
}
