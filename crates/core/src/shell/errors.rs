//! The errors of a shell.

use crate::error::{Error, Kind};

pub fn shell_error(code: &str, message: impl Into<String>) -> Error {
    Error::new(Kind::Shell, message).with_code(code)
}

/// `cause` completes "the shell".
pub fn broken(cause: &str) -> Error {
    shell_error("ERR_SHELL_BROKEN", format!("the shell {cause}; open a new one"))
}
