//! Answers to the program's queries. They bypass the queue, because the program waits for them.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::Session;
use crate::session::{Phase, State};

/// Beyond this, answers that the program does not read are dropped.
const MAX_PENDING: usize = 64 * 1024;

#[derive(Default)]
pub(crate) struct Replies {
    state: Mutex<Pending>,
    queued: Notify,
}

#[derive(Default)]
struct Pending {
    bytes: Vec<u8>,
    muted: bool,
}

impl Replies {
    pub fn queue(&self, replies: Vec<u8>) {
        if replies.is_empty() {
            return;
        }
        let mut pending = self.state.lock();
        if !pending.muted && pending.bytes.len() < MAX_PENDING {
            pending.bytes.extend(replies);
            self.queued.notify_one();
        }
    }

    /// Leaves queries to a real terminal that the output is being shown on.
    pub fn mute(&self, muted: bool) {
        self.state.lock().muted = muted;
    }

    pub fn are_pending(&self) -> bool {
        !self.state.lock().bytes.is_empty()
    }
}

impl Session {
    pub(crate) async fn send_replies(self: Arc<Self>) {
        let replies = &self.input.replies;
        let send = async {
            loop {
                replies.queued.notified().await;
                let _wire = self.input.wire.lock().await;
                let sink = self.sink.lock().clone();
                while replies.are_pending() {
                    let bytes = replies.state.lock().bytes.clone();
                    let written = sink.write(&bytes).await.unwrap_or(bytes.len());
                    replies.state.lock().bytes.drain(..written);
                }
            }
        };
        let over = |state: &mut State| (state.eof || state.phase == Phase::Closed).then_some(());
        tokio::select! {
            biased;
            () = self.until(&self.turned, over) => {}
            () = send => {}
        }
    }
}
