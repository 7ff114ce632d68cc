//! Whether a job can do anything without new input.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use nix::libc::dev_t;
use nix::unistd::Pid;

use super::process::{Process, State};
use super::{os, tree};
use crate::{Activity, Polling};

/// One look at the foreground job and the processes that wrap it.
pub struct Scan {
    members: Vec<(Process, Duration)>,
    pub activity: Activity,
}

impl Scan {
    pub(super) fn take(leader: Pid) -> Self {
        let roots = match os::process(leader) {
            Some(process) if process.state == State::Hidden => tree::session(leader, None),
            process => process.into_iter().filter(Process::is_alive).collect(),
        };
        // Each clock is read before the children are, so a fork that the walk misses shows as time used.
        let mut times = HashMap::new();
        let tree = tree::walk(roots, |process| {
            times.insert(process.pid, os::cpu_time(process.pid));
        });
        let timed = without_background_jobs(tree).into_iter().map(|process| (times[&process.pid], process));
        let members: Vec<_> = timed.map(|(time, process)| (process, time)).collect();
        let activity = members.iter().map(|(process, _)| activity_of(process)).max().unwrap_or(Activity::Asleep);
        Self { members, activity }
    }

    /// Whether no thread has run, or could run, since the scan. A scan is not atomic: without this, a thread
    /// could wake one that was already passed and then fall asleep itself.
    pub fn still_holds(&self) -> bool {
        let asleep = |pid| os::process(pid).is_some_and(|now| now.is_alive() && activity_of(&now) != Activity::Running);
        self.members.iter().all(|(process, _)| asleep(process.pid))
            && self.members.iter().all(|(process, time)| os::cpu_time(process.pid) == *time)
    }

    /// The CPU time of these processes and of the children that they have reaped.
    pub fn cpu_time(&self) -> Duration {
        self.members.iter().map(|(process, time)| *time + process.reaped_cpu_time).sum()
    }

    /// Children come first, since it is they and not their wrappers that read.
    pub(super) fn polling(&self, device: dev_t) -> Polling {
        let mut answer = Polling::No;
        for (process, _) in self.members.iter().rev() {
            match os::polls_terminal(process, device) {
                Polling::No => {}
                Polling::Hidden => answer = Polling::Hidden,
                polling => return polling,
            }
        }
        answer
    }
}

fn activity_of(process: &Process) -> Activity {
    match process.state {
        State::Hidden => Activity::Hidden,
        State::Running => Activity::Running,
        State::Asleep | State::Dead if os::other_thread_runs(process) => Activity::Running,
        State::Asleep | State::Dead => Activity::Asleep,
    }
}

/// Drops what a shell runs in the background. `tree` starts with the leader and lists parents first.
fn without_background_jobs(mut tree: Vec<Process>) -> Vec<Process> {
    let Some(&Process { pid: leader, foreground: Some(foreground), .. }) = tree.first() else { return tree };
    if tree.iter().all(|process| process.group == foreground) {
        return tree;
    }
    let parents: HashMap<_, _> = tree.iter().map(|process| (process.pid, process.parent)).collect();
    let mut kept = HashSet::from([leader]);
    for process in &tree {
        // A session of its own is a nested terminal, as under `script` or `sudo`.
        if process.group == foreground || (process.session != leader && kept.contains(&process.parent)) {
            let mut ancestor = Some(process.pid);
            while let Some(pid) = ancestor.filter(|&pid| kept.insert(pid)) {
                ancestor = parents.get(&pid).copied();
            }
        }
    }
    tree.retain(|process| kept.contains(&process.pid));
    tree
}
