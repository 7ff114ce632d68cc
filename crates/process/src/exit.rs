//! How a program ended.

use std::fmt;

use crate::Signal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(Signal),
    /// Other code in the host collected the status first.
    Unknown,
}

impl Exit {
    /// The status as a shell gives it, or -1 if it is unknown.
    pub fn status(self) -> i32 {
        match self {
            Self::Code(code) => code,
            Self::Signal(signal) => 128 + signal.number(),
            Self::Unknown => -1,
        }
    }
}

/// Completes "the program".
impl fmt::Display for Exit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Code(code) => write!(out, "exited with code {code}"),
            Self::Signal(signal) => write!(out, "was ended by {signal}"),
            Self::Unknown => out.write_str("ended, but other code in the host took its status"),
        }
    }
}
