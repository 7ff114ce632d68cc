//! Linux: which process waits for the job's input.

use std::fs::{self, Metadata};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};

use nix::errno::Errno;
use nix::libc::{self, dev_t};
use nix::unistd::Pid;

use super::call::{Sleep, sleep_of};
use super::procfs::threads;
use crate::simulated::{self, System};
use crate::unix::observer::InputFile;
use crate::unix::process::Process;
use crate::{Due, Reading};

/// Stands for the controlling terminal of whoever opens it.
const DEV_TTY: dev_t = libc::makedev(5, 0);

/// A blocked reader holds the terminal's read lock, so even an empty read fails.
pub fn has_blocked_reader(slave: &OwnedFd) -> bool {
    match simulated::system() {
        None => nix::unistd::read(slave, &mut []) == Err(Errno::EAGAIN),
        Some(system) => system == System::GVisor,
    }
}

pub fn find_reader(members: &[Process], input: &InputFile) -> (Reading, Option<Pid>) {
    let mut reading = Reading::No;
    // Children come first, since it is they and not their wrappers that read.
    for process in members.iter().rev().filter(|process| !process.stopped) {
        let is_input =
            |descriptor: &u64| open_file(process.pid, *descriptor).is_some_and(|it| is_input(process, &it, input));
        for thread in threads(process) {
            match sleep_of(process.pid, thread) {
                Some(Sleep::Poll { descriptors, due }) if descriptors.iter().any(is_input) => {
                    return (Reading::Yes { timeout: due.map(Due::at_most) }, Some(process.pid));
                }
                Some(Sleep::Read { descriptor }) if is_input(&descriptor) => {
                    return (Reading::Yes { timeout: None }, Some(process.pid));
                }
                None | Some(Sleep::Unknown) => reading = Reading::Unknown,
                Some(_) => {}
            }
        }
    }
    (reading, None)
}

pub(super) fn open_file(pid: Pid, descriptor: u64) -> Option<Metadata> {
    fs::metadata(format!("/proc/{pid}/fd/{descriptor}")).ok()
}

pub(super) fn is_input(process: &Process, file: &Metadata, input: &InputFile) -> bool {
    match *input {
        InputFile::Terminal { device, session, .. } => {
            file.rdev() == device || (file.rdev() == DEV_TTY && process.session == session)
        }
        InputFile::Pipe { inode } => file.file_type().is_fifo() && file.ino() == inode,
        InputFile::Closed => false,
    }
}
