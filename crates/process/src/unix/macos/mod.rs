//! macOS, through libproc and kqueue.

mod descriptors;
mod lineage;
mod waits;

use std::ffi::CStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::ptr;
use std::sync::LazyLock;
use std::time::Duration;

use nix::errno::Errno;
use nix::libc::{self, c_int, c_void};
use nix::pty::PtyMaster;
use nix::sys::event::{EvFlags, EventFilter, FilterFlag, KEvent, Kqueue};
use nix::sys::stat::fstat;
use nix::unistd::{ForkResult, Pid, fork, getsid};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

pub use descriptors::{descriptor, descriptor_numbers, stdin_has_ended};
pub use lineage::Moment;
pub use waits::{WaitFinder, find_reader, has_blocked_reader};

use super::process::{Process, State};
use crate::unix::channel::register;

/// The most bytes that line mode keeps of one line, without its end: `MAX_INPUT` less one.
pub const MAX_LINE: usize = 1023;
/// See `select` and `launcher`.
pub const CAN_POLL_NAMED_PIPES: bool = false;
pub const FORK_IS_SLOW: bool = true;
pub const LAST_SIGNAL: c_int = 31;

/// `sizeof(struct kinfo_proc)` and the offset of its `p_sigignore`, which `p_sigcatch` follows; the libc crate has no such type.
const KINFO_PROC_SIZE: usize = 648;
const SIGIGNORE_OFFSET: usize = 232;
/// Above `kern.maxproc` on any Mac.
const MAX_PROCESSES: usize = 1 << 16;

pub fn slave_path(master: &PtyMaster) -> nix::Result<String> {
    let mut name = [0u8; 128];
    // SAFETY: TIOCPTYGNAME writes at most 128 bytes. `ptsname` is not thread-safe.
    Errno::result(unsafe { libc::ioctl(master.as_raw_fd(), libc::TIOCPTYGNAME.into(), name.as_mut_ptr()) })?;
    Ok(until_nul(&name))
}

pub fn bytes_in_pipe(writer: BorrowedFd) -> usize {
    // FIONREAD on the writing end counts the other direction; `stat` counts this one.
    fstat(writer).map_or(0, |stat| stat.st_size as usize)
}

/// # Safety
/// `child` must exec or exit, and make only async-signal-safe calls.
pub unsafe fn start_child(child: &dyn Fn()) -> nix::Result<Pid> {
    // SAFETY: the caller vouches for what the child does.
    match unsafe { fork() }? {
        ForkResult::Parent { child } => Ok(child),
        ForkResult::Child => {
            child();
            std::process::abort()
        }
    }
}

/// macOS cannot open a pipe or a kqueue close-on-exec in one step, so a child may have caught one open.
///
/// # Safety
/// Call only in a child that is about to exec.
pub unsafe fn close_on_exec_from(first: RawFd) {
    let mut open = [libc::proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; 4096];
    // SAFETY: the buffer's size is given, and both calls are plain system calls.
    unsafe {
        let size = libc::proc_pidinfo(
            libc::getpid(),
            libc::PROC_PIDLISTFDS,
            0,
            open.as_mut_ptr().cast(),
            size_of_val(&open) as c_int,
        );
        let listed = open.iter().take(size.max(0) as usize / size_of::<libc::proc_fdinfo>());
        for entry in listed.filter(|entry| entry.proc_fd >= first) {
            libc::fcntl(entry.proc_fd, libc::F_SETFD, libc::FD_CLOEXEC);
        }
    }
}

/// A pipe's size cannot be set here.
pub fn widen_pipe(_pipe: BorrowedFd) {}

/// Every orphan goes to launchd.
pub fn inherits_orphans() -> bool {
    false
}

pub fn is_gvisor() -> bool {
    false
}

/// Only anchors ask for this, and macOS needs none.
pub fn end_with_parent() {}

pub struct ExitWatch(AsyncFd<OwnedFd>);

impl ExitWatch {
    /// Fails with `ESRCH` for a process that is already exiting, and may yet wait for its terminal to drain.
    pub fn new(pid: Pid) -> io::Result<Self> {
        let queue = Kqueue::new()?;
        let exit =
            KEvent::new(pid.as_raw() as usize, EventFilter::EVFILT_PROC, EvFlags::EV_ADD, FilterFlag::NOTE_EXIT, 0, 0);
        queue.kevent(&[exit], &mut [], None)?;
        Ok(Self(register(queue.as_fd().try_clone_to_owned()?, Interest::READABLE)?))
    }

    pub async fn wait(self) {
        let _ = self.0.readable().await;
    }
}

pub fn pids(_ancestor: Pid) -> impl Iterator<Item = Pid> {
    // SAFETY: `list_pids` passes a buffer with its size.
    list_pids(|buffer, size| unsafe { libc::proc_listallpids(buffer, size) }).into_iter()
}

/// macOS does not say which pid is the latest.
pub fn recent_pids(_first: Pid) -> Option<std::iter::Empty<Pid>> {
    None
}

pub fn children(parent: &Process) -> Vec<Pid> {
    // SAFETY: `list_pids` passes a buffer with its size.
    list_pids(|buffer, size| unsafe { libc::proc_listchildpids(parent.pid.as_raw(), buffer, size) })
}

