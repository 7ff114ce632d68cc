//! macOS: what another process has open. A named pipe is listed as a file.

use std::mem::MaybeUninit;
use std::os::fd::RawFd;

use nix::libc::{self, c_int};
use nix::unistd::Pid;

use crate::unix::process::Descriptor;

const PROC_PIDFDPIPEINFO: c_int = 6;
/// In `open_flags`.
const FWRITE: u32 = 2;
/// In `status`: the other end has been closed.
const PIPE_EOF: c_int = 0x80;

/// `struct pipe_fdinfo` of `sys/proc_info.h`, which the libc crate lacks.
#[repr(C)]
struct PipeInfo {
    open_flags: u32,
    _rest_of_file_info: [u32; 5],
    _stat: libc::vinfo_stat,
    /// Each end has a handle of its own.
    handle: u64,
    peer_handle: u64,
    status: c_int,
    _reserved: c_int,
}

const _: () = assert!(size_of::<PipeInfo>() == 184);

/// `None` if they are hidden.
pub fn descriptor_numbers(pid: Pid) -> Option<Vec<RawFd>> {
    let mut open = vec![libc::proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; 4096];
    let room = size_of_val(&open[..]) as c_int;
    // SAFETY: the buffer is passed with its size.
    let size = unsafe { libc::proc_pidinfo(pid.as_raw(), libc::PROC_PIDLISTFDS, 0, open.as_mut_ptr().cast(), room) };
    open.truncate(size.max(0) as usize / size_of::<libc::proc_fdinfo>());
    (!open.is_empty()).then(|| open.iter().map(|entry| entry.proc_fd).collect())
}

/// `None` if it is closed or hidden. A pipe is known by the handle of its reading end.
pub fn descriptor(pid: Pid, number: RawFd) -> Option<Descriptor> {
    match pipe_info(pid, number) {
        Some(pipe) if pipe.open_flags & FWRITE != 0 => Some(Descriptor::WritesPipe(pipe.peer_handle)),
        Some(pipe) => Some(Descriptor::ReadsPipe(pipe.handle)),
        None => descriptor_numbers(pid)?.contains(&number).then_some(Descriptor::Other),
    }
}

/// Whether every writer has closed the pipe that is this process's stdin.
pub fn stdin_has_ended(pid: Pid) -> Option<bool> {
    pipe_info(pid, 0).map(|pipe| pipe.status & PIPE_EOF != 0)
}

fn pipe_info(pid: Pid, number: RawFd) -> Option<PipeInfo> {
    let mut info = MaybeUninit::<PipeInfo>::uninit();
    let size = size_of::<PipeInfo>() as c_int;
    // SAFETY: the buffer's size is given, and it is read only if the kernel filled all of it.
    unsafe {
        let filled = libc::proc_pidfdinfo(pid.as_raw(), number, PROC_PIDFDPIPEINFO, info.as_mut_ptr().cast(), size);
        (filled == size).then(|| info.assume_init())
    }
}
