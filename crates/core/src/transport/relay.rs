//! The input of a stream that JavaScript drives, or of a shell's command.

use std::io;

use tokio::sync::watch;

/// Keeps a large write from sitting whole in a stream's own buffer, where its progress cannot be seen.
const CHUNK_SIZE: usize = 64 * 1024;

/// Hands input, a chunk at a time, to a consumer that takes it when it is ready.
#[derive(Default)]
pub struct Relay(watch::Sender<Chunk>);

#[derive(Default)]
enum Chunk {
    #[default]
    Idle,
    Offered(Vec<u8>),
    Taken,
    Failed(String),
}

impl Relay {
    pub(crate) async fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        let bytes = &bytes[..bytes.len().min(CHUNK_SIZE)];
        // A write that timed out may still be under way.
        self.idle().await?;
        self.0.send_replace(Chunk::Offered(bytes.to_vec()));
        self.idle().await.map(|()| bytes.len())
    }

    async fn idle(&self) -> io::Result<()> {
        let mut changes = self.0.subscribe();
        match changes.wait_for(|chunk| matches!(chunk, Chunk::Idle | Chunk::Failed(_))).await.as_deref() {
            Ok(Chunk::Failed(reason)) => Err(io::Error::other(reason.clone())),
            _ => Ok(()),
        }
    }

    /// The next chunk. Call `finish` when it has been written.
    pub async fn take(&self) -> Vec<u8> {
        let _ = self.0.subscribe().wait_for(|chunk| matches!(chunk, Chunk::Offered(_))).await;
        match self.0.send_replace(Chunk::Taken) {
            Chunk::Offered(bytes) => bytes,
            _ => Vec::new(),
        }
    }

    /// After a failure, every later write fails for the same reason.
    pub fn finish(&self, failure: Option<String>) {
        self.0.send_replace(failure.map_or(Chunk::Idle, Chunk::Failed));
    }
}
