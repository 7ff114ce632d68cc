//! Which processes belong to a job.

use std::collections::HashSet;

use nix::unistd::{Pid, getsid};

use crate::os::{self, Process};

/// The living members of the session that `leader` started.
pub fn session(leader: Pid) -> Vec<Process> {
    // Each is examined while the listing is still open, so a process that forks and exits hides nothing.
    let members = os::pids(leader).filter(|&pid| getsid(Some(pid)) == Ok(leader));
    members.filter_map(os::process).filter(Process::is_alive).collect()
}

/// `roots` and their living descendants, each once.
pub fn with_descendants(roots: Vec<Process>) -> Vec<Process> {
    walk(roots, |_| {})
}

/// Like `with_descendants`, and calls `visit` on each process before looking for its children.
pub fn walk(mut roots: Vec<Process>, mut visit: impl FnMut(&Process)) -> Vec<Process> {
    let mut seen = HashSet::new();
    roots.retain(|root| seen.insert(root.pid));
    let mut next = 0;
    while let Some(parent) = roots.get(next) {
        visit(parent);
        let unseen = os::children(parent).into_iter().filter(|&pid| seen.insert(pid));
        roots.extend(unseen.filter_map(os::process).filter(Process::is_alive));
        next += 1;
    }
    roots
}
