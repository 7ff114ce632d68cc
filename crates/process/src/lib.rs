//! Every system call that glasstty makes. What differs between systems is in `os`.

mod channel;
mod fifo;
mod job;
mod offspring;
mod os;
mod pty;
mod rest;
mod spawn;
mod teardown;
mod tree;
pub mod watchdog;

pub use channel::Channel;
pub use fifo::Fifo;
pub use job::{Exit, Job};
pub use nix::errno::Errno;
pub use nix::sys::signal::Signal;
pub use nix::unistd::Pid;
pub use offspring::{Frozen, Offspring};
pub use os::{MAX_LINE, Process};
pub use pty::{LineEdit, Mode, Pty, pass_output_unchanged};
pub use rest::{Activity, Polling, Scan};
pub use spawn::{Command, SpawnError, errno_of};
