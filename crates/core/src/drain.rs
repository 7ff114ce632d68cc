//! Empties a pty or a pipe, a slice at a time.

use std::cell::RefCell;
use std::io;
use std::time::{Duration, Instant};

use glasstty_process::Reader;

const READ_SIZE: usize = 64 * 1024;

#[derive(Clone, Copy)]
pub(crate) enum Budget {
    Time(Duration),
    Bytes(usize),
}

/// What one reader may do before it lets others run.
pub(crate) const TIME_SLICE: Budget = Budget::Time(Duration::from_micros(500));
/// More than any pipe or pty holds, so only a background job that keeps writing reaches it.
pub(crate) const ALL_BUFFERED: Budget = Budget::Bytes(1024 * 1024 + READ_SIZE);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Drained {
    /// Nothing more has arrived.
    Dry,
    /// The budget ran out first.
    More,
    /// No one holds the other end.
    Ended,
}

/// Reads at least once.
pub(crate) fn read(reader: &Reader, budget: Budget, take: impl Fn(&[u8])) -> io::Result<Drained> {
    thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; READ_SIZE]));
    let (started, mut total) = (Instant::now(), 0);
    BUFFER.with_borrow_mut(|buffer| {
        loop {
            let Some(count) = reader.try_read(buffer)? else { return Ok(Drained::Dry) };
            if count == 0 {
                return Ok(Drained::Ended);
            }
            take(&buffer[..count]);
            total += count;
            match budget {
                Budget::Time(time) if started.elapsed() >= time => return Ok(Drained::More),
                Budget::Bytes(bytes) if total >= bytes => return Ok(Drained::More),
                _ => {}
            }
        }
    })
}

/// Keeps reading, so that a process whose output is no longer wanted does not die of SIGPIPE.
pub(crate) async fn discard(reader: &Reader) {
    while let Ok(ready) = reader.readable().await {
        match read(reader, TIME_SLICE, |_| {}) {
            Ok(Drained::Dry) => ready.clear(),
            Ok(Drained::More) => tokio::task::yield_now().await,
            Ok(Drained::Ended) | Err(_) => return,
        }
    }
}
