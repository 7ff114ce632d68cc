//! Signals, by name and by number.

use std::fmt;

use nix::libc;
use nix::sys::signal::Signal as Named;

/// Any signal that can end a program, real-time ones included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal(pub(super) i32);

impl Signal {
    pub const TERMINATE: Self = Self(libc::SIGTERM);
    pub const KILL: Self = Self(libc::SIGKILL);
    pub const VIRTUAL_ALARM: Self = Self(libc::SIGVTALRM);
    pub const URGENT: Self = Self(libc::SIGURG);

    /// Takes a number, or a name in any case, with or without `SIG`.
    pub fn parse(text: &str) -> Option<Self> {
        let named = if let Ok(number) = text.parse::<i32>() {
            Named::try_from(number)
        } else {
            let name = text.to_ascii_uppercase();
            format!("SIG{}", name.strip_prefix("SIG").unwrap_or(&name)).parse()
        };
        named.ok().map(|signal| Self(signal as i32))
    }

    pub fn number(self) -> i32 {
        self.0
    }

    pub(super) fn named(self) -> nix::Result<Named> {
        Named::try_from(self.0)
    }
}

/// For instance `SIGTERM`, or `SIG40` for one that has no name.
impl fmt::Display for Signal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.named() {
            Ok(named) => out.write_str(named.as_str()),
            Err(_) => write!(out, "SIG{}", self.0),
        }
    }
}
