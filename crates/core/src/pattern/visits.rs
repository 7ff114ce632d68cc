//! Remembers where the matcher has been, so that it never tries the same thing twice.

use std::ops::RangeInclusive;

/// 32 MB. Visits further on are not remembered, which only costs steps.
const MAX_WORDS: usize = 4 * 1024 * 1024;
const WORD: usize = u64::BITS as usize;

/// A row of bits for each offset from `first_offset` on, with two for each junction.
pub struct Visits {
    words: Vec<u64>,
    row_length: usize,
    first_offset: usize,
}

impl Visits {
    pub fn new(junction_count: usize) -> Self {
        Self { words: Vec::new(), row_length: 2 * junction_count, first_offset: 0 }
    }

    /// Says that no offset before `offset` will be visited again.
    pub fn advance(&mut self, offset: usize) {
        if self.row_start(offset) / WORD >= self.words.len() {
            self.words.clear();
            self.first_offset = offset;
        }
    }

    /// Notes a visit, and says whether it is the first. In an empty round a path has fewer ways on, so it counts apart.
    #[inline(always)]
    pub fn is_first(&mut self, junction: usize, offset: usize, in_empty_round: bool) -> bool {
        let bit = self.row_start(offset) + 2 * junction + usize::from(in_empty_round);
        let (index, mask) = (bit / WORD, 1 << (bit % WORD));
        if index >= self.words.len() {
            if index >= MAX_WORDS {
                return true;
            }
            self.words.resize(index + 1, 0);
        }
        let is_first = self.words[index] & mask == 0;
        self.words[index] |= mask;
        is_first
    }

    /// Forgets the visits at these offsets, and perhaps a few next to them.
    pub fn forget(&mut self, offsets: RangeInclusive<usize>) {
        let end = self.row_start(offsets.end() + 1).div_ceil(WORD).min(self.words.len());
        let start = (self.row_start(*offsets.start()) / WORD).min(end);
        self.words[start..end].fill(0);
    }

    #[inline(always)]
    fn row_start(&self, offset: usize) -> usize {
        (offset - self.first_offset) * self.row_length
    }
}
