//! When the program is ready for input, has answered it, or has settled.
//!
//! `policy` decides, as a pure function of what has been observed. `pacer` is the loop that observes and sleeps.

mod gaps;
mod goal;
mod observation;
mod pacer;
mod policy;
mod readiness;
mod rest;
mod status;
#[cfg(test)]
mod tests;
mod timeline;
mod timers;

pub(crate) use gaps::{EscapeTimer, LastWrite, Pace, Trailing};
pub(crate) use goal::{ANSWER_HORIZON, Goal, QUIET, Settle, Stillness};
pub(crate) use pacer::{Outcome, Pacer, Request, novelty};
pub use status::Status;
pub(crate) use status::{InputMode, ProgramState};
