//! Ends a session and its descendants: SIGTERM, a grace period, then SIGKILL.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::process::{Process, State};
use super::{os, reaping, tree};

/// How long to wait for SIGKILL to work. It cannot on another user's process, or on one stuck in the kernel.
const KILL_PATIENCE: Duration = Duration::from_secs(2);

/// Picks some of a session's members.
type Part = dyn Fn(Vec<Process>) -> Vec<Process> + Send;

pub struct Teardown {
    leader: Pid,
    born: Option<Instant>,
    /// The part of the session to end, if not all of it.
    part: Option<Box<Part>>,
    grace: Duration,
    began: Instant,
    grace_began: Instant,
    /// Remembered, because a descendant in another session can no longer be found once its parent dies.
    members: Vec<Process>,
    /// The sessions that its descendants started.
    other_sessions: Vec<Pid>,
    asked: HashSet<Pid>,
    /// Kept stopped until the others are gone, because their exit would hang the others up.
    held: HashSet<Pid>,
}

impl Teardown {
    pub fn new(leader: Pid, born: Option<Instant>, grace: Duration) -> Self {
        let now = Instant::now();
        let (members, other_sessions, asked, held) = Default::default();
        Self { leader, born, part: None, grace, began: now, grace_began: now, members, other_sessions, asked, held }
    }

    /// Spares the rest of the session. `members` are those of `part` that are already known.
    pub fn only(self, part: impl Fn(Vec<Process>) -> Vec<Process> + Send + 'static, members: Vec<Process>) -> Self {
        Self { part: Some(Box::new(part)), members, ..self }
    }

    /// Does what is due. Returns how long to wait before the next step, or `None` when nothing is left.
    pub fn step(&mut self) -> Option<Duration> {
        self.list_members();
        let waited = self.grace_began.elapsed();
        if self.members.is_empty() || waited > self.grace.saturating_add(KILL_PATIENCE) {
            reaping::reap_orphans(self.leader, &self.other_sessions);
            return None;
        }
        let first_step = self.asked.is_empty() && self.held.is_empty();
        if first_step {
            self.hold_wrappers();
        }
        if !self.held.is_empty() && self.members.iter().all(|member| self.held.contains(&member.pid)) {
            self.held.clear();
            if waited >= self.grace {
                // The others used up the grace period while these could not run.
                self.grace_began = Instant::now();
            }
            self.ask_to_leave();
        } else if first_step || waited < self.grace {
            self.ask_to_leave();
        } else {
            self.members
                .iter()
                .filter(|member| !self.held.contains(&member.pid))
                .for_each(|m| send(m, Signal::SIGKILL));
            if waited > self.grace.saturating_add(KILL_PATIENCE / 2) {
                self.held.clear();
            }
        }
        Some((self.began.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(10)))
    }

    fn list_members(&mut self) {
        let mut roots = tree::session(self.leader, self.born);
        if let Some(part) = &self.part {
            roots = part(roots);
        }
        let listed: HashSet<_> = roots.iter().map(|root| root.pid).collect();
        // A leader cannot leave its session, so if it is not listed it is dead.
        let unlisted = self
            .members
            .iter()
            .filter(|old| !listed.contains(&old.pid) && old.pid != self.leader && old.state != State::Hidden);
        let survivor = |old: &Process| os::process(old.pid).filter(|now| now.started == old.started && now.is_alive());
        roots.extend(unlisted.filter_map(survivor));
        self.members = tree::with_descendants(roots);
        for member in &self.members {
            if member.session != self.leader && !self.other_sessions.contains(&member.session) {
                self.other_sessions.push(member.session);
            }
        }
    }

    fn hold_wrappers(&mut self) {
        if self.members.len() < 2 {
            return;
        }
        for member in &self.members {
            let hangs_up_others = member.pid == self.leader
                && !member.ignores(Signal::SIGTERM)
                && self.members.iter().any(|other| other.pid != member.pid && Some(other.group) == member.foreground);
            if hangs_up_others || is_job_control_shell(member) {
                send(member, Signal::SIGSTOP);
                self.held.insert(member.pid);
            }
        }
    }

    fn ask_to_leave(&mut self) {
        // What a process starts after it was asked to leave is part of its cleanup.
        let cleaning: HashSet<_> =
            self.members.iter().map(|member| member.pid).filter(|pid| self.asked.contains(pid)).collect();
        for member in self.members.iter().filter(|member| !self.held.contains(&member.pid)) {
            if is_job_control_shell(member) {
                send(member, Signal::SIGHUP);
            }
            if self.asked.insert(member.pid) && !cleaning.contains(&member.parent) {
                send(member, Signal::SIGTERM);
                send(member, Signal::SIGCONT);
            }
        }
    }
}

/// Such a shell ignores SIGTERM. Bash does so from a handler, so its name has to tell.
fn is_job_control_shell(process: &Process) -> bool {
    if os::is_gvisor() {
        // It does not show what a process ignores. A shell that was given no script reads its terminal.
        let has_only_options = |line: String| line.split(' ').skip(1).all(|word| word.starts_with('-'));
        return process.name.ends_with("sh") && os::command_line(process.pid).is_some_and(has_only_options);
    }
    process.ignores(Signal::SIGTSTP)
        && process.ignores(Signal::SIGTTOU)
        && (process.ignores(Signal::SIGTERM) || process.name.ends_with("sh"))
}

fn send(process: &Process, signal: Signal) {
    // It may have just exited, or belong to another user; the next listing shows which.
    let _ = kill(process.pid, signal);
}
