//! Linux: the order in which processes started, and what they hold open.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::sync::LazyLock;
use std::time::Duration;

use nix::time::ClockId;
use nix::unistd::Pid;

use crate::os::Process;

/// A process's start is known only to 10 ms. Within that tick, its pid gives the order.
#[derive(Clone, Copy)]
pub struct Moment {
    tick: u64,
    last_pid: i32,
}

impl Moment {
    pub fn now() -> Self {
        let uptime = ClockId::CLOCK_BOOTTIME.now().map_or(Duration::ZERO, Duration::from);
        Self { tick: uptime.as_millis() as u64 / 10, last_pid: last_pid().unwrap_or(0) }
    }

    pub fn precedes(self, process: &Process) -> bool {
        (self.tick, self.last_pid) < (process.started, process.pid.as_raw())
    }
}

/// See proc_loadavg(5).
fn last_pid() -> Option<i32> {
    static LOAD: LazyLock<Option<File>> = LazyLock::new(|| File::open("/proc/loadavg").ok());
    let mut text = [0; 128];
    let length = LOAD.as_ref()?.read_at(&mut text, 0).ok()?;
    str::from_utf8(&text[..length]).ok()?.split_whitespace().last()?.parse().ok()
}

/// Each is known by its inode.
pub fn pipes(pid: Pid) -> Option<Vec<u64>> {
    let targets = fs::read_dir(format!("/proc/{pid}/fd")).ok()?.filter_map(|it| fs::read_link(it.ok()?.path()).ok());
    Some(targets.filter_map(|it| it.to_str()?.strip_prefix("pipe:[")?.strip_suffix(']')?.parse().ok()).collect())
}
