//! Linux: starting a child and watching it exit.

mod call;
mod descriptors;
mod lineage;
mod peers;
mod procfs;
mod reader;
mod session;
mod sockets;
mod waits;

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};
use nix::libc::{self, c_int, c_void};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::pty::PtyMaster;
use nix::unistd::Pid;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::unix::channel::register;
pub use descriptors::{descriptor, descriptor_numbers, stdin_has_ended};
pub use lineage::Moment;
pub use procfs::{children, command_line, cpu_time, is_gvisor, other_thread_runs, pids, process, recent_pids};
pub use reader::{find_reader, has_blocked_reader};
pub use waits::WaitFinder;

/// The most bytes that line mode keeps of one line, without its end.
pub const MAX_LINE: usize = 4095;
pub const CAN_POLL_NAMED_PIPES: bool = true;
pub const FORK_IS_SLOW: bool = false;
pub const LAST_SIGNAL: c_int = 64;

nix::ioctl_read_bad!(bytes_available, libc::FIONREAD, c_int);

pub fn slave_path(master: &PtyMaster) -> nix::Result<String> {
    nix::pty::ptsname_r(master)
}

pub fn bytes_in_pipe(writer: BorrowedFd) -> usize {
    let mut count = 0;
    // SAFETY: the descriptor is open, and `count` outlives the call.
    unsafe { bytes_available(writer.as_raw_fd(), &mut count) }.map_or(0, |_| count as usize)
}

/// Runs `child` in a process that borrows our memory, so the cost does not grow with the host as `fork`'s does.
///
/// # Safety
/// `child` must exec or exit, and do nothing that is unsafe after `vfork`.
pub unsafe fn start_child(child: &dyn Fn()) -> nix::Result<Pid> {
    extern "C" fn enter(child: *mut c_void) -> c_int {
        // SAFETY: this is the pointer given to `clone`, and the thread that owns it is suspended.
        unsafe { (*child.cast::<&dyn Fn()>())() };
        0
    }
    #[repr(align(16))]
    struct Stack(MaybeUninit<[u8; 32 * 1024]>);

    let mut stack = Stack(MaybeUninit::uninit());
    let top = stack.0.as_mut_ptr().wrapping_add(1).cast();
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: CLONE_VFORK keeps `stack` and `child` alive until the child has finished with them.
    Errno::result(unsafe { libc::clone(enter, top, flags, (&raw const child).cast_mut().cast()) }).map(Pid::from_raw)
}

/// Keeps the host's descriptors from the program, even those that the host opened carelessly.
///
/// # Safety
/// Call only in a child that is about to exec.
pub unsafe fn close_on_exec_from(first: RawFd) {
    // SAFETY: this only sets flags. Kernels before 5.11 refuse, and leave the flags as they were.
    unsafe { libc::syscall(libc::SYS_close_range, first, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}

pub fn widen_pipe(pipe: BorrowedFd) {
    // This fails if the user's pipes hold too much already.
    let _ = fcntl(pipe, FcntlArg::F_SETPIPE_SZ(256 * 1024));
}

pub fn inherits_orphans() -> bool {
    Pid::this().as_raw() == 1 || nix::sys::prctl::get_child_subreaper() == Ok(true)
}

pub fn end_with_parent() {
    let _ = nix::sys::prctl::set_pdeathsig(nix::sys::signal::Signal::SIGKILL);
}

fn open_pidfd(pid: Pid) -> nix::Result<OwnedFd> {
    // SAFETY: `pidfd_open` takes no pointers.
    let fd = Errno::result(unsafe { libc::syscall(libc::SYS_pidfd_open, pid.as_raw(), 0) })?;
    // SAFETY: the kernel has just made this descriptor, close-on-exec, and nothing else owns it.
    Ok(unsafe { OwnedFd::from_raw_fd(fd as RawFd) })
}

/// Needs no `/proc`: a pidfd is readable once its process is a zombie.
fn has_exited(pid: Pid) -> bool {
    open_pidfd(pid).is_ok_and(|fd| poll(&mut [PollFd::new(fd.as_fd(), PollFlags::POLLIN)], PollTimeout::ZERO) == Ok(1))
}

pub struct ExitWatch(AsyncFd<OwnedFd>);

impl ExitWatch {
    pub fn new(pid: Pid) -> io::Result<Self> {
        Ok(Self(register(open_pidfd(pid)?, Interest::READABLE)?))
    }

    pub async fn wait(self) {
        let _ = self.0.readable().await;
    }
}
