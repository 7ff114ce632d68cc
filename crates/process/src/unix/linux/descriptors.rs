//! Linux: what another process has open.

use std::fs;
use std::os::fd::{AsFd, RawFd};

use nix::fcntl::{OFlag, open};
use nix::libc;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::stat::Mode;
use nix::unistd::Pid;

use crate::unix::process::Descriptor;

/// `None` if they are hidden.
pub fn descriptor_numbers(pid: Pid) -> Option<Vec<RawFd>> {
    let entries = fs::read_dir(format!("/proc/{pid}/fd")).ok()?.map_while(Result::ok);
    Some(entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect())
}

/// `None` if it is closed or hidden. A pipe is known by its inode.
pub fn descriptor(pid: Pid, number: RawFd) -> Option<Descriptor> {
    let target = fs::read_link(format!("/proc/{pid}/fd/{number}")).ok()?;
    let inode = target.to_str().and_then(|it| it.strip_prefix("pipe:[")?.strip_suffix(']')?.parse().ok());
    let Some(pipe) = inode else { return Some(Descriptor::Other) };
    let info = fs::read_to_string(format!("/proc/{pid}/fdinfo/{number}")).ok()?;
    let flags = info.lines().find_map(|line| line.strip_prefix("flags:"))?;
    let access = i32::from_str_radix(flags.trim(), 8).ok()? & libc::O_ACCMODE;
    Some(if access == libc::O_RDONLY { Descriptor::ReadsPipe(pipe) } else { Descriptor::WritesPipe(pipe) })
}

/// Whether every writer has closed the pipe that is this process's stdin.
pub fn stdin_has_ended(pid: Pid) -> Option<bool> {
    let flags = OFlag::O_RDONLY | OFlag::O_NONBLOCK | OFlag::O_CLOEXEC | OFlag::O_NOCTTY;
    let pipe = open(format!("/proc/{pid}/fd/0").as_str(), flags, Mode::empty()).ok()?;
    let mut watched = [PollFd::new(pipe.as_fd(), PollFlags::empty())];
    poll(&mut watched, PollTimeout::ZERO).ok()?;
    Some(watched[0].revents()?.contains(PollFlags::POLLHUP))
}
