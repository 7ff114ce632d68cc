//! What differs between shells.

use std::io;
use std::time::Duration;

use glasstty_process::Frozen;

use super::folder::Folder;
use super::link::Link;
use super::substitutions::Evidence;
use crate::shell::capabilities::Capabilities;
use crate::shell::command::Command;

#[derive(Clone, Copy)]
pub(in crate::shell) struct Request<'a> {
    pub command: &'a Command,
    pub stdin: Stdin,
    /// The status of the command before.
    pub last_status: i32,
}

#[derive(Clone, Copy)]
pub(in crate::shell) enum Stdin {
    Closed,
    NamedPipe,
    /// The driver copies the named pipe into an unnamed one. On macOS, a program that polls sees only the end of that.
    Relayed,
}

/// Which of a command's processes an interrupted shell may see end before it has answered.
pub(in crate::shell) enum MayEnd {
    Nothing,
    /// All but those whose output the shell itself reads.
    AllButFeeders,
    All,
}

pub(in crate::shell) trait Dialect: Send + Sync {
    /// Its `backend` is also the program's name.
    fn capabilities(&self) -> Capabilities;

    /// Puts the driver in place, and gives the program's arguments and the first request. It sends a status when ready.
    fn launch(&mut self, folder: &Folder, env: &mut Vec<(String, String)>) -> io::Result<(Vec<String>, String)>;

    /// Takes that first status.
    fn note_ready(&mut self, _link: &Link, _status: i32) {}

    /// Puts a command in place, and gives the request that runs it.
    fn request(&mut self, folder: &Folder, request: Request) -> io::Result<String>;

    /// Whether the shell reads the last byte of a request only after it has answered.
    fn answers_before_reading_on(&self) -> bool {
        false
    }

    /// Asks the frozen shell to leave its command, perhaps again. Refuses if it might run a further statement first.
    fn interrupt(&self, link: &Link, frozen: &Frozen) -> bool;

    /// How long it may take to leave.
    fn patience(&self) -> Duration;

    /// `waited` is how long the shell has had to answer so far.
    fn may_end(&self, waited: Duration) -> MayEnd;

    /// `None` if the shell has no process substitutions.
    fn evidence_of_substitutions(&self) -> Option<Evidence<'_>> {
        None
    }

    /// For a shell that has them: the request that lists its background jobs in the folder's notes.
    fn request_jobs(&self) -> String {
        String::new()
    }
}
