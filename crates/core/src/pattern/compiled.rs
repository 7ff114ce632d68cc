//! An expression that is ready to run.

use std::fmt;

use super::parse::parse;
use super::prefilter::Prefilter;
use super::program::Program;

/// Each is tried in turn at every match.
const MAX_ALTERNATIVES: usize = 4000;

pub struct Compiled {
    source: String,
    flags: String,
    /// It matches only at the start of the text.
    pub is_sticky: bool,
    pub group_names: Vec<Option<String>>,
    pub program: Program,
    pub prefilter: Prefilter,
}

impl Compiled {
    pub fn new(source: &str, flags: &str) -> Result<Self, String> {
        if source.matches('|').count() >= MAX_ALTERNATIVES {
            return Err(format!("a regular expression may have {MAX_ALTERNATIVES} alternatives at most"));
        }
        let tree =
            parse(source, flags).map_err(|cause| format!("this regular expression is not supported: {cause}"))?;
        Ok(Self {
            source: source.into(),
            flags: flags.into(),
            is_sticky: flags.contains('y'),
            program: Program::new(&tree),
            prefilter: Prefilter::new(&tree),
            group_names: tree.group_names,
        })
    }
}

impl fmt::Display for Compiled {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "/{}/{}", self.source, self.flags)
    }
}
