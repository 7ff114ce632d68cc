//! The places in the recording that someone still needs.

/// How far a tap may fall behind before reading pauses.
pub const TAP_SLACK: u64 = 4 * 1024 * 1024;
/// The id of the hold on a program's first output.
const START: u64 = 0;

#[derive(Default)]
pub struct Holds {
    entries: Vec<Entry>,
    last_id: u64,
}

struct Entry {
    id: u64,
    offset: u64,
    slack: u64,
}

impl Holds {
    pub fn hold_start(&mut self) {
        self.entries.push(Entry { id: START, offset: 0, slack: TAP_SLACK });
    }

    pub fn release_start(&mut self) {
        self.remove(START);
    }

    /// Returns the new hold's id.
    pub fn add(&mut self, offset: u64, slack: u64) -> u64 {
        self.last_id += 1;
        self.entries.push(Entry { id: self.last_id, offset, slack });
        self.last_id
    }

    pub fn advance(&mut self, id: u64, offset: u64) {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.id == id) {
            entry.offset = offset;
        }
    }

    pub fn remove(&mut self, id: u64) {
        self.entries.retain(|entry| entry.id != id);
    }

    pub fn oldest(&self) -> u64 {
        self.entries.iter().map(|entry| entry.offset).min().unwrap_or(u64::MAX)
    }

    /// Whether one is further from the recording's `end` than its slack allows.
    pub fn are_behind(&self, end: u64) -> bool {
        self.entries.iter().any(|entry| end.saturating_sub(entry.offset) > entry.slack)
    }
}
