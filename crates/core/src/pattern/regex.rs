//! A regular expression, as JavaScript hands it over.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::Deserialize;
use ts_rs::TS;

use super::budget::{Budget, GaveUp};
use super::compiled::Compiled;
use super::hit::Hit;
use super::search::Search;

const CACHED_REGEXES: usize = 256;

#[derive(Clone, Deserialize, TS)]
#[serde(try_from = "(String, String)")]
#[ts(type = "[source: string, flags: string]")]
pub struct Regex(pub(super) Arc<Compiled>);

impl TryFrom<(String, String)> for Regex {
    type Error = String;

    fn try_from(key: (String, String)) -> Result<Self, String> {
        // A wait names its expression anew on every look.
        thread_local!(static CACHE: RefCell<HashMap<(String, String), Regex>> = RefCell::default());
        CACHE.with_borrow_mut(|cache| {
            if let Some(regex) = cache.get(&key) {
                return Ok(regex.clone());
            }
            let regex = Self(Arc::new(Compiled::new(&key.0, &key.1)?));
            if cache.len() == CACHED_REGEXES {
                cache.clear();
            }
            cache.insert(key, regex.clone());
            Ok(regex)
        })
    }
}

impl Regex {
    /// The error for a caller that has stopped a search itself.
    pub fn gave_up(&self) -> GaveUp {
        GaveUp { regex: self.0.clone(), reached: 0 }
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
        Search::new(&self.0, text, *starts.start(), budget).find(starts)
    }
}
