//! Linux: the processes of a session, kept up to date without listing every process each time.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;

use nix::unistd::{Pid, getsid};

use super::procfs::{is_process, latest_pid, pids, process};
use super::reader::open_file;
use crate::unix::observer::InputFile;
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
    /// Whether the session has a living process besides `followed`, of which the first is its leader. One that has left
    /// the session still counts if it prints to the terminal.
    pub fn has_others(&mut self, followed: &[Process], input: &InputFile) -> bool {
        let Some(leader) = followed.first().map(|leader| leader.session) else { return false };
        let prints_here = |pid| match *input {
            InputFile::Terminal { device, .. } => open_file(pid, 1).is_some_and(|stdout| stdout.rdev() == device),
            InputFile::Pipe { .. } | InputFile::Closed => false,
        };
        let in_session = |pid: &Pid| getsid(Some(*pid)).is_ok_and(|session| session == leader || prints_here(*pid));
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
