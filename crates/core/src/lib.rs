//! What a user means: sessions, waits, paced input, search, expect and redaction.

#![forbid(unsafe_code)]

pub mod delegation;
mod drain;
pub mod env;
mod error;
pub mod input;
pub mod journal;
pub mod pattern;
pub mod program;
mod reader;
pub mod recording;
pub mod report;
pub mod runtime;
pub mod screen;
pub mod secrets;
mod session;
pub mod shell;
pub mod stream;
pub mod trace;
pub mod transcript;
mod wait;

pub use error::{Error, Kind, Result};
pub use glasstty_process::{Exit, pass_output_unchanged, watchdog};
pub use glasstty_vt as vt;
pub use session::{Session, SessionOptions, Status};
pub use wait::Wait;

/// Property tests run the same cases every time. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn them into a fuzzer.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
