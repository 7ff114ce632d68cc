//! Where input goes.

use std::io;
use std::sync::Arc;

use glasstty_process::{Channel, Mode, Pty};
use tokio::sync::watch;

/// Keeps a large write from sitting whole in a stream's own buffer, where its progress cannot be seen.
const RELAY_CHUNK: usize = 64 * 1024;

#[derive(Clone)]
pub(crate) enum Sink {
    /// `echo` is how the terminal started out.
    Terminal {
        pty: Arc<Pty>,
        echo: bool,
    },
    Pipe(Arc<Channel>),
    Relay(Arc<Relay>),
    /// The session only reads another's stderr.
    Stderr,
    /// With the reason why there is none.
    None(&'static str),
}

impl Sink {
    pub fn pty(&self) -> Option<&Arc<Pty>> {
        match self {
            Self::Terminal { pty, .. } => Some(pty),
            _ => None,
        }
    }

    pub fn mode(&self) -> Option<Mode> {
        self.pty()?.mode().ok()
    }

    /// Whether the program itself has turned echo off, and stayed in line mode.
    pub fn asks_for_password(&self, mode: Option<Mode>) -> bool {
        matches!(self, Self::Terminal { echo: true, .. })
            && mode.is_some_and(|mode| mode.is_line_mode() && !mode.echoes())
    }

    pub fn has_unread(&self) -> bool {
        match self {
            Self::Terminal { pty, .. } => pty.has_unread(),
            Self::Pipe(pipe) => pipe.has_unread(),
            Self::Relay(_) | Self::Stderr | Self::None(_) => false,
        }
    }

    /// Writes some of `bytes`, waiting until there is room.
    pub async fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Terminal { pty, .. } => pty.master().write(bytes).await,
            Self::Pipe(pipe) => pipe.write(bytes).await,
            Self::Relay(relay) => relay.write(&bytes[..bytes.len().min(RELAY_CHUNK)]).await,
            Self::Stderr => Err(io::Error::other("stderr takes no input; send to the process itself")),
            Self::None(reason) => Err(io::Error::other(*reason)),
        }
    }
}

/// Hands input, a chunk at a time, to a consumer that is not a descriptor.
#[derive(Default)]
pub struct Relay(watch::Sender<Handover>);

#[derive(Default)]
enum Handover {
    #[default]
    Idle,
    Offered(Vec<u8>),
    Taken,
    Failed(String),
}

impl Relay {
    async fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        // A write that timed out may still be under way.
        self.idle().await?;
        self.0.send_replace(Handover::Offered(bytes.to_vec()));
        self.idle().await.map(|()| bytes.len())
    }

    async fn idle(&self) -> io::Result<()> {
        let mut changes = self.0.subscribe();
        match changes.wait_for(|handover| matches!(handover, Handover::Idle | Handover::Failed(_))).await.as_deref() {
            Ok(Handover::Failed(reason)) => Err(io::Error::other(reason.clone())),
            _ => Ok(()),
        }
    }

    /// The next chunk. Call `finish` when it has been written.
    pub async fn take(&self) -> Vec<u8> {
        let _ = self.0.subscribe().wait_for(|handover| matches!(handover, Handover::Offered(_))).await;
        match self.0.send_replace(Handover::Taken) {
            Handover::Offered(bytes) => bytes,
            _ => Vec::new(),
        }
    }

    /// After a failure, every later write fails for the same reason.
    pub fn finish(&self, failure: Option<String>) {
        self.0.send_replace(failure.map_or(Handover::Idle, Handover::Failed));
    }
}
