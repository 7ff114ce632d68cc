//! A named pipe: the only kind that a shell can open after it has started.

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use nix::fcntl::{OFlag, open};
use nix::sys::stat::Mode;
use nix::unistd::mkfifo;
use tokio::io::Interest;

use crate::{Channel, os};

pub struct Fifo(PathBuf);

impl Fifo {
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
    pub fn reader(&self) -> io::Result<(Channel, OwnedFd)> {
        Ok((
            Channel::new(self.open(OFlag::O_RDONLY)?, Interest::READABLE)?.polled(os::FIFO_POLL),
            self.open(OFlag::O_WRONLY)?,
        ))
    }

    /// The end that we write, and a reading end that keeps what was written until the shell opens its own.
    pub fn writer(&self) -> io::Result<(Channel, OwnedFd)> {
        let keeper = self.open(OFlag::O_RDONLY)?;
        Ok((Channel::new(self.open(OFlag::O_WRONLY)?, Interest::WRITABLE)?, keeper))
    }

    /// Opening for reading blocks until there is a writer. This lets such a reader through to what is left.
    pub fn admit_readers(&self) {
        drop(self.open(OFlag::O_WRONLY));
    }

    fn open(&self, access: OFlag) -> io::Result<OwnedFd> {
        Ok(open(&self.0, access | OFlag::O_NONBLOCK | OFlag::O_CLOEXEC, Mode::empty())?)
    }
}
