//! Linux: whether the other end of a pipe or a socket is outside the job, where we cannot see what it is doing.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::os::unix::fs::{FileTypeExt, MetadataExt};

use nix::libc;
use nix::unistd::Pid;

use super::sockets::{self, Connection};
use crate::unix::process::Process;

/// What is remembered is forgotten at this many entries, since nothing says when a file is closed.
const MAX_REMEMBERED: usize = 1024;

/// Files are known by their inodes. Finding an answer takes many system calls, so answers are kept.
#[derive(Default)]
pub struct Peers {
    inside: HashSet<u64>,
    connections: HashMap<u64, Connection>,
}

impl Peers {
    /// `file` is a pipe or a socket that the member `pid` waits to read.
    pub fn leads_outside(&mut self, members: &[Process], pid: Pid, file: &Metadata) -> bool {
        let inode = file.ino();
        if self.inside.contains(&inode) {
            return false;
        }
        if self.inside.len() + self.connections.len() >= MAX_REMEMBERED {
            *self = Self::default();
        }
        let is_inside = if file.file_type().is_fifo() {
            can_write(members, inode)
        } else {
            match *self.connections.entry(inode).or_insert_with(|| sockets::connection(pid, inode)) {
                Connection::None => true,
                Connection::Local { peer } => can_write(members, peer),
                Connection::Remote => false,
            }
        };
        if is_inside {
            self.inside.insert(inode);
        }
        !is_inside
    }
}

/// Whether a member has the pipe or socket open for writing.
fn can_write(members: &[Process], inode: u64) -> bool {
    let descriptors =
        |process: &Process| fs::read_dir(format!("/proc/{}/fd", process.pid)).into_iter().flatten().flatten();
    members.iter().flat_map(descriptors).any(|descriptor| {
        // The permissions of the link itself say how the file was opened.
        fs::metadata(descriptor.path()).is_ok_and(|file| file.ino() == inode)
            && descriptor.metadata().is_ok_and(|link| link.mode() & libc::S_IWUSR != 0)
    })
}
