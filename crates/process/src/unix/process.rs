//! One process, as the system showed it at one moment.

use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use nix::unistd::{Pid, getpgid, getsid};

use super::os;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// Running, waiting for a processor, or waiting for the disk.
    Running,
    /// Asleep or stopped. Other threads of the process may not be.
    Asleep,
    Dead,
    Hidden,
}

/// What a process has open. Both ends of an unnamed pipe have the same number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Descriptor {
    ReadsPipe(u64),
    WritesPipe(u64),
    Other,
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
    pub state: State,
    /// Held by a signal, as after Ctrl+Z.
    pub stopped: bool,
    pub threads: u32,
    pub reaped_cpu_time: Duration,
    pub ignored_signals: u64,
    pub caught_signals: u64,
}

impl Process {
    /// What can be learnt about any process, when the system hides the rest.
    pub fn hidden(pid: Pid) -> Option<Self> {
        Some(Self {
            pid,
            parent: Pid::from_raw(0),
            group: getpgid(Some(pid)).ok()?,
            session: getsid(Some(pid)).ok()?,
            foreground: None,
            started: 0,
            name: String::new(),
            state: State::Hidden,
            stopped: false,
            threads: 1,
            reaped_cpu_time: Duration::ZERO,
            ignored_signals: 0,
            caught_signals: 0,
        })
    }

    /// A process has no arguments in the middle of `exec` or of its exit, so this waits for either until `deadline`.
    /// Gives `None` if it has exited, and its name if the arguments are hidden.
    pub fn command_line(&self, deadline: Instant) -> Option<String> {
        loop {
            if let Some(line) = os::command_line(self.pid) {
                return Some(line);
            }
            let now = os::process(self.pid).filter(Self::is_alive)?;
            if now.state != State::Running || Instant::now() >= deadline {
                return Some(os::command_line(self.pid).unwrap_or(now.name));
            }
            std::thread::sleep(Duration::from_micros(100));
        }
    }

    /// Goes by the name, so a rare program such as `ssh` has to be told apart.
    pub fn is_shell(&self) -> bool {
        self.name.ends_with("sh") && !self.name.ends_with("ssh") && self.name != "mosh"
    }

    /// A process lives on after its main thread for as long as it has others.
    pub fn is_alive(&self) -> bool {
        self.state != State::Dead || self.threads > 1
    }

    pub fn ignores(&self, signal: Signal) -> bool {
        self.ignored_signals & (1 << (signal as u32 - 1)) != 0
    }

    pub fn catches(&self, signal: Signal) -> bool {
        self.caught_signals & (1 << (signal as u32 - 1)) != 0
    }
}
