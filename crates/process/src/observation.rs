//! What can be seen of a job and its terminal.

use std::time::Duration;

/// One process of a job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub pid: u32,
    pub command: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    Asleep,
    /// The system hides some thread's state, so only time without CPU use can tell.
    Hidden,
    Running,
}

/// Whether something waits for the terminal's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Polling {
    No,
    /// The system will not say.
    Hidden,
    /// With this timeout, which is `Duration::MAX` if there is none.
    For(Duration),
}

/// What a byte does to the line that the terminal collects in line mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEdit {
    Append,
    Erase,
    Discard,
    Submit,
}

/// A process that a shell's command has left running, and whose parent is the shell or has gone.
#[derive(Clone, Debug, Default)]
pub struct Leftover {
    pub pid: u32,
    /// The system may have cut it short.
    pub name: String,
    pub command: String,
    pub is_child_of_shell: bool,
    /// It is so new that it may not have put its streams in place.
    pub is_starting: bool,
    /// It or one of its descendants can run.
    pub is_working: bool,
    /// It ignores the keys that interrupt and quit, though the shell does not.
    pub ignores_interrupts: bool,
    pub input: LeftoverInput,
    /// Its stdout is an unnamed pipe.
    pub writes_to_pipe: bool,
}

/// The pipes here are unnamed ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LeftoverInput {
    OpenPipe,
    /// No one can write to it any more. Some of what was written may be unread.
    EndedPipe,
    /// It has closed its stdin, or the system hides that.
    Unknown,
    #[default]
    Other,
}
