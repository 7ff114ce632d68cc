//! Gives a program its streams, and starts it.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;

use super::spawn::Streams;
use super::{Job, Reader, Terminal, Writer};
use crate::{Command, OnPipes, OnTerminal, SpawnError};

pub fn start_on_terminal(command: &Command, cols: u16, rows: u16, echo: bool) -> Result<OnTerminal, SpawnError> {
    let (terminal, output, slave) = Terminal::open(cols, rows, echo)?;
    let job = Job::start(command, Streams::Terminal(slave.as_fd()))?;
    Ok(OnTerminal { job, terminal, output })
}

pub fn start_on_pipes(command: &Command, separate_stderr: bool) -> Result<OnPipes, SpawnError> {
    let (their_stdin, our_stdin) = io::pipe()?;
    let stdin = Writer::new(our_stdin.into())?;
    let (stdout, their_stdout) = pipe_from_program()?;
    let (stderr, their_stderr) = separate_stderr.then(pipe_from_program).transpose()?.unzip();
    let their_stderr = their_stderr.as_ref().unwrap_or(&their_stdout);
    let job = Job::start(command, Streams::Each([their_stdin.as_fd(), their_stdout.as_fd(), their_stderr.as_fd()]))?;
    Ok(OnPipes { job, stdin, stdout, stderr })
}

pub fn start_without_streams(command: &Command) -> Result<Arc<Job>, SpawnError> {
    let null = File::options().read(true).write(true).open("/dev/null")?;
    Job::start(command, Streams::Null(null.as_fd()))
}

fn pipe_from_program() -> io::Result<(Reader, OwnedFd)> {
    let (ours, theirs) = io::pipe()?;
    Ok((Reader::new(ours.into())?, theirs.into()))
}
