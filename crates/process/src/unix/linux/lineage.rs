//! Linux: which processes a shell started after some moment.

use std::ptr;
use std::time::Duration;

use nix::libc::{self, RLIM_INFINITY, rlim_t, rlimit};
use nix::time::ClockId;
use nix::unistd::{Pid, getsid};

use super::procfs::{latest_pid, new_thread, pids};
use crate::unix::process::Process;

/// Marks count up from here, so as a limit they are as good as none.
const FIRST_MARK: rlim_t = 1 << 62;
/// Up to this many pids, asking for each is quicker than listing every process.
const FEW: i32 = 256;
/// Two pids from one tick that are this far apart lie on either side of the point where pids start again from the bottom.
const MORE_THAN_IN_A_TICK: i32 = 10_000;

/// A process's start is known only to 10 ms. Within that tick, its pid gives the order.
#[derive(Clone, Copy)]
pub struct Moment {
    tick: u64,
    last_pid: i32,
    /// What the shell's descendants inherit from now on. It tells their orphans from those of its earlier jobs.
    /// It is kept as the limit on file locks, which the kernel no longer uses.
    mark: Option<rlim_t>,
}

impl Moment {
    /// The shell is marked only once a job has outlived its command, because `ulimit` shows the mark.
    pub fn now(shell: Pid, previous: Option<Self>) -> Self {
        let (tick, last_pid) = match latest_pid() {
            Some(last_pid) => {
                let uptime = ClockId::CLOCK_BOOTTIME.now().map_or(Duration::ZERO, Duration::from);
                (uptime.as_millis() as u64 / 10, last_pid)
            }
            // gVisor does not say which pid is the latest, but a new thread gets the next.
            None => new_thread().map_or((0, 0), |thread| (thread.started, thread.pid.as_raw())),
        };
        let mark = match previous {
            Some(Self { mark: Some(mark), .. }) => Some(mark + 1),
            Some(previous) if has_members(shell, previous.last_pid, last_pid) => Some(FIRST_MARK),
            _ => None,
        };
        Self { tick, last_pid, mark: mark.filter(|&mark| set_mark(shell, mark)) }
    }

    pub fn precedes(self, process: &Process) -> bool {
        if self.tick != process.started {
            return self.tick < process.started;
        }
        let distance = process.pid.as_raw() - self.last_pid;
        if distance.abs() < MORE_THAN_IN_A_TICK { distance > 0 } else { distance < 0 }
    }

    /// Whether the process is known to descend from one that the shell started before this moment.
    pub fn is_from_earlier_job(self, process: &Process) -> bool {
        let (Some(mark), Some(inherited)) = (self.mark, lock_limit(process.pid, None)) else { return false };
        inherited.rlim_cur == RLIM_INFINITY || (FIRST_MARK..mark).contains(&inherited.rlim_cur)
    }
}

/// Whether the session has a process whose pid is above `after`, and at most `last`.
fn has_members(session: Pid, after: i32, last: i32) -> bool {
    let is_member = |pid: Pid| pid != session && getsid(Some(pid)) == Ok(session);
    if (0..FEW).contains(&(last - after)) {
        (after + 1..=last).map(Pid::from_raw).any(is_member)
    } else {
        pids(session).any(is_member)
    }
}

/// A limit that someone has set is left alone.
fn set_mark(shell: Pid, mark: rlim_t) -> bool {
    let is_free =
        lock_limit(shell, None).is_some_and(|old| old.rlim_max == RLIM_INFINITY && old.rlim_cur >= FIRST_MARK);
    is_free && lock_limit(shell, Some(&rlimit { rlim_cur: mark, rlim_max: RLIM_INFINITY })).is_some()
}

/// Gives the limit as it was before the call.
fn lock_limit(pid: Pid, new: Option<&rlimit>) -> Option<rlimit> {
    let mut old = rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both pointers are null or come from live references.
    let result =
        unsafe { libc::prlimit(pid.as_raw(), libc::RLIMIT_LOCKS, new.map_or(ptr::null(), ptr::from_ref), &mut old) };
    (result == 0).then_some(old)
}
