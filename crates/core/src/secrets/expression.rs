//! Finds the secrets that are given as regular expressions, in bounded time.

use std::ops::Range;

use crate::pattern::{Budget, Needle, Next};

/// After it has given up on this many lines of one text, an expression gets no more time for the others.
const MAX_GIVE_UPS: usize = 8;

/// Adds the matches in each line of `text` to `found`. A line on which the search gives up counts as a secret, whole.
pub fn locate_matches(pattern: &Needle, text: &[u8], found: &mut Vec<Range<usize>>) {
    let mut budget = Budget::small();
    let mut give_ups = 0;
    let mut start = 0;
    for line in text.split(|byte| matches!(byte, b'\n' | b'\r' | 0)) {
        for chunk in line.utf8_chunks() {
            let valid = chunk.valid();
            if give_ups < MAX_GIVE_UPS {
                budget.top_up(valid.len());
            }
            let searched = pattern.each_match(valid, &mut budget, |hit| {
                if !hit.range.is_empty() {
                    found.push(start + hit.range.start..start + hit.range.end);
                }
                Next::After
            });
            if searched.is_err() && !valid.is_empty() {
                found.push(start..start + valid.len());
                give_ups += 1;
            }
            start += valid.len() + chunk.invalid().len();
        }
        start += 1;
    }
}
