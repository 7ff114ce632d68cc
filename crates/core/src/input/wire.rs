//! The one way by which bytes reach the program.

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::transport::Transport;

pub(super) struct Wire {
    transport: Arc<Transport>,
    in_use: tokio::sync::Mutex<()>,
    /// Why nothing more can be written.
    closed: Mutex<Option<&'static str>>,
}

/// Held for the whole of a key or a paste, so that a reply to a query never lands inside one.
pub(super) struct Reserved<'a> {
    wire: &'a Wire,
    _in_use: tokio::sync::MutexGuard<'a, ()>,
}

impl Wire {
    pub fn new(transport: Arc<Transport>) -> Self {
        Self { transport, in_use: tokio::sync::Mutex::default(), closed: Mutex::new(None) }
    }

    pub async fn reserve(&self) -> Reserved<'_> {
        Reserved { wire: self, _in_use: self.in_use.lock().await }
    }

    pub fn close(&self, reason: &'static str) {
        *self.closed.lock() = Some(reason);
        self.transport.close_input();
    }

    pub fn is_closed(&self) -> bool {
        self.closed.lock().is_some()
    }
}

impl Reserved<'_> {
    /// Writes some of `bytes`, waiting until there is room.
    pub async fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(reason) = *self.wire.closed.lock() {
            return Err(io::Error::other(reason));
        }
        self.wire.transport.write(bytes).await
    }
}
