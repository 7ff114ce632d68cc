//! How the parts of a session wake whatever waits for them.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::Notify;
use tokio::sync::futures::Notified;

/// A part makes its change first, and announces it here afterwards.
#[derive(Default)]
pub(crate) struct Changes {
    version: AtomicU64,
    any: Notify,
    /// Stays silent on output, so that what waits for other things sleeps through a flood.
    besides_output: Notify,
}

impl Changes {
    /// Grows with every change.
    pub fn version(&self) -> u64 {
        self.version.load(Ordering::SeqCst)
    }

    pub fn announce_output(&self) {
        self.version.fetch_add(1, Ordering::SeqCst);
        self.any.notify_waiters();
    }

    pub fn announce(&self) {
        self.announce_output();
        self.besides_output.notify_waiters();
    }

    /// Resolves on the first change after this call, even if it is awaited later.
    pub fn next(&self) -> Notified<'_> {
        self.any.notified()
    }

    pub fn next_besides_output(&self) -> Notified<'_> {
        self.besides_output.notified()
    }

    /// Waits until `ready` gives a value, trying it after each change.
    pub async fn until<T>(&self, ready: impl FnMut() -> Option<T>) -> T {
        until(&self.any, ready).await
    }

    /// Like `until`, for what output cannot bring about.
    pub async fn until_ignoring_output<T>(&self, ready: impl FnMut() -> Option<T>) -> T {
        until(&self.besides_output, ready).await
    }
}

async fn until<T>(signal: &Notify, mut ready: impl FnMut() -> Option<T>) -> T {
    loop {
        let fired = signal.notified();
        if let Some(value) = ready() {
            return value;
        }
        fired.await;
    }
}
