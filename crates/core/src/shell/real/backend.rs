//! Runs commands on a real shell.

use std::collections::HashSet;
use std::future::pending;
use std::path::Path;
use std::time::{Duration, Instant};

use glasstty_process::{Command, NamedPipe, ShellCommand, SpawnError};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::dialect::{Dialect, Request, Stdin};
use super::folder::Folder;
use super::link::Link;
use super::stop::{stop_command, stop_leftovers};
use super::streams::Streams;
use super::substitutions::{Wait, pids_of_jobs};
use crate::env::Resolved;
use crate::error::{Error, Kind, Result, reject_nul};
use crate::runtime::Latch;
use crate::session::DEFAULT_GRACE;
use crate::shell::capabilities::Capabilities;
use crate::shell::run::{Ending, Run};

/// Between two looks at what a command has left running.
const LOOK_PAUSES: std::ops::Range<Duration> = Duration::from_millis(1)..Duration::from_millis(50);

pub(in crate::shell) struct Real {
    dialect: Box<dyn Dialect>,
    link: Link,
    /// How a command that has input gets it.
    stdin: Stdin,
    last_command: Option<ShellCommand>,
    last_status: i32,
    /// They empty the pipes of finished commands, which keeps background jobs alive.
    drains: JoinSet<()>,
}

impl Real {
    pub async fn start(
        mut dialect: Box<dyn Dialect>,
        cwd: Option<&str>,
        env: &Resolved,
        limit: Duration,
        abort: &Latch,
    ) -> Result<Self> {
        reject_nul("cwd", cwd.unwrap_or_default())?;
        let program = dialect.capabilities().backend;
        let mut spawn = || {
            let folder = Folder::create(program)?;
            let mut variables = env.variables.clone();
            let (args, first) = dialect.launch(&folder, &mut variables).map_err(SpawnError::Files)?;
            let command = Command {
                program,
                args: &args,
                env: &variables,
                search_path: &env.search_path,
                cwd: cwd.map(Path::new),
            };
            Ok((Link { job: command.start_without_streams()?, folder }, first))
        };
        let (link, first) = spawn().map_err(|cause: SpawnError| Error::spawn(program, &cause))?;
        let ready = tokio::select! {
            ending = link.exchange(&first) => match ending.broken {
                Some(cause) => Err(Error::new(Kind::Spawn, format!("cannot start {program}: it {cause}"))),
                None => Ok(ending.status.unwrap_or_default()),
            },
            () = sleep(limit) => {
                let message = format!("timed out after {} ms waiting for {program} to start", limit.as_millis());
                Err(Error::new(Kind::Timeout, message))
            }
            () = abort.wait() => Err(Error::new(Kind::Abort, "aborted")),
        };
        if ready.is_err() {
            link.job.end(DEFAULT_GRACE).await;
        }
        dialect.note_ready(&link, ready?);
        let stdin = if needs_relay(env) { Stdin::Relayed } else { Stdin::NamedPipe };
        Ok(Self { dialect, link, stdin, last_command: None, last_status: 0, drains: JoinSet::new() })
    }

    pub fn capabilities(&self) -> Capabilities {
        self.dialect.capabilities()
    }

    pub fn pid(&self) -> u32 {
        self.link.job.pid()
    }

    /// Resolves when the shell has gone, with why.
    pub async fn lost(&self) -> String {
        self.link.job.exited().await.to_string()
    }

