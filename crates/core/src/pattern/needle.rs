//! A literal or an expression, and all of its matches.

use std::fmt;

use memchr::memmem::Finder;
use serde::Deserialize;
use ts_rs::TS;

use super::budget::{Budget, GaveUp};
use super::hit::Hit;
use super::regex::Regex;
use super::search::Search;

#[derive(Clone, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Needle {
    Text(String),
    Regex(Regex),
}

/// Where to look after a match.
pub enum Next {
    After,
    /// Past the character at this offset in it, because it was of no use and one that overlaps it may be.
    Past(usize),
    Nowhere,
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
                let mut search = Search::new(&regex.0, text, 0, budget);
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
            Next::After => hit.range.end + 1,
            Next::Past(offset) => offset.max(hit.range.start) + 1,
        };
        if from > text.len() {
            break;
        }
        from = text.ceil_char_boundary(from);
    }
    Ok(())
}

impl fmt::Display for Needle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(literal) => write!(out, "{literal:?}"),
            Self::Regex(regex) => regex.0.fmt(out),
        }
    }
}
