//! Linux: the processes of a session, kept up to date without listing every process each time.

use std::collections::HashSet;

use nix::unistd::{Pid, getsid};

use super::procfs::{is_process, latest_pid, pids, process};
use crate::unix::process::Process;

/// Trying more pids than this costs as much as listing those that exist.
const FEW: i32 = 512;

#[derive(Default)]
pub struct SessionWatch {
    /// The latest pid that has been tried.
    tried: Option<i32>,
    members: HashSet<Pid>,
}

impl SessionWatch {
    /// Whether the session has a living process besides `followed`, of which the first is its leader.
    pub fn has_others(&mut self, followed: &[Process]) -> bool {
        let Some(leader) = followed.first().map(|leader| leader.session) else { return false };
        let in_session = |pid: &Pid| getsid(Some(*pid)) == Ok(leader);
        let (tried, latest) = (self.tried.unwrap_or(leader.as_raw()), latest_pid());
        match latest.filter(|latest| (0..FEW).contains(&(latest - tried))) {
            // The last one is tried again, since it may have been only half made.
            Some(latest) => {
                self.members.extend((tried..=latest).map(Pid::from_raw).filter(in_session).filter(is_process))
            }
            None => self.members.extend(pids(leader).filter(in_session)),
        }
        self.tried = latest;
        // One that is followed now may be left behind by its parent later.
        self.members.extend(followed.iter().map(|process| process.pid));
        self.members.retain(in_session);
        let is_other = |pid: &&Pid| followed.iter().all(|process| process.pid != **pid);
        self.members.iter().filter(is_other).filter_map(|pid| process(*pid)).any(|it| it.is_alive() && !it.stopped)
    }
}
