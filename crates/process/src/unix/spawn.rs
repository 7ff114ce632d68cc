//! Starts a program as the leader of a new session.
//!
//! `posix_spawn` cannot do this everywhere: glibc 2.28 has no action to change directory, and on macOS
//! opening the slave does not make it the controlling terminal.

use std::ffi::{CStr, CString};
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};
use nix::libc::{self, c_char};
use nix::sys::signal::{SigSet, SigmaskHow};
use nix::sys::wait::waitpid;
use nix::unistd::{AccessFlags, Pid, access};

use super::errno::{cannot_start, describe};
use super::os;
use crate::{Command, SpawnError};

/// What becomes the program's stdin, stdout and stderr. It gets no other descriptors.
#[derive(Clone, Copy)]
pub enum Streams<'a> {
    /// A pty's slave, which also becomes its controlling terminal.
    Terminal(BorrowedFd<'a>),
    Each([BorrowedFd<'a>; 3]),
}

/// The step at which the child gave up.
#[repr(i32)]
enum Step {
    Prepare,
    Directory,
    Execute,
}

impl Command<'_> {
    /// Returns once the program has replaced the child, so every failure to start is reported here.
    pub(super) fn spawn(&self, streams: Streams) -> Result<Pid, SpawnError> {
        let (descriptors, terminal) = match streams {
            Streams::Terminal(slave) => ([slave; 3], true),
            Streams::Each(each) => (each, false),
        };
        let path = self.locate()?;
        let program = c_string(path.as_os_str().as_bytes())?;
        let cwd = self.cwd.map(|cwd| c_string(cwd.as_os_str().as_bytes())).transpose()?;
        let args = std::iter::once(self.program).chain(self.args.iter().map(String::as_str));
        let args = args.map(c_string).collect::<Result<Vec<_>, _>>()?;
        let env = self.env.iter().map(|(name, value)| c_string(format!("{name}={value}")));
        let env = env.collect::<Result<Vec<_>, _>>()?;

        // Whatever the child needs is moved above its targets, so that no `dup2` overwrites a later source.
        let above = |fd: BorrowedFd| -> io::Result<OwnedFd> {
            let copy = fcntl(fd, FcntlArg::F_DUPFD_CLOEXEC(descriptors.len() as RawFd))?;
            // SAFETY: `fcntl` has just made this descriptor, and nothing else owns it.
            Ok(unsafe { OwnedFd::from_raw_fd(copy) })
        };
        let sources = descriptors.iter().copied().map(above).collect::<Result<Vec<_>, _>>()?;
        let (mut failures, writer) = io::pipe()?;
        let report = above(writer.as_fd())?;
        drop(writer);

        let (argv, envp) = (pointers(&args), pointers(&env));
        let child = || {
            // SAFETY: this runs in the new child, and the arrays end in null and outlive it.
            unsafe {
                let step = become_program(&program, &argv, &envp, cwd.as_deref(), &sources, terminal);
                let failure = [step as i32, Errno::last_raw()];
                libc::write(report.as_raw_fd(), failure.as_ptr().cast(), size_of_val(&failure));
                libc::_exit(127)
            }
        };
        // None of the host's handlers may run in the child.
        let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK).map_err(cannot_start)?;
        // SAFETY: `child` makes only async-signal-safe calls and writes only to its own stack.
        let started = unsafe { os::start_child(&child) };
        mask.thread_set_mask().map_err(cannot_start)?;
        let pid = started.map_err(cannot_start)?;
        drop(report);

        let mut failure = [[0; 4]; 2];
        if failures.read_exact(failure.as_flattened_mut()).is_err() {
            return Ok(pid);
        }
        while waitpid(pid, None) == Err(Errno::EINTR) {}
        let [step, errno] = failure.map(i32::from_ne_bytes);
        let errno = Errno::from_raw(errno);
        Err(match self.cwd {
            Some(cwd) if step == Step::Directory as i32 => {
                SpawnError::Directory { path: cwd.into(), cause: describe(errno) }
            }
            _ if step != Step::Execute as i32 => cannot_start(errno),
            _ if errno == Errno::ENOENT && self.in_cwd(&path).exists() => SpawnError::Interpreter(path),
            _ => SpawnError::Program { path, cause: describe(errno) },
        })
    }

    /// Like `execvp`: the first executable file wins, and failing that, the first file explains why not.
    fn locate(&self) -> Result<PathBuf, SpawnError> {
        if self.program.contains('/') {
            return Ok(self.program.into());
        }
        let files = || {
            let candidates = std::env::split_paths(self.search_path).map(|folder| folder.join(self.program));
            candidates.filter(|path| self.in_cwd(path).is_file())
        };
        let executable = files().find(|path| access(&self.in_cwd(path), AccessFlags::X_OK).is_ok());
        executable.or_else(|| files().next()).ok_or(SpawnError::NotOnPath)
    }

    fn in_cwd(&self, path: &Path) -> PathBuf {
        self.cwd.unwrap_or(Path::new("")).join(path)
    }
}

fn c_string(bytes: impl Into<Vec<u8>>) -> Result<CString, SpawnError> {
    CString::new(bytes).map_err(|_| cannot_start(Errno::EINVAL))
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect()
}

/// Returns only on failure, with the cause in `errno`.
///
/// # Safety
/// Call only in a new child. It may share the host's memory, so nothing here may allocate or lock.
unsafe fn become_program(
    program: &CStr,
    argv: &[*const c_char],
    envp: &[*const c_char],
    cwd: Option<&CStr>,
    sources: &[OwnedFd],
    terminal: bool,
) -> Step {
    // SAFETY: each call is async-signal-safe, and its pointers come from live references.
    unsafe {
        if libc::setsid() < 0 {
            return Step::Prepare;
        }
        for (target, source) in (0..).zip(sources) {
            if libc::dup2(source.as_raw_fd(), target) < 0 {
                return Step::Prepare;
            }
        }
        if terminal && libc::ioctl(0, libc::TIOCSCTTY as _, 0) < 0 {
            return Step::Prepare;
        }
        os::close_on_exec_from(sources.len() as RawFd);
        if cwd.is_some_and(|cwd| libc::chdir(cwd.as_ptr()) < 0) {
            return Step::Directory;
        }
        // An ignored signal stays ignored across exec, and Node ignores SIGPIPE.
        for signal in 1..=os::LAST_SIGNAL {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::sigprocmask(libc::SIG_SETMASK, SigSet::empty().as_ref(), ptr::null_mut());
        libc::execve(program.as_ptr(), argv.as_ptr(), envp.as_ptr());
    }
    Step::Execute
}
