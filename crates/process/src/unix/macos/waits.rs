//! macOS does not say what a thread waits for.

use std::os::fd::OwnedFd;

use nix::unistd::Pid;

use crate::unix::observer::InputFile;
use crate::unix::process::Process;
use crate::{Reading, Waits};

pub fn has_blocked_reader(_slave: &OwnedFd) -> bool {
    false
}

pub fn find_reader(_members: &[Process], _input: &InputFile) -> (Reading, Option<Pid>) {
    (Reading::Unknown, None)
}

#[derive(Default)]
pub struct WaitFinder(());

impl WaitFinder {
    pub fn find(&mut self, _members: &[Process], _input: &InputFile) -> Waits {
        Waits::hidden()
    }
}
