//! Lets a key that makes a signal, such as Ctrl+C, past input that is stuck ahead of it in the queue.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::watch;

use crate::error::{Error, Kind, Result};

#[derive(Default)]
pub(super) struct Interrupts {
    /// How many such keys are in the queue.
    waiting: watch::Sender<usize>,
    /// Whether input has given way to one, so that all that is queued ahead of it does too.
    giving_way: AtomicBool,
}

/// One such key, until it reaches the head of the queue.
pub(super) struct Waiting<'a>(&'a Interrupts);

impl Interrupts {
    pub fn announce(&self) -> Waiting<'_> {
        self.waiting.send_modify(|count| *count += 1);
        Waiting(self)
    }

    /// Fails if the input before this one gave way.
    pub fn check(&self) -> Result<()> {
        if self.giving_way.load(Ordering::Relaxed) { Err(discarded()) } else { Ok(()) }
    }

    /// Resolves once `patience` has passed and such a key is in the queue.
    pub async fn waiting_after(&self, patience: Duration) {
        tokio::time::sleep(patience).await;
        let _ = self.waiting.subscribe().wait_for(|count| *count > 0).await;
    }

    /// Gives way to such a key once `work` has been stuck for `patience`.
    pub async fn unless_interrupted<T>(&self, patience: Duration, work: impl Future<Output = T>) -> Result<T> {
        let interrupted = async {
            self.waiting_after(patience).await;
            self.giving_way.store(true, Ordering::Relaxed);
        };
        tokio::select! {
            biased;
            value = work => Ok(value),
            () = interrupted => Err(discarded()),
        }
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.waiting.send_modify(|count| *count -= 1);
        self.0.giving_way.store(false, Ordering::Relaxed);
    }
}

fn discarded() -> Error {
    Error::new(Kind::Input, "the program was not reading, and the input was discarded for Ctrl+C")
}
