//! The stdin, stdout and stderr of one command.

use std::future::pending;
use std::io;
use std::time::Duration;

use glasstty_process::{KeepOpen, Reader, Writer};
use tokio::task::{JoinSet, yield_now};

use super::folder::Folder;
use crate::drain::{self, Drained};
use crate::shell::capture::Stream;
use crate::shell::run::Run;

const ADMISSION_PAUSES: std::ops::Range<Duration> = Duration::from_millis(1)..Duration::from_millis(32);

pub(super) struct Streams {
    stdin: Option<Writer>,
    stdin_far_end: Option<KeepOpen>,
    outputs: [(Reader, KeepOpen); 2],
}

impl Streams {
    pub fn open(folder: &Folder, has_input: bool) -> io::Result<Self> {
        let (stdin, stdin_far_end) = has_input.then(|| folder.stdin.writer()).transpose()?.unzip();
        Ok(Self { stdin, stdin_far_end, outputs: [folder.outputs[0].reader()?, folder.outputs[1].reader()?] })
    }

    /// Moves input and output for as long as it is polled.
    pub async fn pump<T>(&mut self, folder: &Folder, run: &Run) -> T {
        let [stdout, stderr] = Stream::BOTH.map(|stream| {
            let (pipe, _) = &self.outputs[stream as usize];
            async move {
                while let Ok(ready) = pipe.readable().await {
                    run.room(stream).await;
                    match drain::read(pipe, drain::TIME_SLICE, |bytes| run.emit(stream, bytes)) {
                        Ok(Drained::More) => yield_now().await,
                        _ => ready.clear(),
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
        let mut renewed = self.stdin_far_end.map_or(Ok(()), |_| folder.stdin.renew());
        let mut held = [false; 2];
        for (stream, (pipe, far_end)) in Stream::BOTH.into_iter().zip(self.outputs) {
            drop(far_end);
            if drain::read(&pipe, drain::ALL_BUFFERED, |bytes| run.emit(stream, bytes))
                .is_ok_and(|it| it != Drained::Ended)
            {
                held[stream as usize] = true;
                renewed = renewed.and(folder.outputs[stream as usize].renew());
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
