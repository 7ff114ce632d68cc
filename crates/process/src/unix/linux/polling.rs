//! Linux: whether a sleeping thread waits for the terminal in `poll`, `select` or `epoll_wait`.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::time::Duration;

use nix::libc::{self, c_long, dev_t};
use nix::unistd::Pid;

use super::procfs::threads;
use crate::Polling;
use crate::unix::process::Process;

#[cfg(target_arch = "x86_64")]
mod calls {
    use nix::libc::*;
    pub const POLL: &[c_long] = &[SYS_ppoll, SYS_poll];
    pub const SELECT: &[c_long] = &[SYS_pselect6, SYS_select];
    pub const EPOLL: &[c_long] = &[SYS_epoll_pwait, SYS_epoll_pwait2, SYS_epoll_wait];
}
#[cfg(not(target_arch = "x86_64"))]
mod calls {
    use nix::libc::*;
    pub const POLL: &[c_long] = &[SYS_ppoll];
    pub const SELECT: &[c_long] = &[SYS_pselect6];
    pub const EPOLL: &[c_long] = &[SYS_epoll_pwait, SYS_epoll_pwait2];
}

/// Programs put the terminal among their first descriptors.
const MAX_DESCRIPTORS: u64 = 1024;
const DEV_TTY: dev_t = libc::makedev(5, 0);

pub fn polls_terminal(process: &Process, device: dev_t) -> Polling {
    let pid = process.pid;
    let is_terminal =
        |fd| fs::metadata(format!("/proc/{pid}/fd/{fd}")).is_ok_and(|file| [device, DEV_TTY].contains(&file.rdev()));
    for thread in threads(process) {
        // We may not look into a set-user-id program.
        let Ok(text) = fs::read_to_string(format!("/proc/{pid}/task/{thread}/syscall")) else { return Polling::Hidden };
        if let Some(call) = Call::parse(pid, &text)
            && call.awaited_for_reading().is_some_and(|fds| fds.into_iter().any(is_terminal))
        {
            return Polling::For(call.timeout().unwrap_or(Duration::MAX));
        }
    }
    Polling::No
}

/// The system call that a thread sleeps in. See proc_pid_syscall(5).
struct Call {
    pid: Pid,
    number: c_long,
    arguments: [u64; 6],
}

impl Call {
    fn parse(pid: Pid, text: &str) -> Option<Self> {
        let (number, rest) = text.split_once(' ')?;
        let hex = |word: &str| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok();
        let arguments: Vec<_> = rest.split(' ').take(6).map_while(hex).collect();
        Some(Self { pid, number: number.parse().ok()?, arguments: arguments.try_into().ok()? })
    }

    fn awaited_for_reading(&self) -> Option<Vec<u64>> {
        let Self { pid, number, arguments: [first, second, ..] } = *self;
        if calls::EPOLL.contains(&number) {
            let watched = fs::read_to_string(format!("/proc/{pid}/fdinfo/{first}")).ok()?;
            Some(watched.lines().filter_map(epoll_reader).collect())
        } else if calls::POLL.contains(&number) {
            let entries = read_memory(pid, first, second.min(MAX_DESCRIPTORS) * size_of::<libc::pollfd>() as u64)?;
            let reader = |&[a, b, c, d, low, high, _, _]: &[u8; 8]| {
                (i16::from_ne_bytes([low, high]) & libc::POLLIN != 0).then(|| u32::from_ne_bytes([a, b, c, d]).into())
            };
            Some(entries.as_chunks().0.iter().filter_map(reader).collect())
        } else if calls::SELECT.contains(&number) {
            let count = first.min(MAX_DESCRIPTORS);
            let bits = read_memory(pid, second, count.div_ceil(8))?;
            Some((0..count).filter(|fd| bits[*fd as usize / 8] & (1 << (fd % 8)) != 0).collect())
        } else {
            None
        }
    }

    /// The timeout is a count of milliseconds, or a pointer to seconds and their fraction.
    fn timeout(&self) -> Option<Duration> {
        let [_, _, of_poll, of_epoll, of_select, _] = self.arguments;
        let in_memory = |address, unit: Duration| {
            let bytes = read_memory(self.pid, address, 16)?;
            let [seconds, fraction] = [&bytes[..8], &bytes[8..]].map(|half| half.try_into().map(u64::from_ne_bytes));
            Duration::from_secs(seconds.ok()?).checked_add(unit.checked_mul(fraction.ok()? as u32)?)
        };
        let in_milliseconds = |count: u64| u64::try_from(count as i32).ok().map(Duration::from_millis);
        match self.number {
            libc::SYS_ppoll => in_memory(of_poll, Duration::from_nanos(1)),
            libc::SYS_epoll_pwait2 => in_memory(of_epoll, Duration::from_nanos(1)),
            libc::SYS_pselect6 => in_memory(of_select, Duration::from_nanos(1)),
            select if calls::SELECT.contains(&select) => in_memory(of_select, Duration::from_micros(1)),
            poll if calls::POLL.contains(&poll) => in_milliseconds(of_poll),
            _ => in_milliseconds(of_epoll),
        }
    }
}

fn epoll_reader(line: &str) -> Option<u64> {
    let mut words = line.strip_prefix("tfd:")?.split_whitespace();
    let fd = words.next()?.parse().ok()?;
    let events = u32::from_str_radix(words.nth(1)?, 16).ok()?;
    (events & libc::EPOLLIN as u32 != 0).then_some(fd)
}

fn read_memory(pid: Pid, address: u64, length: u64) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length as usize];
    File::open(format!("/proc/{pid}/mem")).ok()?.read_exact_at(&mut bytes, address).ok()?;
    Some(bytes)
}
