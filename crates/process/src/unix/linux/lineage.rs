//! Linux: the order in which processes started, and what they hold open.

use std::fs;
use std::time::Duration;

use nix::time::ClockId;
use nix::unistd::Pid;

use super::procfs::latest_pid;
use crate::unix::process::Process;

/// A process's start is known only to 10 ms. Within that tick, its pid gives the order.
#[derive(Clone, Copy)]
pub struct Moment {
    tick: u64,
    last_pid: i32,
}

impl Moment {
    pub fn now() -> Self {
        let uptime = ClockId::CLOCK_BOOTTIME.now().map_or(Duration::ZERO, Duration::from);
        Self { tick: uptime.as_millis() as u64 / 10, last_pid: latest_pid().unwrap_or(0) }
    }

    pub fn precedes(self, process: &Process) -> bool {
        (self.tick, self.last_pid) < (process.started, process.pid.as_raw())
    }
}

/// Each is known by its inode.
pub fn pipes(pid: Pid) -> Option<Vec<u64>> {
    let targets = fs::read_dir(format!("/proc/{pid}/fd")).ok()?.filter_map(|it| fs::read_link(it.ok()?.path()).ok());
    Some(targets.filter_map(|it| it.to_str()?.strip_prefix("pipe:[")?.strip_suffix(']')?.parse().ok()).collect())
}
