//! The private folder through which a shell is driven.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{FileExt, PermissionsExt};

use glasstty_process::Fifo;
use glasstty_process::watchdog::Charge;
use glasstty_process::{Channel, errno_of};
use tempfile::TempDir;

use crate::shell::run::Ending;
use crate::shell::{broken, shell_error};

pub(in crate::shell) struct Folder {
    /// The command. The drivers know these files and pipes by their fields' names.
    pub script: Slate,
    /// What a dialect parses before it runs `script`.
    pub check: Slate,
    pub(super) stdin: Fifo,
    pub(super) outputs: [Fifo; 2],
    requests: Option<(File, OwnedFd)>,
    status: (Channel, OwnedFd),
    directory: TempDir,
    _charge: Charge,
}

/// A file that is written again for each command. It stays open, for closing one that was emptied flushes it on ext4.
pub(in crate::shell) struct Slate(File);

impl Slate {
    pub fn set(&self, text: &str) -> io::Result<()> {
        self.0.write_all_at(text.as_bytes(), 0)?;
        self.0.set_len(text.len() as u64)
    }
}

impl Folder {
    pub fn create() -> io::Result<Self> {
        let private = PermissionsExt::from_mode(0o700);
        let directory = tempfile::Builder::new().prefix("glasstty-").permissions(private).tempdir()?;
        let charge = Charge::directory(directory.path());
        let slate = |name| File::create(directory.path().join(name)).map(Slate);
        let fifo = |name| Fifo::create(directory.path().join(name));
        let (requests, keeper) = fifo("requests")?.writer()?;
        Ok(Self {
            script: slate("script")?,
            check: slate("check")?,
            stdin: fifo("stdin")?,
            outputs: [fifo("stdout")?, fifo("stderr")?],
            requests: Some((requests.as_fd().try_clone_to_owned()?.into(), keeper)),
            status: fifo("status")?.reader()?,
            directory,
            _charge: charge,
        })
    }

    pub fn path(&self) -> String {
        self.directory.path().to_string_lossy().into_owned()
    }

    /// Writes a file, and gives its path.
    pub fn add(&self, name: &str, text: &str) -> io::Result<String> {
        let path = format!("{}/{name}", self.path());
        std::fs::write(&path, text).map(|()| path)
    }

    /// A request is short and the pipe is empty, so this never waits.
    pub fn request(&self, text: &str) {
        if let Some((pipe, _)) = &self.requests {
            // We hold a reading end ourselves, so it cannot fail either.
            let _ = io::Write::write_all(&mut &*pipe, text.as_bytes());
        }
    }

    pub fn end_requests(&mut self) {
        self.requests = None;
    }

    /// A status is a number and a newline, in one write. A later one replaces an earlier one.
    pub fn try_status(&self) -> Option<i32> {
        let mut line = [0; 32];
        let length = self.status.0.try_read(&mut line).ok()??;
        str::from_utf8(&line[..length]).ok()?.lines().last()?.parse().ok()
    }

    pub async fn status(&self) -> i32 {
        while let Ok(ready) = self.status.0.readable().await {
            ready.clear();
            if let Some(status) = self.try_status() {
                return status;
            }
        }
        std::future::pending().await
    }

    /// The end of a command that could not be put in place.
    pub(super) fn failure(&self, cause: io::Error) -> Ending {
        if cause.kind() == io::ErrorKind::NotFound {
            let cause = format!("lost its temporary files in {}", self.path());
            return Ending { broken: Some(cause.clone()), ..Ending::refused(broken(&cause)) };
        }
        Ending::refused(shell_error(&format!("{:?}", errno_of(&cause)), format!("cannot pass on the command: {cause}")))
    }
}
