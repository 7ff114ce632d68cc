//! Parses JavaScript's regular expressions, with the old syntax that is allowed without `u` and `v`.
//!
//! The runtime has accepted the source already, so not every mistake is looked for.

mod class;
mod escape;
mod expression;
mod parser;

pub use expression::parse;
