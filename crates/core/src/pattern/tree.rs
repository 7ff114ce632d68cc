//! An expression after parsing. Flags are gone: each node says all that it means.

use std::ops::Range;
use std::sync::Arc;

use super::case::Folding;
use super::reading::Reading;
use super::set::CharSet;

pub struct Tree {
    pub root: Node,
    /// The name of each capturing group, if it has one. Groups count from zero.
    pub group_names: Vec<Option<String>>,
    pub reading: Reading,
}

pub enum Node {
    /// One character of the set.
    Character(Arc<CharSet>),
    Sequence(Vec<Node>),
    /// The first of these that leads to a match.
    Choice(Vec<Node>),
    Capture {
        group: usize,
        body: Box<Node>,
    },
    Repeat(Repeat),
    Assertion(Assertion),
    Lookaround {
        behind: bool,
        negated: bool,
        body: Box<Node>,
    },
    BackReference(BackReference),
}

pub struct Repeat {
    pub body: Box<Node>,
    pub least: u32,
    pub most: Option<u32>,
    pub greedy: bool,
    /// The groups in `body`, which each round forgets.
    pub groups: Range<usize>,
}

#[derive(Clone, Copy)]
pub enum Assertion {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    WordBoundary { negated: bool, folding: Folding },
}

#[derive(Clone)]
pub struct BackReference {
    /// Groups in different alternatives may share a name. At most one of them has matched.
    pub groups: Vec<usize>,
    pub folding: Folding,
}

impl Node {
    pub fn character(set: CharSet) -> Self {
        Self::Character(Arc::new(set))
    }

    pub fn can_be_empty(&self) -> bool {
        match self {
            Self::Character(_) => false,
            Self::Sequence(items) => items.iter().all(Self::can_be_empty),
            Self::Choice(alternatives) => alternatives.iter().any(Self::can_be_empty),
            Self::Capture { body, .. } => body.can_be_empty(),
            Self::Repeat(repeat) => repeat.least == 0 || repeat.body.can_be_empty(),
            Self::Assertion(_) | Self::Lookaround { .. } | Self::BackReference(_) => true,
        }
    }
}
