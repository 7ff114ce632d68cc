//! A time at which long work is cut short.

use std::time::{Duration, Instant};

#[derive(Clone, Copy, Default)]
pub struct Deadline {
    /// `None` if there is no limit.
    at: Option<Instant>,
    grace: u32,
}

impl Deadline {
    /// It does not pass before it has been asked `grace` times, so that a little work gets done even on a busy machine.
    pub fn after(time: Duration, grace: u32) -> Self {
        Self { at: Some(Instant::now() + time), grace }
    }

    pub fn is_set(&self) -> bool {
        self.at.is_some()
    }

    /// Ask this before each piece of work.
    pub fn has_passed(&mut self) -> bool {
        if self.grace > 0 {
            self.grace -= 1;
            return false;
        }
        self.at.is_some_and(|at| Instant::now() >= at)
    }
}
