//! A bound on the memory that OSC 8 links take.

use std::sync::Arc;

/// While the links in use take more than this, new text gets no link.
const MAX_BYTES: usize = 32 << 20;
const OVERHEAD: usize = 48;
const FIRST_SWEEP: usize = 16 << 10;

#[derive(Clone, Default)]
pub(crate) struct Links {
    all: Vec<Arc<str>>,
    /// The size of the links that were in use at the last sweep.
    live: usize,
    asked_since: usize,
}

impl Links {
    pub fn add(&mut self, target: &str) -> Option<Arc<str>> {
        self.asked_since += target.len() + OVERHEAD;
        if self.asked_since > FIRST_SWEEP + self.live / 4 {
            self.all.retain(|link| Arc::strong_count(link) > 1);
            self.live = self.all.iter().map(|link| link.len() + OVERHEAD).sum();
            self.asked_since = 0;
        }
        if self.live > MAX_BYTES {
            return None;
        }
        if self.all.last().is_none_or(|last| **last != *target) {
            self.all.push(target.into());
        }
        self.all.last().cloned()
    }
}
