//! Every way that a call can fail.

use glasstty_process::SpawnError;
use serde::Serialize;
use ts_rs::TS;

pub type Result<T> = std::result::Result<T, Error>;

/// Names the JavaScript class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
pub enum Kind {
    Type,
    Range,
    Spawn,
    Timeout,
    Exit,
    Closed,
    Input,
    Abort,
    Shell,
    Other,
}

#[derive(Clone, Debug, Serialize, thiserror::Error, TS)]
#[error("{message}")]
#[ts(rename = "NativeError")]
pub struct Error {
    pub kind: Kind,
    pub message: String,
    /// Replaces the class's own code.
    pub code: Option<String>,
    /// How many bytes of the input reached the program.
    pub written: Option<usize>,
}

impl Error {
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), code: None, written: None }
    }

    pub fn with_code(self, code: impl Into<String>) -> Self {
        Self { code: Some(code.into()), ..self }
    }

    pub fn closed() -> Self {
        Self::new(Kind::Closed, "the session is closed")
    }

    pub(crate) fn no_screen() -> Self {
        Self::new(Kind::Type, "this session has no screen; use openPty")
    }

    pub fn spawn(program: &str, cause: &SpawnError) -> Self {
        let code = cause.code();
        Self::new(Kind::Spawn, format!("cannot start {program}: {cause} ({code})")).with_code(code)
    }

    pub fn panic(payload: &(dyn std::any::Any + Send)) -> Self {
        let cause = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Self::new(Kind::Other, format!("internal error in glasstty: {}", cause.unwrap_or("a panic")))
            .with_code("ERR_INTERNAL")
    }
}

/// Refuses a string that the system would silently cut short.
pub(crate) fn reject_nul(name: &str, value: &str) -> Result<()> {
    if value.contains('\0') {
        Err(Error::new(Kind::Type, format!("{name} must not contain a NUL byte")))
    } else {
        Ok(())
    }
}
