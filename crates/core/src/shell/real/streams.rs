//! The stdin, stdout and stderr of one command.

use std::cell::RefCell;
use std::future::pending;
use std::io;
use std::os::fd::OwnedFd;
use std::time::Duration;

use glasstty_process::Channel;
use tokio::task::{JoinSet, yield_now};

use super::Folder;
use crate::reader::Drained;
use crate::shell::{Run, Stream};

const READ_SIZE: usize = 64 * 1024;
/// What is read before the other streams, and a stop, get their turn.
const TURN: usize = 1024 * 1024;
/// More than a pipe holds, so only a background job that keeps writing reaches it.
const FINAL_DRAIN: usize = TURN + READ_SIZE;
const ADMISSION_PAUSES: std::ops::Range<Duration> = Duration::from_millis(1)..Duration::from_millis(32);

pub(super) struct Streams {
    stdin: Option<Channel>,
    stdin_keeper: Option<OwnedFd>,
    outputs: [(Channel, OwnedFd); 2],
}

impl Streams {
    pub fn open(folder: &Folder, has_input: bool) -> io::Result<Self> {
        let (stdin, stdin_keeper) = has_input.then(|| folder.stdin.writer()).transpose()?.unzip();
        Ok(Self { stdin, stdin_keeper, outputs: [folder.outputs[0].reader()?, folder.outputs[1].reader()?] })
    }

    /// Moves input and output for as long as it is polled.
    pub async fn pump<T>(&mut self, folder: &Folder, run: &Run) -> T {
        let [stdout, stderr] = Stream::BOTH.map(|stream| {
            let pipe = &self.outputs[stream as usize].0;
            async move {
                while let Ok(mut ready) = pipe.readable().await {
                    run.room(stream).await;
                    match read(pipe, TURN, |bytes| run.emit(stream, bytes)) {
                        Drained::More => yield_now().await,
                        Drained::Dry | Drained::Ended => ready.clear_ready(),
                    }
                }
            }
        });
        tokio::join!(feed(self.stdin.take(), folder, run), stdout, stderr);
        pending().await
    }

    /// Reads the rest. A pipe that a background job still holds is left to it, and the next command gets a new one.
    /// Says which those are, and whether they could be replaced.
    pub fn finish(self, folder: &Folder, run: &Run, drains: &mut JoinSet<()>) -> ([bool; 2], io::Result<()>) {
        let mut renewed = self.stdin_keeper.map_or(Ok(()), |_| folder.stdin.renew());
        let mut held = [false; 2];
        for (stream, (pipe, keeper)) in Stream::BOTH.into_iter().zip(self.outputs) {
            drop(keeper);
            if read(&pipe, FINAL_DRAIN, |bytes| run.emit(stream, bytes)) != Drained::Ended {
                held[stream as usize] = true;
                renewed = renewed.and(folder.outputs[stream as usize].renew());
                drains.spawn(discard(pipe));
            }
        }
        (held, renewed)
    }
}

async fn feed(stdin: Option<Channel>, folder: &Folder, run: &Run) {
    let Some(pipe) = stdin else { return };
    while let Some(bytes) = run.next_input().await {
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let Ok(count) = pipe.write(rest).await else { return };
            rest = &rest[count..];
        }
        run.input_taken();
    }
    drop(pipe);
    // The shell may not have opened the pipe yet, and a program may open it again as /dev/stdin.
    let mut pause = ADMISSION_PAUSES.start;
    loop {
        tokio::time::sleep(pause).await;
        folder.stdin.admit_readers();
        pause = (pause * 2).min(ADMISSION_PAUSES.end);
    }
}

async fn discard(pipe: Channel) {
    while let Ok(mut ready) = pipe.readable().await {
        match read(&pipe, TURN, |_| {}) {
            Drained::Dry => ready.clear_ready(),
            Drained::More => yield_now().await,
            Drained::Ended => return,
        }
    }
}

fn read(pipe: &Channel, budget: usize, take: impl Fn(&[u8])) -> Drained {
    thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; READ_SIZE]));
    BUFFER.with_borrow_mut(|buffer| {
        let mut total = 0;
        while total < budget {
            match pipe.try_read(buffer) {
                Ok(None) => return Drained::Dry,
                Ok(Some(0)) | Err(_) => return Drained::Ended,
                Ok(Some(count)) => {
                    take(&buffer[..count]);
                    total += count;
                }
            }
        }
        Drained::More
    })
}
