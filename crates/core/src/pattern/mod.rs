//! Text to look for: a literal, or a regular expression with JavaScript's meaning.
//!
//! An expression is parsed into a `tree`, and compiled into a `program` and a `prefilter`. A `search` takes linear time
//! unless the expression has back-references, lookaround or huge counts, and gives up when its `budget` is spent.

mod budget;
mod case;
mod matcher;
mod parse;
mod prefilter;
mod program;
mod property;
mod reading;
mod search;
mod set;
#[cfg(test)]
mod tests;
mod tree;
mod visits;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use budget::{Budget, GaveUp};
use prefilter::Prefilter;
use program::Program;
use search::Search;

/// Each is tried in turn at every match.
const MAX_ALTERNATIVES: usize = 4000;
const CACHED_REGEXES: usize = 256;

#[derive(Clone, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Needle {
    Text(String),
    Regex(Regex),
}

#[derive(Clone, Deserialize, TS)]
#[serde(try_from = "(String, String)")]
#[ts(type = "[source: string, flags: string]")]
pub struct Regex(Arc<Compiled>);

struct Compiled {
    source: String,
    flags: String,
    /// It matches only at the start of the text.
    is_sticky: bool,
    group_names: Vec<Option<String>>,
    program: Program,
    prefilter: Prefilter,
}

pub struct Hit {
    pub range: Range<usize>,
    groups: Vec<Option<Range<usize>>>,
    regex: Option<Regex>,
}

#[derive(Default, Serialize, TS)]
pub struct Captures {
    pub captures: Vec<Option<String>>,
    pub groups: BTreeMap<String, Option<String>>,
}

/// Where to look after a match.
pub enum Next {
    After,
    /// From its second character, because it was of no use and one that overlaps it may be.
    Inside,
    Nowhere,
}

impl TryFrom<(String, String)> for Regex {
    type Error = String;

    fn try_from(key: (String, String)) -> Result<Self, String> {
        // A wait names its expression anew on every look.
        thread_local!(static CACHE: RefCell<HashMap<(String, String), Regex>> = RefCell::default());
        CACHE.with_borrow_mut(|cache| {
            if let Some(regex) = cache.get(&key) {
                return Ok(regex.clone());
            }
            let regex = Self::compile(&key.0, &key.1)?;
            if cache.len() == CACHED_REGEXES {
                cache.clear();
            }
            cache.insert(key, regex.clone());
            Ok(regex)
        })
    }
}

impl Regex {
    fn compile(source: &str, flags: &str) -> Result<Self, String> {
        if source.matches('|').count() >= MAX_ALTERNATIVES {
            return Err(format!("a regular expression may have {MAX_ALTERNATIVES} alternatives at most"));
        }
        let tree = parse::parse(source, flags)
            .map_err(|cause| format!("this regular expression is not supported: {cause}"))?;
        Ok(Self(Arc::new(Compiled {
            source: source.into(),
            flags: flags.into(),
            is_sticky: flags.contains('y'),
            program: Program::new(&tree),
            prefilter: Prefilter::new(&tree),
            group_names: tree.group_names,
        })))
    }

    /// Whether a search takes time in proportion to the text.
    pub fn is_linear(&self) -> bool {
        self.0.program.is_linear
    }

    /// The first match in `text`.
    pub fn find(&self, text: &str, budget: &mut Budget) -> Result<Option<Hit>, GaveUp> {
        self.find_starting_in(text, 0..=text.len(), budget)
    }

    /// The first match that starts in `starts`. What comes before is still seen by `^` and lookbehind.
    pub fn find_starting_in(
        &self,
        text: &str,
        starts: RangeInclusive<usize>,
        budget: &mut Budget,
    ) -> Result<Option<Hit>, GaveUp> {
        Search::new(self, text, *starts.start(), budget).find(starts)
    }
}

impl Needle {
    /// Shows `visit` the matches in order.
    pub fn each_match(&self, text: &str, budget: &mut Budget, visit: impl FnMut(&Hit) -> Next) -> Result<(), GaveUp> {
        match self {
            Self::Text(literal) => {
                let finder = Finder::new(literal);
                let find = |from: usize| {
                    let start = finder.find(&text.as_bytes()[from..]).map(|index| from + index);
                    Ok(start.map(|start| Hit { range: start..start + literal.len(), groups: Vec::new(), regex: None }))
                };
                walk(text, find, visit)
            }
            Self::Regex(regex) => {
                let mut search = Search::new(regex, text, 0, budget);
                walk(text, |from| search.find(from..=text.len()), visit)
            }
        }
    }
}

fn walk(
    text: &str,
    mut find_from: impl FnMut(usize) -> Result<Option<Hit>, GaveUp>,
    mut visit: impl FnMut(&Hit) -> Next,
) -> Result<(), GaveUp> {
    let mut from = 0;
    while let Some(hit) = find_from(from)? {
        from = match visit(&hit) {
            Next::Nowhere => break,
            Next::After if !hit.range.is_empty() => hit.range.end,
            _ if hit.range.start == text.len() => break,
            _ => text.ceil_char_boundary(hit.range.start + 1),
        };
    }
    Ok(())
}

impl fmt::Display for Regex {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "/{}/{}", self.0.source, self.0.flags)
    }
}

impl fmt::Display for Needle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(literal) => write!(out, "{literal:?}"),
            Self::Regex(regex) => regex.fmt(out),
        }
    }
}

impl Hit {
    /// `text` is what was searched.
    pub fn captures(&self, text: &str) -> Captures {
        let Some(regex) = &self.regex else { return Captures::default() };
        let captures: Vec<_> = self.groups.iter().map(|group| group.clone().map(|it| text[it].to_owned())).collect();
        let mut groups = BTreeMap::new();
        for (name, capture) in regex.0.group_names.iter().zip(&captures) {
            // Of the groups that share a name, the one that matched counts.
            if let Some(name) = name
                && (capture.is_some() || !groups.contains_key(name))
            {
                groups.insert(name.clone(), capture.clone());
            }
        }
        Captures { captures, groups }
    }
}