fn list_pids(list: impl Fn(*mut c_void, c_int) -> c_int) -> Vec<Pid> {
    let mut pids = vec![0; MAX_PROCESSES];
    let count = list(pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as c_int);
    pids[..count.max(0) as usize].iter().copied().filter(|&pid| pid > 0).map(Pid::from_raw).collect()
}

/// `None` for a zombie too: libproc and `getsid` both say that it does not exist.
pub fn process(pid: Pid) -> Option<Process> {
    let Some(info) = pid_info::<libc::proc_bsdinfo>(pid, libc::PROC_PIDTBSDINFO) else { return Process::hidden(pid) };
    let id = |id: u32| Pid::from_raw(id as i32);
    let [ignored_signals, caught_signals] = signal_masks(pid).unwrap_or_default();
    Some(Process {
        pid,
        parent: id(info.pbi_ppid),
        group: id(info.pbi_pgid),
        session: getsid(Some(pid)).ok()?,
        foreground: Some(id(info.e_tpgid)).filter(|group| group.as_raw() > 0),
        started: info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec,
        name: until_nul(&info.pbi_comm.map(|byte| byte as u8)),
        state: match pid_info::<libc::proc_taskinfo>(pid, libc::PROC_PIDTASKINFO) {
            _ if info.pbi_status == libc::SZOMB => State::Dead,
            Some(task) if task.pti_numrunning == 0 => State::Asleep,
            _ => State::Running,
        },
        stopped: info.pbi_status == libc::SSTOP,
        threads: 1,
        reaped_cpu_time: reaped_cpu_time(pid),
        ignored_signals,
        caught_signals,
    })
}

/// Here a process's state already covers all its threads.
pub fn other_thread_runs(_process: &Process) -> bool {
    false
}

pub fn cpu_time(pid: Pid) -> Duration {
    let task = pid_info::<libc::proc_taskinfo>(pid, libc::PROC_PIDTASKINFO);
    task.map_or(Duration::ZERO, |task| from_mach_time(task.pti_total_user + task.pti_total_system))
}

pub fn command_line(pid: Pid) -> Option<String> {
    // The count of arguments, the executable's path, padding, the arguments, and then the environment.
    let area = sysctl(&mut [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.as_raw()], 1 << 20)?;
    let (count, strings) = area.split_first_chunk()?;
    let arguments = strings.split(|&byte| byte == 0).skip(1).skip_while(|padding| padding.is_empty());
    let arguments = arguments.take(u32::from_ne_bytes(*count) as usize).map(String::from_utf8_lossy);
    Some(arguments.collect::<Vec<_>>().join(" "))
}

fn signal_masks(pid: Pid) -> Option<[u64; 2]> {
    let info = sysctl(&mut [libc::CTL_KERN, libc::KERN_PROC, libc::KERN_PROC_PID, pid.as_raw()], KINFO_PROC_SIZE)?;
    let mask = |offset: usize| Some(u32::from_ne_bytes(*info.get(offset..)?.first_chunk()?).into());
    Some([mask(SIGIGNORE_OFFSET)?, mask(SIGIGNORE_OFFSET + 4)?])
}

fn reaped_cpu_time(pid: Pid) -> Duration {
    let mut usage = MaybeUninit::<libc::rusage_info_v1>::zeroed();
    // SAFETY: the flavour matches the type, which is valid when zeroed and so also if the call fails.
    let usage = unsafe {
        libc::proc_pid_rusage(pid.as_raw(), libc::RUSAGE_INFO_V1, usage.as_mut_ptr().cast());
        usage.assume_init()
    };
    from_mach_time(usage.ri_child_user_time + usage.ri_child_system_time)
}

/// Mach time is in nanoseconds on Intel, but not on Apple silicon.
fn from_mach_time(time: u64) -> Duration {
    static TIMEBASE: LazyLock<mach2::mach_time::mach_timebase_info> = LazyLock::new(|| {
        let mut timebase = mach2::mach_time::mach_timebase_info { numer: 1, denom: 1 };
        // SAFETY: the pointer is to a live value of the right type.
        unsafe { mach2::mach_time::mach_timebase_info(&mut timebase) };
        timebase
    });
    Duration::from_nanos(time) * TIMEBASE.numer / TIMEBASE.denom
}

/// `T` must be the plain C struct that `flavor` fills.
fn pid_info<T>(pid: Pid, flavor: c_int) -> Option<T> {
    let mut info = MaybeUninit::<T>::uninit();
    let size = size_of::<T>() as c_int;
    // SAFETY: the buffer's size is given, and it is read only if the kernel filled all of it.
    unsafe {
        (libc::proc_pidinfo(pid.as_raw(), flavor, 0, info.as_mut_ptr().cast(), size) == size)
            .then(|| info.assume_init())
    }
}

fn sysctl(name: &mut [c_int], mut size: usize) -> Option<Vec<u8>> {
    let mut value = vec![0u8; size];
    // SAFETY: both buffers are passed with their sizes.
    let result = unsafe {
        libc::sysctl(name.as_mut_ptr(), name.len() as u32, value.as_mut_ptr().cast(), &mut size, ptr::null_mut(), 0)
    };
    value.truncate(size);
    (result == 0).then_some(value)
}

fn until_nul(bytes: &[u8]) -> String {
    String::from_utf8_lossy(CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes)).into_owned()
}
