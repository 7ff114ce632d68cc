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
