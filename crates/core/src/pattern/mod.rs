//! Text to look for: a literal, or a regular expression with JavaScript's meaning.
//!
//! An expression is parsed into a `tree`, and compiled into a `program` and a `prefilter`. A `search` takes linear time
//! unless the expression has back-references, lookaround or huge counts, and gives up when its `budget` is spent.

mod budget;
mod case;
mod compiled;
mod hit;
mod matcher;
mod needle;
mod parse;
mod prefilter;
mod program;
mod property;
mod reading;
mod regex;
mod search;
mod set;
#[cfg(test)]
mod tests;
mod tree;
mod visits;

pub use budget::{Budget, GaveUp};
pub use hit::{Captures, Hit};
pub use needle::{Needle, Next};
pub use regex::Regex;
