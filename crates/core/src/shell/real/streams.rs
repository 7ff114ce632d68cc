//! The stdin, stdout and stderr of one command.

use std::future::pending;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use glasstty_process::{KeepOpen, Reader, Writer};
use tokio::task::{JoinSet, yield_now};

use super::folder::Folder;
use crate::drain::{self, Drained};
use crate::shell::capture::Stream;
use crate::shell::run::Run;

/// A stream that has carried this much gets a wider pipe.
const FLOOD: usize = 1024 * 1024;
const ADMISSION_PAUSES: std::ops::Range<Duration> = Duration::from_millis(1)..Duration::from_millis(32);

pub(super) struct Streams {
    stdin: Option<Writer>,
    stdin_far_end: Option<KeepOpen>,
    /// Each is `None` once it has ended.
    outputs: [Option<Reader>; 2],
    output_far_ends: Option<[KeepOpen; 2]>,
}

impl Streams {
    pub fn open(folder: &Folder, has_input: bool) -> io::Result<Self> {
        let (stdin, stdin_far_end) = has_input.then(|| folder.stdin.writer()).transpose()?.unzip();
        let (stdout, stdout_far_end) = folder.outputs[0].reader()?;
        let (stderr, stderr_far_end) = folder.outputs[1].reader()?;
        let output_far_ends = Some([stdout_far_end, stderr_far_end]);
        Ok(Self { stdin, stdin_far_end, outputs: [Some(stdout), Some(stderr)], output_far_ends })
    }

    /// Moves input and output for as long as it is polled.
    pub async fn pump<T>(&mut self, folder: &Folder, run: &Run) -> T {
        tokio::join!(feed(self.stdin.take(), folder, run), self.read_to_end(run));
        pending().await
    }

    /// The output cannot end before `let_go`.
    pub async fn read_to_end(&self, run: &Run) {
        let read = async |stream: Stream| {
            let Some(pipe) = &self.outputs[stream as usize] else { return };
            let received = AtomicUsize::new(0);
            let take = |bytes: &[u8]| {
                let before = received.fetch_add(bytes.len(), Ordering::Relaxed);
                if before < FLOOD && before + bytes.len() >= FLOOD {
                    pipe.widen();
                }
                run.emit(stream, bytes);
            };
            while let Ok(ready) = pipe.readable().await {
                run.room(stream).await;
                match drain::read(pipe, drain::TIME_SLICE, take) {
                    Ok(Drained::More) => yield_now().await,
                    Ok(Drained::Ended) => return,
                    Ok(Drained::Dry) | Err(_) => ready.clear(),
                }
            }
        };
        tokio::join!(read(Stream::Stdout), read(Stream::Stderr));
    }

    /// Lets the output end, now that the shell has closed it, and reads what has arrived.
    pub fn let_go(&mut self, run: &Run) {
        self.output_far_ends = None;
        for (stream, output) in Stream::BOTH.into_iter().zip(&mut self.outputs) {
            let Some(pipe) = output else { continue };
            let drained = drain::read(pipe, drain::ALL_BUFFERED, |bytes| run.emit(stream, bytes));
            if matches!(drained, Ok(Drained::Ended) | Err(_)) {
                *output = None;
            }
        }
    }

    /// Whether something could still write, as of `let_go`.
    pub fn are_held(&self) -> bool {
        self.outputs.iter().any(Option::is_some)
    }

    /// Reads the rest. A pipe that a background job still holds is left to it, and the next command gets a new one.
    /// Says which those are, and whether they could be replaced.
    pub fn finish(mut self, folder: &Folder, run: &Run, drains: &mut JoinSet<()>) -> ([bool; 2], io::Result<()>) {
        self.let_go(run);
        let mut renewed = self.stdin_far_end.map_or(Ok(()), |_| folder.stdin.renew());
        let held = self.outputs.each_ref().map(Option::is_some);
        for (name, output) in folder.outputs.iter().zip(self.outputs) {
            if let Some(pipe) = output {
                renewed = renewed.and(name.renew());
                drains.spawn(async move { drain::discard(&pipe).await });
            }
        }
        (held, renewed)
    }
}

async fn feed(stdin: Option<Writer>, folder: &Folder, run: &Run) {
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
