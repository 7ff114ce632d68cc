//! macOS: which processes a shell started after some moment.

use std::time::SystemTime;

use nix::unistd::Pid;

use crate::unix::process::Process;

/// Microseconds since 1970, as a process's start is given.
#[derive(Clone, Copy)]
pub struct Moment(u64);

impl Moment {
    pub fn now(_shell: Pid, _previous: Option<Self>) -> Self {
        Self(SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as u64))
    }

    pub fn precedes(self, process: &Process) -> bool {
        self.0 <= process.started
    }

    /// Nothing that a process inherits can be set from outside here, so an orphan's origin is not known.
    pub fn is_from_earlier_job(self, _process: &Process) -> bool {
        false
    }
}
