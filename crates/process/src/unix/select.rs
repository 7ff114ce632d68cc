//! Waits for a named pipe with `select`, on a thread.
//!
//! On macOS, kqueue and `poll` hear of a write to a named pipe only once it has finished, which one of more than 8 KB
//! cannot while no one reads. They never hear of the pipe's end. `select` asks the socket behind it, and hears of both.

use std::io::{self, PipeWriter};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::ptr;
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use nix::libc::{c_int, c_ulong, timeval};
use tokio::sync::Notify;

/// How soon to try again if `select` itself fails.
const RETRY: Duration = Duration::from_millis(2);

unsafe extern "C" {
    /// The plain `select` of macOS refuses descriptors from 1024 up.
    #[cfg_attr(target_os = "macos", link_name = "select$DARWIN_EXTSN")]
    fn select(count: c_int, read: *mut c_ulong, write: *mut c_ulong, error: *mut c_ulong, limit: *mut timeval)
    -> c_int;
}

/// The thread ends when this is dropped.
pub struct SelectThread {
    requests: SyncSender<()>,
    ready: Arc<Notify>,
    /// The end of this pipe wakes the thread.
    _alive: PipeWriter,
}

impl SelectThread {
    pub fn start(pipe: BorrowedFd) -> io::Result<Self> {
        let pipe = pipe.try_clone_to_owned()?;
        let (dropped, alive) = io::pipe()?;
        let (requests, received) = sync_channel(1);
        let ready = Arc::new(Notify::new());
        let watch = Self { requests, ready: ready.clone(), _alive: alive };
        std::thread::Builder::new().name("glasstty-select".into()).stack_size(64 * 1024).spawn(move || {
            for () in received {
                wait_for_either([pipe.as_fd(), dropped.as_fd()]);
                ready.notify_one();
            }
        })?;
        Ok(watch)
    }

    /// May also resolve when there is nothing to read.
    pub async fn readable(&self) {
        // If a request is already waiting, its answer will do.
        let _ = self.requests.try_send(());
        self.ready.notified().await;
    }
}

fn wait_for_either(descriptors: [BorrowedFd; 2]) {
    const BITS: usize = c_ulong::BITS as usize;
    let numbers = descriptors.map(|descriptor| descriptor.as_raw_fd() as usize);
    let count = numbers[0].max(numbers[1]) + 1;
    let mut set: Vec<c_ulong> = vec![0; count.div_ceil(BITS)];
    for number in numbers {
        set[number / BITS] |= 1 << (number % BITS);
    }
    // SAFETY: the set has `count` bits, and the other pointers may be null.
    if unsafe { select(count as c_int, set.as_mut_ptr(), ptr::null_mut(), ptr::null_mut(), ptr::null_mut()) } < 0 {
        std::thread::sleep(RETRY);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use crate::unix::Reader;

    #[tokio::test]
    async fn a_write_that_is_larger_than_the_pipe_arrives_and_so_does_the_end() {
        let (ours, mut theirs) = std::io::pipe().unwrap();
        let reader = Reader::watched_by_select(ours.into()).unwrap();
        let writer = std::thread::spawn(move || theirs.write_all(&vec![7; 10_000_000]));
        let (mut received, mut buffer) = (0, [0; 8192]);
        loop {
            let ready = reader.readable().await.unwrap();
            match reader.try_read(&mut buffer).unwrap() {
                None => ready.clear(),
                Some(0) => break,
                Some(count) => received += count,
            }
        }
        writer.join().unwrap().unwrap();
        assert_eq!(received, 10_000_000);
    }

    #[tokio::test]
    async fn the_thread_lets_go_of_the_pipe_when_the_reader_is_dropped() {
        let (ours, mut theirs) = std::io::pipe().unwrap();
        let reader = Reader::watched_by_select(ours.into()).unwrap();
        tokio::select! {
            biased;
            _ = reader.readable() => panic!("nothing was written"),
            () = std::future::ready(()) => {}
        }
        drop(reader);
        // This blocks for as long as the thread holds the other end.
        assert_eq!(theirs.write_all(&vec![7; 10_000_000]).unwrap_err().kind(), std::io::ErrorKind::BrokenPipe);
    }
}
