//! A program to start, and what starting it gives.

use std::path::Path;
use std::sync::Arc;

use crate::{Job, Reader, SpawnError, Terminal, Writer, system};

/// Each way to start it returns once the program itself is running, so every failure to start is reported there.
pub struct Command<'a> {
    pub program: &'a str,
    pub args: &'a [String],
    /// The whole environment. Nothing is inherited.
    pub env: &'a [(String, String)],
    /// Where to look for a `program` that is only a name.
    pub search_path: &'a str,
    pub cwd: Option<&'a Path>,
}

pub struct OnTerminal {
    pub job: Arc<Job>,
    pub terminal: Terminal,
    pub output: Reader,
}

pub struct OnPipes {
    pub job: Arc<Job>,
    pub stdin: Writer,
    pub stdout: Reader,
    /// `None` if it goes into `stdout`.
    pub stderr: Option<Reader>,
}

impl Command<'_> {
    /// Starts the program on a new terminal of its own.
    pub fn start_on_terminal(&self, cols: u16, rows: u16, echo: bool) -> Result<OnTerminal, SpawnError> {
        system::start_on_terminal(self, cols, rows, echo)
    }

    /// Starts the program with no terminal.
    pub fn start_on_pipes(&self, separate_stderr: bool) -> Result<OnPipes, SpawnError> {
        system::start_on_pipes(self, separate_stderr)
    }

    /// Starts the program with no input, and discards its output.
    pub fn start_without_streams(&self) -> Result<Arc<Job>, SpawnError> {
        system::start_without_streams(self)
    }
}
