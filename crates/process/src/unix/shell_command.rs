//! The processes that one command of a shell starts, apart from the background jobs of earlier ones.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::os::{self, Moment};
use super::process::{Process, State};
use super::teardown::Teardown;
use super::{Job, tree};

/// How long to wait for SIGSTOP to work. It cannot on another user's process, or on one stuck in the kernel.
const FREEZE_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct ShellCommand {
    shell: Pid,
    since: Moment,
}

impl ShellCommand {
    /// Whatever `shell` starts from now on.
    pub fn from_now(shell: &Job) -> Self {
        Self { shell: shell.leader(), since: Moment::now() }
    }

    /// Picks from a session's members the command's children, and the orphans that were born in its time.
    fn roots(&self, mut members: Vec<Process>) -> Vec<Process> {
        let others: HashSet<_> = members.iter().map(|member| member.pid).filter(|&pid| pid != self.shell).collect();
        members.retain(|it| it.pid != self.shell && !others.contains(&it.parent) && self.since.precedes(it));
        members
    }

    /// Stops the shell and the command's processes where they are, so that none sees another end.
    pub async fn freeze(self, job: &Job) -> Frozen {
        let _ = job.send(Signal::SIGSTOP);
        let (began, mut stopped) = (Instant::now(), HashSet::new());
        loop {
            let all = job.processes();
            let shell = all.iter().find(|member| member.pid == self.shell).cloned();
            let members = tree::with_descendants(self.roots(all));
            let mut settled = members.iter().chain(&shell).all(|member| member.state != State::Running);
            for member in members.iter().filter(|member| stopped.insert(member.pid)) {
                let _ = kill(member.pid, Signal::SIGSTOP);
                settled = false;
            }
            if settled || began.elapsed() > FREEZE_PATIENCE {
                return Frozen { command: self, shell, members };
            }
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }
}

/// A shell and its command, held by SIGSTOP.
pub struct Frozen {
    command: ShellCommand,
    shell: Option<Process>,
    members: Vec<Process>,
}

impl Frozen {
    /// Whether the system shows enough to tell the command's processes from the others.
    pub fn is_known(&self) -> bool {
        self.shell.as_ref().is_some_and(|shell| shell.state != State::Hidden)
    }

    pub fn shell_catches(&self, signal: crate::Signal) -> bool {
        let (Some(shell), Ok(signal)) = (&self.shell, signal.named()) else { return false };
        shell.catches(signal)
    }

    /// The unnamed pipes that the shell has open, or `None` if that is hidden.
    pub fn shell_pipes(&self) -> Option<Vec<u64>> {
        os::pipes(self.command.shell)
    }

    /// Lets the command's processes run on.
    pub fn thaw(self) {
        for member in self.members {
            let _ = kill(member.pid, Signal::SIGCONT);
        }
    }

    /// Ends the command's processes. Copies of the shell get no grace, because they would spend it on the script.
    pub async fn end(self, grace: Duration) {
        let shell = self.shell.map(|shell| shell.command_line());
        for copy in
            self.members.iter().filter(|member| os::command_line(member.pid).is_some_and(|it| Some(it) == shell))
        {
            let _ = kill(copy.pid, Signal::SIGKILL);
        }
        let mut teardown =
            Teardown::new(self.command.shell, None, grace).only(move |all| self.command.roots(all), self.members);
        while let Some(pause) = teardown.step() {
            tokio::time::sleep(pause).await;
        }
    }
}
