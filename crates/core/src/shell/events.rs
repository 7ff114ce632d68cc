//! A command's latest output in order, for readers that the capture does not wait for.

use std::collections::VecDeque;

use super::capture::Stream;
use super::errors::shell_error;
use crate::error::Result;

const LIMIT: usize = 8 * 1024 * 1024;
/// What a chunk costs besides its bytes.
const OVERHEAD: usize = 64;

pub type Batch = Vec<(Stream, Vec<u8>)>;

#[derive(Default)]
pub(super) struct Events {
    chunks: VecDeque<(Stream, Vec<u8>)>,
    dropped: usize,
    size: usize,
}

impl Events {
    pub fn push(&mut self, stream: Stream, bytes: &[u8]) {
        while self.size + bytes.len() > LIMIT
            && let Some((_, oldest)) = self.chunks.pop_front()
        {
            self.size -= oldest.len() + OVERHEAD;
            self.dropped += 1;
        }
        self.size += bytes.len() + OVERHEAD;
        self.chunks.push_back((stream, bytes.to_vec()));
    }

    /// The chunks that follow the first `seen`.
    pub fn after(&self, seen: usize) -> Result<Batch> {
        let overflow = || {
            let message = format!(
                "the reader fell more than {} MB behind, and events were dropped; the capture is not affected",
                LIMIT >> 20
            );
            shell_error("ERR_OVERFLOW", message)
        };
        let skipped = seen.checked_sub(self.dropped).ok_or_else(overflow)?;
        Ok(self.chunks.iter().skip(skipped).cloned().collect())
    }
}
