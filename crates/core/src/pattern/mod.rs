//! Text to look for: a literal, or a regular expression with JavaScript's meaning.

mod code_units;
mod prefilter;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Below this, backtracking is quicker than building an automaton.
const PREFILTER_FROM: usize = 2048;
/// The engine recurses once for each, and must fit the smallest stack that it runs on.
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
    exact: regress::Regex,
    by_code_units: bool,
    prefilter: OnceLock<Option<regex_automata::meta::Regex>>,
}

pub struct Hit {
    pub range: Range<usize>,
    details: Option<regress::Match>,
}

#[derive(Default, Serialize, TS)]
pub struct Captures {
    pub captures: Vec<Option<String>>,
    pub groups: BTreeMap<String, Option<String>>,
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
            let (source, flags) = key.clone();
            if source.matches('|').count() >= MAX_ALTERNATIVES {
                return Err(format!("a regular expression may have {MAX_ALTERNATIVES} alternatives at most"));
            }
            let by_code_units = code_units::are_named(&source, &flags);
            let exact = (if by_code_units {
                code_units::compile(&source, &flags)
            } else {
                regress::Regex::with_flags(&source, flags.as_str())
            })
            .map_err(|cause| format!("this regular expression is not supported: {cause}"))?;
            if cache.len() == CACHED_REGEXES {
                cache.clear();
            }
            let regex = Self(Arc::new(Compiled { source, flags, exact, by_code_units, prefilter: OnceLock::new() }));
            Ok(cache.entry(key).or_insert(regex).clone())
        })
    }
}

impl Regex {
    /// The first match that starts at or after `from`. What comes before is still seen by `^` and lookbehind.
    pub fn find(&self, text: &str, mut from: usize) -> Option<Hit> {
        let Compiled { source, flags, exact, by_code_units, prefilter } = &*self.0;
        if text.len() - from >= PREFILTER_FROM
            && !by_code_units
            && let Some(prefilter) = prefilter.get_or_init(|| prefilter::build(source, flags))
        {
            from = text.floor_char_boundary(prefilter.find(regex_automata::Input::new(text).range(from..))?.start());
        }
        let found =
            if *by_code_units { code_units::find(exact, text, from) } else { exact.find_from(text, from).next() };
        let found = found.filter(|found| !flags.contains('y') || found.start() == 0)?;
        Some(Hit { range: found.range(), details: Some(found) })
    }
}

impl Needle {
    pub fn find(&self, text: &str, from: usize) -> Option<Hit> {
        match self {
            Self::Text(literal) => {
                let start = from + memchr::memmem::find(&text.as_bytes()[from..], literal.as_bytes())?;
                Some(Hit::plain(start..start + literal.len()))
            }
            Self::Regex(regex) => regex.find(text, from),
        }
    }

    /// Every match that `accept` takes. After one that it refuses, an overlapping one may follow.
    pub fn find_all<T>(&self, text: &str, mut accept: impl FnMut(&Hit) -> Option<T>) -> impl Iterator<Item = T> {
        let mut from = Some(0);
        std::iter::from_fn(move || {
            loop {
                let hit = self.find(text, from?)?;
                let accepted = accept(&hit);
                let next_character =
                    || text[hit.range.start..].chars().next().map(|first| hit.range.start + first.len_utf8());
                from = if accepted.is_some() && !hit.range.is_empty() { Some(hit.range.end) } else { next_character() };
                if accepted.is_some() {
                    return accepted;
                }
            }
        })
    }
}

impl fmt::Display for Needle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(literal) => write!(out, "{literal:?}"),
            Self::Regex(Regex(regex)) => write!(out, "/{}/{}", regex.source, regex.flags),
        }
    }
}

impl Hit {
    pub fn plain(range: Range<usize>) -> Self {
        Self { range, details: None }
    }

    /// `text` is what was searched.
    pub fn captures(&self, text: &str) -> Captures {
        let Some(details) = &self.details else { return Captures::default() };
        let slice = |range: Option<Range<usize>>| range.map(|range| text[range].to_owned());
        Captures {
            captures: details.captures.iter().cloned().map(slice).collect(),
            groups: details.named_groups().map(|(name, range)| (name.to_owned(), slice(range))).collect(),
        }
    }
}
