//! What differs between systems. Each of them provides the same functions.

use std::time::Duration;

use nix::sys::signal::Signal;
use nix::unistd::{Pid, getpgid, getsid};

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "macos")]
pub use macos::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// Running, waiting for a processor, or waiting for the disk.
    Running,
    /// Asleep or stopped. Other threads of the process may not be.
    Asleep,
    Dead,
    Hidden,
}

#[derive(Clone)]
pub struct Process {
    pub pid: Pid,
    pub parent: Pid,
    pub group: Pid,
    pub session: Pid,
    /// The foreground group of its controlling terminal.
    pub foreground: Option<Pid>,
    /// With `pid`, this identifies a process even when pids are reused.
    pub started: u64,
    pub name: String,
    pub(crate) state: State,
    pub(crate) threads: u32,
    pub(crate) reaped_cpu_time: Duration,
    ignored_signals: u64,
    caught_signals: u64,
}

impl Process {
    /// What can be learnt about any process, when the system hides the rest.
    fn hidden(pid: Pid) -> Option<Self> {
        Some(Self {
            pid,
            parent: Pid::from_raw(0),
            group: getpgid(Some(pid)).ok()?,
            session: getsid(Some(pid)).ok()?,
            foreground: None,
            started: 0,
            name: String::new(),
            state: State::Hidden,
            threads: 1,
            reaped_cpu_time: Duration::ZERO,
            ignored_signals: 0,
            caught_signals: 0,
        })
    }

    /// A process lives on after its main thread for as long as it has others.
    pub(crate) fn is_alive(&self) -> bool {
        self.state != State::Dead || self.threads > 1
    }

    pub(crate) fn ignores(&self, signal: Signal) -> bool {
        self.ignored_signals & (1 << (signal as u32 - 1)) != 0
    }

    pub(crate) fn catches(&self, signal: Signal) -> bool {
        self.caught_signals & (1 << (signal as u32 - 1)) != 0
    }
}
