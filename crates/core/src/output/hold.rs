//! Lets a reader of the recording miss nothing: the recording keeps what it needs, and reading pauses while it is too
//! far behind.

use std::sync::Arc;

use super::store::Output;

pub(super) struct Hold {
    output: Arc<Output>,
    id: u64,
}

impl Hold {
    pub fn new(output: &Arc<Output>, offset: u64, slack: u64) -> Self {
        Self { output: output.clone(), id: output.change_holds(|holds| holds.add(offset, slack)) }
    }

    pub fn advance(&self, offset: u64) {
        self.output.change_holds(|holds| holds.advance(self.id, offset));
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.output.change_holds(|holds| holds.remove(self.id));
    }
}
