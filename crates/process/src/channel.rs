//! Our end of a pty or a pipe: never blocks, and can be awaited.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use tokio::io::unix::AsyncFd;
use tokio::io::{Interest, unix::AsyncFdReadyGuard};

pub struct Channel {
    fd: AsyncFd<OwnedFd>,
    /// How often to look, if the system may not say that there is something to read.
    poll: Option<Duration>,
}

/// There may be something to read.
pub struct Readable<'a>(Option<AsyncFdReadyGuard<'a, OwnedFd>>);

impl Readable<'_> {
    /// Call this once `try_read` has given `None`.
    pub fn clear(self) {
        self.0.into_iter().for_each(|mut guard| guard.clear_ready());
    }
}

impl Channel {
    /// Takes over `fd`. Must be called inside the runtime.
    pub fn new(fd: OwnedFd, interest: Interest) -> io::Result<Self> {
        fcntl(&fd, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        Ok(Self { fd: register(fd, interest)?, poll: None })
    }

    pub(crate) fn polled(self, poll: Option<Duration>) -> Self {
        Self { poll, ..self }
    }

    /// A pipe that we read, and the end for the program to write to.
    pub fn from_program() -> io::Result<(Self, OwnedFd)> {
        let (ours, theirs) = io::pipe()?;
        Ok((Self::new(ours.into(), Interest::READABLE)?, theirs.into()))
    }

    /// A pipe that we write, and the end for the program to read from.
    pub fn to_program() -> io::Result<(Self, OwnedFd)> {
        let (theirs, ours) = io::pipe()?;
        Ok((Self::new(ours.into(), Interest::WRITABLE)?, theirs.into()))
    }

    /// `None` if nothing has arrived, and `Some(0)` if no one holds the other end.
    pub fn try_read(&self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        match nix::unistd::read(self, buffer) {
            Ok(count) => Ok(Some(count)),
            Err(Errno::EAGAIN) => Ok(None),
            // This is how Linux says that a pty has no slave.
            Err(Errno::EIO) => Ok(Some(0)),
            Err(errno) => Err(errno.into()),
        }
    }

    pub async fn readable(&self) -> io::Result<Readable<'_>> {
        let guard = match self.poll {
            None => Some(self.fd.readable().await?),
            Some(poll) => tokio::time::timeout(poll, self.fd.readable()).await.ok().transpose()?,
        };
        Ok(Readable(guard))
    }

    /// Writes as much as fits, waiting until some does.
    pub async fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        let attempt = || nix::unistd::write(self, bytes).map_err(io::Error::from);
        match attempt() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            result => return result,
        }
        loop {
            let mut guard = self.fd.writable().await?;
            // A hang-up stays "ready" for ever, so retrying would spin.
            let hung_up = guard.ready().is_write_closed();
            match guard.try_io(|_| attempt()) {
                Ok(result) => return result,
                Err(_) if hung_up => return Err(io::ErrorKind::BrokenPipe.into()),
                Err(_) => {}
            }
        }
    }

    /// Whether bytes that we wrote to this pipe are still in it.
    pub fn has_unread(&self) -> bool {
        crate::os::bytes_in_pipe(self.as_fd()) > 0
    }
}

pub(crate) fn register(fd: OwnedFd, interest: Interest) -> io::Result<AsyncFd<OwnedFd>> {
    // SAFETY: the registration owns the descriptor, so it stays open and the same for as long.
    Ok(unsafe { AsyncFd::register_with_interest(fd, interest) }?)
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.fd.get_ref().as_fd()
    }
}
