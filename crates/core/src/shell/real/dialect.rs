//! What differs between shells.

use std::io;
use std::time::Duration;

use glasstty_process::{Frozen, Job};

use super::folder::Folder;
use crate::shell::capabilities::Capabilities;
use crate::shell::command::Command;

pub(in crate::shell) trait Dialect: Send + Sync {
    /// Its `backend` is also the program's name.
    fn capabilities(&self) -> Capabilities;

    /// Puts the driver in place, and gives the program's arguments and the first request. It sends a status when ready.
    fn launch(&self, folder: &Folder, env: &mut Vec<(String, String)>) -> io::Result<(Vec<String>, String)>;

    /// Puts a command in place, and gives the request that runs it.
    fn request(&mut self, folder: &Folder, command: &Command, has_input: bool) -> io::Result<&'static str>;

    /// Asks the frozen shell to leave its command, perhaps again. Refuses if it might run a further statement first.
    fn interrupt(&self, folder: &Folder, job: &Job, frozen: &Frozen) -> bool;

    /// How long it may take to leave.
    fn patience(&self) -> Duration;

    /// Whether the interrupted shell must answer before it may see the command's processes end.
    fn must_answer_first(&self, frozen: &Frozen) -> bool;

    /// Shows the shell as it is after it has left an interrupted command.
    fn note_rest(&self, _frozen: &Frozen) {}
}

/// Whether a script has a word, in any case. A mention in a string or a comment counts too, to be safe.
pub(super) fn mentions(script: &str, word: &str) -> bool {
    script.split(|it: char| !it.is_ascii_alphanumeric()).any(|it| it.eq_ignore_ascii_case(word))
}
