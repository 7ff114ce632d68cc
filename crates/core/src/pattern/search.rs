//! Walks through one text: the prefilter skips to where a match could start, and the matcher tries there.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::budget::{Budget, GaveUp};
use super::compiled::Compiled;
use super::hit::Hit;
use super::matcher::{Exhausted, Matcher};
use super::reading::{Direction, Text};

/// After a false alarm the matcher goes on alone for this many bytes, since the next is likely to be near.
const UNAIDED_STRETCH: usize = 32;
/// The automaton may read far past each match. It may read the text this many times, which keeps the total linear.
const AUTOMATON_PASSES: usize = 3;

pub struct Search<'a> {
    regex: &'a Arc<Compiled>,
    text: Text<'a>,
    matcher: Matcher<'a>,
    steps: &'a mut i64,
    /// How many more bytes the automaton may read.
    automaton_credit: usize,
    /// Where the text that every match needs was last seen.
    required_at: Option<usize>,
}

impl<'a> Search<'a> {
    /// Nothing before `from` will be asked for.
    pub fn new(regex: &'a Arc<Compiled>, text: &'a str, from: usize, budget: &'a mut Budget) -> Self {
        let program = &regex.program;
        let length = text.len() - from;
        let steps = budget.steps(program.is_linear, length);
        let text = Text { text, reading: program.reading };
        let matcher = Matcher::new(program, text, *steps);
        Self { regex, text, matcher, steps, automaton_credit: AUTOMATON_PASSES * length, required_at: None }
    }

    /// The first match that starts in `starts`, which lies beyond the start of the one before.
    pub fn find(&mut self, starts: RangeInclusive<usize>) -> Result<Option<Hit>, GaveUp> {
        let found = self.try_each_start(starts);
        *self.steps = self.matcher.steps_left;
        found
    }

    fn try_each_start(&mut self, starts: RangeInclusive<usize>) -> Result<Option<Hit>, GaveUp> {
        let (mut start, last_start) = starts.into_inner();
        let last_start = if self.regex.is_sticky { 0 } else { last_start };
        let mut unaided_until = start;
        while start <= last_start {
            if start >= unaided_until {
                match self.next_candidate(start, last_start) {
                    Some(candidate) if candidate <= last_start => start = candidate,
                    _ => break,
                }
                unaided_until = start + UNAIDED_STRETCH;
            }
            match self.matcher.match_at(start) {
                Ok(Some(end)) => return Ok(Some(self.hit(start..end))),
                Ok(None) => {}
                Err(Exhausted) => {
                    let reached = self.text.text.floor_char_boundary(start);
                    return Err(GaveUp { regex: self.regex.clone(), reached });
                }
            }
            let Some((_, next)) = self.text.read(start, Direction::Forward) else { break };
            start = next;
        }
        Ok(None)
    }

    /// The first offset from `from` on that the prefilter cannot rule out.
    fn next_candidate(&mut self, from: usize, last_start: usize) -> Option<usize> {
        let (prefilter, text) = (&self.regex.prefilter, self.text.text);
        if let Some(required) = &prefilter.required
            && self.required_at.is_none_or(|offset| offset < from)
        {
            let end = if prefilter.required_comes_first { last_start + required.needle().len() } else { text.len() };
            self.required_at = Some(from + required.find(&text.as_bytes()[from..end.min(text.len())])?);
        }
        let Some(automaton) = prefilter.automaton.as_ref().filter(|_| self.automaton_credit > 0) else {
            return Some(from);
        };
        let Some(candidate) = automaton.candidate(text, from) else {
            self.automaton_credit = 0;
            return Some(from);
        };
        self.automaton_credit = self.automaton_credit.saturating_sub(candidate.cost);
        Some(text.floor_char_boundary(candidate.start?).max(from))
    }

    fn hit(&self, range: Range<usize>) -> Hit {
        let group_count = self.regex.group_names.len();
        let groups = (0..group_count).map(|group| self.matcher.group(group).map(|range| self.whole_characters(range)));
        Hit { range: self.whole_characters(range), groups: groups.collect(), regex: Some(self.regex.clone()) }
    }

    /// Half a character counts as all of it.
    fn whole_characters(&self, range: Range<usize>) -> Range<usize> {
        let start = self.text.text.floor_char_boundary(range.start);
        start..if range.is_empty() { start } else { self.text.text.ceil_char_boundary(range.end) }
    }
}