    pub async fn execute(&mut self, run: &Run) -> Ending {
        let folder = &self.link.folder;
        let stdin = if run.has_input() { self.stdin } else { Stdin::Closed };
        let request = Request { command: &run.command, stdin, last_status: self.last_status };
        let prepared = Streams::open(folder, run.has_input())
            .and_then(|streams| Ok((streams, self.dialect.request(folder, request)?)));
        let (mut streams, request) = match prepared {
            Ok(prepared) => prepared,
            Err(cause) => return folder.failure(cause),
        };
        let command = ShellCommand::from_now(&self.link.job, self.last_command);
        self.last_command = Some(command);
        let mut ending = tokio::select! {
            biased;
            ending = self.perform(&request, command, run) => ending,
            never = streams.pump(folder, run) => never,
        };

        streams.let_go(run);
        if streams.are_held() && ending.error.is_none() {
            let ended = Latch::default();
            let read_on = async {
                streams.read_to_end(run).await;
                ended.set();
                pending().await
            };
            let mishap = tokio::select! {
                mishap = self.await_substitutions(command, run, ending.broken.is_none(), &ended) => mishap,
                never = read_on => never,
            };
            if let Some(mishap) = mishap {
                ending = Ending { broken: ending.broken.or(mishap.broken), ..mishap };
            }
        }

        self.last_status = ending.status.unwrap_or_default();
        while self.drains.try_join_next().is_some() {}
        let (held, renewed) = streams.finish(folder, run, &mut self.drains);
        let unusable = renewed.err().map(|cause| format!("lost its temporary files ({cause})"));
        Ending { held, broken: ending.broken.or(unusable), ..ending }
    }

    /// Sends a request, and waits for its answer or for a stop.
    async fn perform(&self, request: &str, command: ShellCommand, run: &Run) -> Ending {
        tokio::select! {
            biased;
            ending = self.link.exchange(request) => ending,
            stop = run.stopped() => stop_command(&self.link, &*self.dialect, command, stop).await,
            ending = self.link.fell_silent(), if self.dialect.answers_before_reading_on() => ending,
        }
    }

    /// Waits for the process substitutions that still write the command's output, or until that has `ended`.
    /// Gives an ending only if the command was stopped or the shell broke meanwhile.
    async fn await_substitutions(
        &self,
        command: ShellCommand,
        run: &Run,
        shell_lives: bool,
        ended: &Latch,
    ) -> Option<Ending> {
        let evidence = self.dialect.evidence_of_substitutions()?;
        let began = Instant::now();
        // The shell's background jobs, once it has been asked.
        let mut jobs = (!shell_lives).then(HashSet::new);
        // One that is seen at rest stays one, though it may close its stdin or become another program. Until it
        // rests, it may be a job that has yet to become its own program.
        let mut substitutions = HashSet::new();
        loop {
            let waited = began.elapsed();
            let mut awaited = command.leftovers(&self.link.job);
            awaited.retain(|it| substitutions.contains(&it.pid) || evidence.wait_for(it).limit() > waited);
            if jobs.is_none() && awaited.iter().any(|it| it.is_child_of_shell) {
                let ending = self.perform(&self.dialect.request_jobs(), command, run).await;
                if ending.error.is_some() || ending.broken.is_some() {
                    return Some(ending);
                }
                jobs = Some(pids_of_jobs(&self.link.folder.notes()));
            }
            if let Some(jobs) = &jobs {
                awaited.retain(|it| !jobs.contains(&it.pid));
            }
            if awaited.is_empty() {
                return None;
            }
            let certain = awaited.iter().filter(|it| !it.is_working && evidence.wait_for(it) == Wait::UntilItEnds);
            substitutions.extend(certain.map(|it| it.pid));
            tokio::select! {
                biased;
                () = ended.wait() => return None,
                stop = run.stopped() => return Some(stop_leftovers(&self.link, command, stop).await),
                () = sleep((waited / 8).clamp(LOOK_PAUSES.start, LOOK_PAUSES.end)) => {}
            }
        }
    }

    pub async fn close(mut self) {
        self.link.close().await;
        self.drains.shutdown().await;
    }
}

/// A shell that is told that it runs on macOS is treated as one that does.
fn needs_relay(env: &Resolved) -> bool {
    !NamedPipe::CAN_BE_POLLED
        || env.variables.iter().any(|(name, value)| name == "OSTYPE" && value.starts_with("darwin"))
}
