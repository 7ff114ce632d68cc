//! Moves a program's output into the store, without ever waiting for JavaScript.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use glasstty_process::Reader;
use parking_lot::Mutex;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::store::Output;
use crate::drain::{self, Budget, Drained};
use crate::error::Error;
use crate::lifecycle::Lifecycle;

/// A pipe ends or breaks a moment before the exit that caused it.
pub(crate) const EXIT_LAG: Duration = Duration::from_millis(50);
const REOPEN_POLL: Duration = Duration::from_millis(20);

pub(crate) struct OutputReader {
    /// Locked for the whole of a read, so that whoever finds nothing more knows that the rest is parsed.
    source: Mutex<Option<Reader>>,
    task: Mutex<Option<JoinHandle<()>>>,
    output: Arc<Output>,
    lifecycle: Arc<Lifecycle>,
}

impl OutputReader {
    /// It has nothing to read until `start`.
    pub fn new(output: Arc<Output>, lifecycle: Arc<Lifecycle>) -> Self {
        Self { source: Mutex::new(None), task: Mutex::new(None), output, lifecycle }
    }

    pub fn start(self: &Arc<Self>, source: Reader, is_terminal: bool) {
        *self.source.lock() = Some(source.clone());
        *self.task.lock() = Some(tokio::spawn(self.clone().run(source, is_terminal)));
    }

    async fn run(self: Arc<Self>, source: Reader, is_terminal: bool) {
        loop {
            self.output.room().await;
            let Ok(ready) = source.readable().await else { break };
            match self.read(drain::TIME_SLICE) {
                Drained::Dry => ready.clear(),
                Drained::More => tokio::task::yield_now().await,
                // After a hang-up, a program that still runs can open its terminal again.
                Drained::Ended if is_terminal && self.is_running() => {
                    let _ = timeout(REOPEN_POLL, self.lifecycle.exited()).await;
                }
                Drained::Ended => break,
            }
        }
        let _ = timeout(EXIT_LAG, self.lifecycle.exited()).await;
        self.end(None);
    }

    fn is_running(&self) -> bool {
        let life = self.lifecycle.now();
        life.exit.is_none() && !life.eof
    }

    /// Reads what has arrived, unless a tap is too far behind.
    pub fn drain(&self) -> Drained {
        if self.output.is_behind() { Drained::Dry } else { self.read(drain::TIME_SLICE) }
    }

    /// Reads all that a program that has exited can have written.
    pub fn drain_all(&self) -> Drained {
        self.read(drain::ALL_BUFFERED)
    }

    pub fn read_once(&self) {
        self.read(Budget::Bytes(1));
    }

    fn read(&self, budget: Budget) -> Drained {
        let mut source = self.source.lock();
        let Some(reader) = &*source else { return Drained::Ended };
        let read = || drain::read(reader, budget, |bytes| self.output.feed(bytes));
        let fault = match catch_unwind(AssertUnwindSafe(read)) {
            Ok(Ok(drained)) => return drained,
            Ok(Err(error)) => error.to_string(),
            Err(panic) => Error::panic(&*panic).message,
        };
        *source = None;
        self.output.end(Some(fault));
        Drained::Ended
    }

    /// Nothing is read while `action` runs.
    pub fn while_paused<T>(&self, action: impl FnOnce() -> T) -> T {
        let _reading = self.source.lock();
        action()
    }

    /// Goes on reading without keeping anything, so that the program does not die of a broken pipe.
    pub fn discard_the_rest(&self) {
        if self.drain() != Drained::Ended
            && let Some(source) = self.source.lock().take()
        {
            tokio::spawn(async move { drain::discard(&source).await });
        }
    }

    /// Lets go of the source. The task that reads it ends by itself once the source does.
    pub fn release(&self) {
        self.source.lock().take();
    }

    fn end(&self, fault: Option<String>) {
        self.output.end(fault);
        self.release();
    }

    /// Ends the output, and waits until nothing holds the source any more.
    pub async fn stop(&self) {
        self.end(None);
        let task = self.task.lock().take();
        if let Some(task) = task {
            task.abort();
            let _ = task.await;
        }
    }
}
