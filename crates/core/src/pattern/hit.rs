//! One match, and its groups.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;
use ts_rs::TS;

use super::compiled::Compiled;

pub struct Hit {
    pub range: Range<usize>,
    pub(super) groups: Vec<Option<Range<usize>>>,
    /// `None` for a literal.
    pub(super) regex: Option<Arc<Compiled>>,
}

#[derive(Default, Serialize, TS)]
pub struct Captures {
    pub captures: Vec<Option<String>>,
    pub groups: BTreeMap<String, Option<String>>,
}

impl Hit {
    /// `text` is what was searched.
    pub fn captures(&self, text: &str) -> Captures {
        let Some(regex) = &self.regex else { return Captures::default() };
        let captures: Vec<_> = self.groups.iter().map(|group| group.clone().map(|it| text[it].to_owned())).collect();
        let mut groups = BTreeMap::new();
        for (name, capture) in regex.group_names.iter().zip(&captures) {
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
