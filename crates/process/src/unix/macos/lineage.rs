//! macOS: the order in which processes started, and what they hold open.

use std::time::SystemTime;

use nix::libc::{self, c_int};
use nix::unistd::Pid;

use crate::unix::process::Process;

/// Microseconds since 1970, as a process's start is given.
#[derive(Clone, Copy)]
pub struct Moment(u64);

impl Moment {
    pub fn now() -> Self {
        Self(SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as u64))
    }

    pub fn precedes(self, process: &Process) -> bool {
        self.0 <= process.started
    }
}

/// Each is known by its descriptor. A named pipe is listed as a vnode.
pub fn pipes(pid: Pid) -> Option<Vec<u64>> {
    let mut open = vec![libc::proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; 4096];
    let room = size_of_val(&open[..]) as c_int;
    // SAFETY: the buffer is passed with its size.
    let size = unsafe { libc::proc_pidinfo(pid.as_raw(), libc::PROC_PIDLISTFDS, 0, open.as_mut_ptr().cast(), room) };
    open.truncate(size.max(0) as usize / size_of::<libc::proc_fdinfo>());
    let pipes = open.iter().filter(|entry| entry.proc_fdtype == libc::PROX_FDTYPE_PIPE as u32);
    (!open.is_empty()).then(|| pipes.map(|entry| entry.proc_fd as u64).collect())
}
