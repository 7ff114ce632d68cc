//! Two idle processes that keep a shell's process group from counting as orphaned.
//!
//! gVisor hangs up an orphaned group whenever one member is reaped while another is stopped, which is just what stopping
//! a command does. A group is not orphaned while one of its members has a parent in another group of the same session.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use nix::unistd::getsid;

use super::os;

/// The first argument of the watchdog's executable. The second is `PARENT` or `MEMBER`.
pub const ARGUMENT: &str = "anchor";
const PARENT: &str = "parent";
const MEMBER: &str = "member";

/// Call this in a session's leader. It returns once both are in place. They end when it does.
pub(super) fn drop_in(executable: &OsStr) -> io::Result<()> {
    start(executable, PARENT, 0)
}

/// Group 0 is a new one.
fn start(executable: &OsStr, role: &str, group: i32) -> io::Result<()> {
    let (mut ready, announcement) = io::pipe()?;
    let mut command = Command::new(executable);
    command.args([ARGUMENT, role]).env_clear().process_group(group).stdin(Stdio::null()).stdout(announcement);
    // Never waited for, because it lasts for as long as this process.
    drop(command.spawn()?);
    drop(command);
    ready.read_exact(&mut [0])
}

/// The whole life of either. It returns only on failure.
pub fn serve() -> io::Result<()> {
    os::end_with_parent();
    let args: Vec<_> = std::env::args_os().collect();
    if let [executable, _, role] = &args[..]
        && role == PARENT
    {
        start(executable, MEMBER, getsid(None)?.as_raw())?;
    }
    io::stdout().write_all(b"\n")?;
    loop {
        std::thread::park();
    }
}
