//! Tab stops.

/// For each column, whether it has a stop.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Tabs(Vec<bool>);

impl Tabs {
    pub fn new(cols: usize) -> Self {
        let mut tabs = Self(Vec::new());
        tabs.resize(cols);
        tabs
    }

    /// New columns get a stop at every eighth.
    pub fn resize(&mut self, cols: usize) {
        self.0.truncate(cols);
        self.0.extend((self.0.len()..cols).map(|x| x % 8 == 0 && x > 0));
    }

    pub fn set(&mut self, x: usize, on: bool) {
        self.0[x] = on;
    }

    pub fn clear(&mut self) {
        self.0.fill(false);
    }

    pub fn stops(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&x| self.0[x])
    }

    /// The stop that is `count` stops right of `x`, or `limit` if that comes first.
    pub fn after(&self, x: usize, count: usize, limit: usize) -> usize {
        (x + 1..limit).filter(|&x| self.0[x]).nth(count - 1).unwrap_or(limit)
    }

    /// The stop that is `count` stops left of `x`, or `limit` if that comes first.
    pub fn before(&self, x: usize, count: usize, limit: usize) -> usize {
        (limit..x).rev().filter(|&x| self.0[x]).nth(count - 1).unwrap_or(limit)
    }
}
