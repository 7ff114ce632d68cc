//! A named pipe: the only kind that a shell can open after it has started.

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use nix::fcntl::{OFlag, open};
use nix::sys::stat::Mode;
use nix::unistd::mkfifo;

use super::{Reader, Writer, os};

pub struct NamedPipe(PathBuf);

/// The far end of a named pipe, which we hold in the shell's place until this is dropped.
pub struct KeepOpen {
    _end: OwnedFd,
}

impl NamedPipe {
    pub fn create(path: PathBuf) -> io::Result<Self> {
        mkfifo(&path, Mode::S_IRUSR | Mode::S_IWUSR)?;
        Ok(Self(path))
    }

    /// Gives the name to a new pipe. Whoever has the old one open keeps it.
    pub fn renew(&self) -> io::Result<()> {
        std::fs::remove_file(&self.0)?;
        Self::create(self.0.clone()).map(drop)
    }

    /// The end that we read, and a writing end that keeps it from ending while the shell has none open.
    pub fn reader(&self) -> io::Result<(Reader, KeepOpen)> {
        let reader = Reader::new(self.open(OFlag::O_RDONLY)?, os::FIFO_POLL)?;
        Ok((reader, KeepOpen { _end: self.open(OFlag::O_WRONLY)? }))
    }

    /// The end that we write, and a reading end that keeps what was written until the shell opens its own.
    pub fn writer(&self) -> io::Result<(Writer, KeepOpen)> {
        let far_end = KeepOpen { _end: self.open(OFlag::O_RDONLY)? };
        Ok((Writer::new(self.open(OFlag::O_WRONLY)?)?, far_end))
    }

    /// Opening for reading blocks until there is a writer. This lets such a reader through to what is left.
    pub fn admit_readers(&self) {
        drop(self.open(OFlag::O_WRONLY));
    }

    fn open(&self, access: OFlag) -> io::Result<OwnedFd> {
        Ok(open(&self.0, access | OFlag::O_NONBLOCK | OFlag::O_CLOEXEC, Mode::empty())?)
    }
}
