//! Linux: processes and threads, as `/proc` shows them. See proc_pid_stat(5).

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use nix::time::clock_getcpuclockid;
use nix::unistd::{Pid, gettid};

use super::has_exited;
use crate::unix::process::{Process, State};

/// The unit of the times in `stat`, which is fixed for user space.
const TICK: Duration = Duration::from_millis(10);
const HIGHEST_PID: i32 = 1 << 22;

/// Every pid that `ancestor` or a descendant of it could have.
pub fn pids(ancestor: Pid) -> Box<dyn Iterator<Item = Pid>> {
    match numbered_entries("/proc") {
        Some(listed) if Path::new("/proc/self/stat").exists() => Box::new(listed),
        _ => {
            // Pids are handed out in order, so a new thread's id is the latest.
            let thread = std::thread::Builder::new().spawn(|| gettid().as_raw());
            let (first, latest) =
                (ancestor.as_raw(), thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(HIGHEST_PID));
            let (before_wrap, after_wrap) = if latest >= first { (latest, 1) } else { (HIGHEST_PID, latest) };
            let candidates = (first..=before_wrap).chain(2..=after_wrap).map(Pid::from_raw);
            Box::new(candidates.filter(is_process))
        }
    }
}

/// Starts a thread, only to see what id and starting time it gets.
pub(super) fn new_thread() -> Option<Process> {
    let describe_itself = || read_stat(&format!("/proc/self/task/{}/stat", gettid()), gettid());
    std::thread::Builder::new().spawn(describe_itself).ok()?.join().ok()?
}

/// gVisor shows every process as ignoring and catching no signal. Node, Bun and Rust's runtime all ignore SIGPIPE.
pub fn is_gvisor() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        read_stat("/proc/self/stat", Pid::this()).is_some_and(|it| it.ignored_signals == 0 && it.caught_signals == 0)
    });
    *ANSWER
}

/// The first file is a kernel option, and a container may fake the second. Both end in the pid. gVisor gives 0.
pub(super) fn latest_pid() -> Option<i32> {
    let mut file = File::open("/proc/sys/kernel/ns_last_pid").or_else(|_| File::open("/proc/loadavg")).ok()?;
    let mut text = [0; 128];
    let length = file.read(&mut text).ok()?;
    str::from_utf8(&text[..length]).ok()?.split_whitespace().last()?.parse().ok().filter(|&pid| pid > 0)
}

/// The pids from `first` to the latest, if those are few. It includes any that are handed out meanwhile.
pub fn recent_pids(first: Pid) -> Option<impl Iterator<Item = Pid>> {
    const FEW: i32 = 256;
    let mut last = latest_pid().filter(|last| (0..FEW).contains(&(last - first.as_raw())))?;
    let issued = (first.as_raw()..first.as_raw() + 2 * FEW).take_while(move |&pid| {
        if pid > last {
            last = latest_pid().unwrap_or(last);
        }
        pid <= last
    });
    Some(issued.map(Pid::from_raw).filter(is_process))
}

/// Only a process has a CPU clock under its id; a thread has none.
pub(super) fn is_process(pid: &Pid) -> bool {
    clock_getcpuclockid(*pid).is_ok()
}

pub fn process(pid: Pid) -> Option<Process> {
    match read_stat(&format!("/proc/{pid}/stat"), pid) {
        Some(process) => Some(process),
        None => Process::hidden(pid)
            .map(|hidden| if has_exited(pid) { Process { state: State::Dead, ..hidden } } else { hidden }),
    }
}

/// The start of a file, in one read: this runs for every thread before every key.
pub(super) fn read_short(path: &str) -> Option<String> {
    let mut buffer = [0; 1024];
    let length = File::open(path).ok()?.read(&mut buffer).ok()?;
    Some(String::from_utf8_lossy(&buffer[..length]).into_owned())
}

fn read_stat(path: &str, pid: Pid) -> Option<Process> {
    let text = read_short(path)?;
    // The name may itself hold spaces and brackets.
    let (name, rest) = text.split_once('(')?.1.rsplit_once(") ")?;
    let fields: Vec<_> = rest.split(' ').take(32).collect();
    let number = |field: usize| fields.get(field - 3)?.parse::<i64>().ok();
    let id = |field| number(field).map(|id| Pid::from_raw(id as i32));
    Some(Process {
        pid,
        parent: id(4)?,
        group: id(5)?,
        session: id(6)?,
        foreground: id(8).filter(|group| group.as_raw() > 0),
        started: number(22)? as u64,
        name: name.to_owned(),
        state: match fields[0] {
            "R" | "D" => State::Running,
            "Z" | "X" => State::Dead,
            _ => State::Asleep,
        },
        stopped: matches!(fields[0], "T" | "t"),
        threads: number(20)? as u32,
        reaped_cpu_time: TICK * (number(16)? + number(17)?) as u32,
        ignored_signals: number(33)? as u64,
        caught_signals: number(34)? as u64,
    })
}

pub(super) fn threads(process: &Process) -> Vec<Pid> {
    let listed = (process.threads > 1).then(|| numbered_entries(&format!("/proc/{}/task", process.pid))).flatten();
    listed.map_or_else(|| vec![process.pid], Iterator::collect)
}

/// Whether a thread other than the main one can run. One that has just vanished counts, for it ran.
pub fn other_thread_runs(process: &Process) -> bool {
    threads(process).into_iter().filter(|&thread| thread != process.pid).any(|thread| {
        read_stat(&format!("/proc/{}/task/{thread}/stat", process.pid), thread)
            .is_none_or(|it| it.state == State::Running)
    })
}

pub fn children(parent: &Process) -> Vec<Pid> {
    // The `children` files are a kernel option.
    static LISTED: LazyLock<bool> = LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    if !*LISTED {
        let all = numbered_entries("/proc").into_iter().flatten();
        return all.filter(|&pid| process(pid).is_some_and(|child| child.parent == parent.pid)).collect();
    }
    let mut list = String::new();
    for thread in threads(parent) {
        // `take` skips the size lookup that reading a whole file makes.
        let file = File::open(format!("/proc/{}/task/{thread}/children", parent.pid));
        let _ = file.and_then(|file| file.take(u64::MAX).read_to_string(&mut list));
    }
    list.split_whitespace().filter_map(|pid| pid.parse().ok()).map(Pid::from_raw).collect()
}

/// Exact to the nanosecond for threads that are not running, so it shows whether any ran at all.
pub fn cpu_time(pid: Pid) -> Duration {
    clock_getcpuclockid(pid).and_then(|clock| clock.now()).map_or(Duration::ZERO, Duration::from)
}

pub fn command_line(pid: Pid) -> Option<String> {
    let file = File::open(format!("/proc/{pid}/cmdline")).ok()?;
    // All in one read, because the process may become another program between two.
    let mut words = vec![0; 4096];
    loop {
        let length = file.read_at(&mut words, 0).ok().filter(|&length| length > 0)?;
        if length < words.len() {
            return Some(String::from_utf8_lossy(&words[..length]).trim_end_matches('\0').replace('\0', " "));
        }
        words.resize(words.len() * 8, 0);
    }
}

fn numbered_entries(directory: &str) -> Option<impl Iterator<Item = Pid> + use<>> {
    let entries = fs::read_dir(directory).ok()?.map_while(Result::ok);
    Some(entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).map(Pid::from_raw))
}
