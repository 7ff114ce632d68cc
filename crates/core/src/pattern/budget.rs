//! How much work the searches of one call may do.
//!
//! It is counted in steps of the matcher and not in time, so that a busy machine gives the same answers.

use std::fmt;
use std::sync::Arc;

use super::compiled::Compiled;
use crate::error::{Error, Kind};

/// Some tens of milliseconds.
const STEPS_FOR_A_CALL: i64 = 20_000_000;
const SMALL_STEPS: i64 = STEPS_FOR_A_CALL / 20;
/// A linear expression gets more for each byte, so only a huge one can run out.
const LINEAR_STEPS_FOR_A_CALL: i64 = 2 * STEPS_FOR_A_CALL;
const LINEAR_STEPS_FOR_A_BYTE: i64 = 64;
/// Several times what an everyday expression with lookaround or a back-reference needs.
const STEPS_FOR_A_BYTE: i64 = 32;

pub struct Budget {
    linear: i64,
    other: i64,
}

/// A search ran out of its budget, so nobody knows whether there is a match.
#[derive(Clone)]
pub struct GaveUp {
    pub(super) regex: Arc<Compiled>,
    /// No further match starts before this offset.
    pub reached: usize,
}

impl Budget {
    /// For a call that holds up the event loop.
    pub fn for_call() -> Self {
        Self { linear: LINEAR_STEPS_FOR_A_CALL, other: STEPS_FOR_A_CALL }
    }

    /// For one of the many searches that such a call may make on the side, as for secrets or hints.
    pub fn small() -> Self {
        Self { linear: LINEAR_STEPS_FOR_A_CALL, other: SMALL_STEPS }
    }

    /// Adds enough for `length` more bytes, for work that must get through any amount of text. Little can be saved up.
    pub fn top_up(&mut self, length: usize) {
        self.other = self.other.clamp(0, SMALL_STEPS) + STEPS_FOR_A_BYTE * length as i64;
    }

    /// The steps that a search of `length` bytes draws on.
    pub(super) fn steps(&mut self, is_linear: bool, length: usize) -> &mut i64 {
        if !is_linear {
            return &mut self.other;
        }
        self.linear = self.linear.clamp(0, LINEAR_STEPS_FOR_A_CALL) + LINEAR_STEPS_FOR_A_BYTE * length as i64;
        &mut self.linear
    }
}

impl fmt::Debug for GaveUp {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} gave up at {}", self.regex, self.reached)
    }
}

impl From<GaveUp> for Error {
    fn from(GaveUp { regex, .. }: GaveUp) -> Self {
        let message = format!(
            "the search for {regex} gave up, because it takes too long on this text. \
             Search less text, or do without back-references, lookaround and large counts"
        );
        Self::new(Kind::Other, message).with_code("ERR_REGEXP_TOO_SLOW")
    }
}
