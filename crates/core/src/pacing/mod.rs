//! When the program is ready for more input.

mod gaps;
mod pacer;

pub(crate) use gaps::{LastWrite, Pace, Trailing};
pub(crate) use pacer::{Need, Pacer, Program};
