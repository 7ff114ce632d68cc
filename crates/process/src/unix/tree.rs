//! Which processes belong to a job.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use nix::unistd::{Pid, getsid};

use super::os;
use super::process::Process;

/// Pids cannot go all the way round in this time.
const NO_PID_REUSE: Duration = Duration::from_millis(100);

/// The living members of the session that `leader` started, at `born` if that is known.
pub fn session(leader: Pid, born: Option<Instant>) -> Vec<Process> {
    // Each is examined while the listing is still open, so a process that forks and exits hides nothing.
    let members = |pids: &mut dyn Iterator<Item = Pid>| {
        pids.filter(|&pid| getsid(Some(pid)) == Ok(leader)).filter_map(os::process).filter(Process::is_alive).collect()
    };
    // Listing every process costs as much as a short program's whole exit.
    let recent = born.filter(|born| born.elapsed() < NO_PID_REUSE).and_then(|_| os::recent_pids(leader));
    recent.map_or_else(|| members(&mut os::pids(leader)), |mut recent| members(&mut recent))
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
