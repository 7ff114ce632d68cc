//! Runs commands on a real shell, and stops them.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use glasstty_process::{Command, Exit, Frozen, Job, ShellCommand, Signal, SpawnError};
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::dialect::Dialect;
use super::folder::Folder;
use super::streams::Streams;
use crate::env::Resolved;
use crate::error::{Error, Kind, Result, reject_nul};
use crate::runtime::Latch;
use crate::session::DEFAULT_GRACE;
use crate::shell::capabilities::Capabilities;
use crate::shell::errors::broken;
use crate::shell::run::{Ending, Run, Stop};

/// The status with which a shell says that it will run nothing more, but still waits for the command's processes.
const LEAVING: i32 = -1;
const ROUND: Duration = Duration::from_millis(25);

pub(in crate::shell) struct Real {
    dialect: Box<dyn Dialect>,
    job: Arc<Job>,
    folder: Folder,
    /// They empty the pipes of finished commands, which keeps background jobs alive.
    drains: JoinSet<()>,
}

impl Real {
    pub async fn start(
        dialect: Box<dyn Dialect>,
        cwd: Option<&str>,
        env: &Resolved,
        limit: Duration,
        abort: &Latch,
    ) -> Result<Self> {
        reject_nul("cwd", cwd.unwrap_or_default())?;
        let program = dialect.capabilities().backend;
        let spawn = || {
            let folder = Folder::create()?;
            let mut variables = env.variables.clone();
            let (args, first) = dialect.launch(&folder, &mut variables).map_err(SpawnError::Files)?;
            let command = Command {
                program,
                args: &args,
                env: &variables,
                search_path: &env.search_path,
                cwd: cwd.map(Path::new),
            };
            Ok((folder, command.start_without_streams()?, first))
        };
        let (folder, job, first) = spawn().map_err(|cause: SpawnError| Error::spawn(program, &cause))?;
        let real = Self { dialect, job, folder, drains: JoinSet::new() };
        let failure = tokio::select! {
            ending = real.exchange(&first) => {
                ending.broken.map(|cause| Error::new(Kind::Spawn, format!("cannot start {program}: it {cause}")))
            }
            () = tokio::time::sleep(limit) => {
                Some(Error::new(Kind::Timeout, format!("timed out after {} ms waiting for {program} to start", limit.as_millis())))
            }
            () = abort.wait() => Some(Error::new(Kind::Abort, "aborted")),
        };
        let Some(failure) = failure else { return Ok(real) };
        real.job.end(DEFAULT_GRACE).await;
        Err(failure)
    }

    pub fn capabilities(&self) -> Capabilities {
        self.dialect.capabilities()
    }

    pub fn pid(&self) -> u32 {
        self.job.pid()
    }

    /// Resolves when the shell has gone, with why.
    pub async fn lost(&self) -> String {
        self.job.exited().await.to_string()
    }

    pub async fn execute(&mut self, run: &Run) -> Ending {
        let prepared = Streams::open(&self.folder, run.has_input())
            .and_then(|streams| Ok((streams, self.dialect.request(&self.folder, &run.command, run.has_input())?)));
        let (mut streams, request) = match prepared {
            Ok(prepared) => prepared,
            Err(cause) => return self.folder.failure(cause),
        };
        let command = ShellCommand::from_now(&self.job);
        let work = async {
            tokio::select! {
                biased;
                ending = self.exchange(request) => ending,
                stop = run.stopped() => self.stop(command, stop).await,
            }
        };
        let ending = tokio::select! {
            biased;
            ending = work => ending,
            never = streams.pump(&self.folder, run) => never,
        };
        while self.drains.try_join_next().is_some() {}
        let (held, renewed) = streams.finish(&self.folder, run, &mut self.drains);
        let unusable = renewed.err().map(|cause| format!("lost its temporary files ({cause})"));
        Ending { held, broken: ending.broken.or(unusable), ..ending }
    }

    async fn exchange(&self, request: &str) -> Ending {
        self.folder.request(request);
        self.answer().await
    }

    async fn answer(&self) -> Ending {
        tokio::select! {
            biased;
            status = self.folder.status() => Ending::status(status),
            exit = self.job.exited() => Ending { broken: Some(exit.to_string()), ..Ending::status(exit.status()) },
        }
    }

    async fn stop(&self, command: ShellCommand, stop: Stop) -> Ending {
        let frozen = command.freeze(&self.job).await;
        if let Some(status) = self.folder.try_status() {
            // It finished in time after all, and what is left are its background jobs.
            frozen.thaw();
            self.job.resume();
            return Ending::status(status);
        }
        let known = frozen.is_known();
        let (ending, frozen) = if known { self.unwind(command, frozen).await } else { (None, frozen) };
        frozen.end(DEFAULT_GRACE).await;
        if ending.is_some() {
            self.job.resume();
        } else {
            let _ = self.job.signal(Signal::KILL);
        }
        let ending = match ending {
            // It had not read the script yet, which is no success.
            Some(Ending { status: Some(0), broken: None, .. }) => Ending::terminated(),
            Some(ending) => ending,
            None => self.killed(known).await,
        };
        let mut error = stop.error();
        if let Some(cause) = ending.broken.as_ref().filter(|_| stop != Stop::Closed) {
            error.message = format!("{}, and {}", error.message, broken(cause).message);
        }
        Ending { error: Some(error), ..ending }
    }

    /// Gives the shell's answer, if it left the command in time, and freezes what is left. It goes in rounds, because
    /// the statement that was under way may start its process only now, and a signal may fail to interrupt a read.
    async fn unwind(&self, command: ShellCommand, mut frozen: Frozen) -> (Option<Ending>, Frozen) {
        let mut leaving = false;
        for _ in 0..self.dialect.patience().as_millis() / ROUND.as_millis() {
            if !leaving && !self.dialect.interrupt(&self.folder, &self.job, &frozen) {
                break;
            }
            if leaving || !self.dialect.must_answer_first(&frozen) {
                frozen.end(DEFAULT_GRACE).await;
            }
            self.job.resume();
            let answer = timeout(ROUND, self.answer()).await;
            frozen = command.freeze(&self.job).await;
            match answer {
                Ok(Ending { status: Some(LEAVING), .. }) => leaving = true,
                Ok(ending) => {
                    self.dialect.note_rest(&frozen);
                    return (Some(ending), frozen);
                }
                Err(_) => {}
            }
        }
        (None, frozen)
    }

    /// Unless the command's processes were `known`, they can be ended only along with all the others.
    async fn killed(&self, known: bool) -> Ending {
        if !known {
            self.job.end(Duration::ZERO).await;
        }
        let _ = timeout(DEFAULT_GRACE, self.job.exited()).await;
        let cause = "had to be killed to stop a command".into();
        Ending { broken: Some(cause), ..Ending::status(Exit::Signal(Signal::KILL).status()) }
    }

    pub async fn close(mut self) {
        // The end of its requests lets the shell leave by itself, and run its own cleanup.
        self.folder.end_requests();
        let _ = timeout(DEFAULT_GRACE, self.job.exited()).await;
        self.job.end(DEFAULT_GRACE).await;
        self.drains.shutdown().await;
    }
}
