//! One call of `expect`, `check` or `waitForOutput`.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::buffer::Buffer;
use super::hold::Hold;
use super::holds::TAP_SLACK;
use super::scan::{Found, Haystack, Pattern, Scan};
use super::shown::{earlier_text, text_without_echoes};
use super::view::{DroppedText, SharedView, View};
use crate::journal::{EventKind, Journal};
use crate::pattern::{Budget, Captures, GaveUp};
use crate::secrets::{CONTEXT, Earlier, SafeText, SecretStore};

/// A longer `after` is copied only if it is read, or taking a large buffer line by line would be quadratic.
const EAGER_AFTER: u64 = 4096;
/// An error has no more of the buffer than this, so that making it takes little time.
const MAX_UNMATCHED: usize = 1024 * 1024;
const LINE_BATCHES: Range<usize> = 8..4096;

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct ExpectOptions {
    patterns: Vec<Pattern>,
    raw: bool,
    window: usize,
    consume: bool,
    /// Search all the output from this mark on, and not the buffer.
    since: Option<u64>,
}

#[derive(Serialize, TS)]
pub struct Match {
    index: usize,
    text: String,
    #[serde(flatten)]
    captures: Captures,
    truncated: bool,
    /// `None` if it is long; then the excerpt has it.
    after: Option<String>,
}

/// What a look at the output gave.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Finding {
    Nothing,
    /// `take` gives the match.
    Found,
    /// An expression needs more time. The next look goes on with it.
    Unfinished,
    /// JavaScript must try its functions on these first. The last may start where the pattern `rival` matches.
    Lines {
        lines: Vec<String>,
        rival: Option<usize>,
    },
}

/// Text of the buffer that is copied only on demand.
pub struct Excerpt {
    view: SharedView,
    dropped: Arc<OnceLock<DroppedText>>,
    range: Range<u64>,
}

impl Excerpt {
    pub fn text(&self) -> String {
        let view = self.view.lock();
        let Some(DroppedText { base, text }) = self.dropped.get() else {
            return view.slice(self.range.clone()).to_owned();
        };
        text[(self.range.start - base) as usize..(self.range.end - base) as usize].to_owned()
    }
}

/// A match with the text around it.
pub struct Taken {
    pub found: Match,
    pub before: String,
    /// The text after it, if that is too long to be part of `found`.
    pub after: Option<Excerpt>,
}

pub struct Expectation {
    buffer: Arc<Buffer>,
    journal: Arc<Journal>,
    secrets: Arc<SecretStore>,
    options: ExpectOptions,
    view: SharedView,
    hold: Hold,
    /// The positions up to which the patterns, and the line functions, have found nothing.
    searched: u64,
    offered: u64,
    /// Where the buffer began when they did. A new beginning can make a new match.
    origin: u64,
    /// How far each pattern has come in the text that ended at `cleared_end`; see `Scan`.
    cleared: Vec<usize>,
    cleared_end: u64,
    /// An expression cannot get past a place in the buffer, and more output will not change that.
    stuck: Option<GaveUp>,
    found: Option<Found>,
    lines: Vec<(Range<usize>, usize)>,
}

impl Expectation {
    pub(crate) fn new(
        options: ExpectOptions,
        buffer: Arc<Buffer>,
        journal: Arc<Journal>,
        secrets: Arc<SecretStore>,
    ) -> Self {
        let output = buffer.output();
        let view = match options.since {
            Some(mark) => Arc::new(Mutex::new(output.with_recording(|it| View::new(it, mark, options.raw)))),
            None => buffer.view(Some(options.raw)),
        };
        let offset = view.lock().offset.max(output.with_recording(|recording| recording.start()));
        let hold = Hold::new(output, offset, TAP_SLACK.max(buffer.limit() as u64));
        Self {
            buffer,
            journal,
            secrets,
            cleared: vec![0; options.patterns.len()],
            cleared_end: 0,
            stuck: None,
            options,
            view,
            hold,
            searched: 0,
            offered: 0,
            origin: 0,
            found: None,
            lines: Vec::new(),
        }
    }

    /// Without `fresh`, it goes on with the text that it already has. Without `may_resume`, it is never `Unfinished`.
    pub fn look(&mut self, fresh: bool, may_resume: bool) -> Result<Finding, GaveUp> {
        let mut starts_over = false;
        if self.options.since.is_none() {
            let current = self.buffer.view(Some(self.options.raw));
            if !Arc::ptr_eq(&current, &self.view) {
                (self.view, self.searched, self.offered) = (current, 0, 0);
                starts_over = true;
            }
        }
        let mut view = self.view.lock();
        if starts_over || view.consumed != self.origin {
            (self.searched, self.stuck) = (0, None);
            self.cleared.fill(0);
        }
        if let Some(gave_up) = &self.stuck {
            return Err(gave_up.clone());
        }
        if fresh {
            let unsearched = (view.end() - self.searched.min(view.end())) as usize;
            let limit = self.buffer.limit().max(self.options.window.saturating_mul(4));
            view.trim(limit + unsearched);
            self.buffer.bring_up_to_date(&mut view);
            self.hold.advance(view.offset);
        }
        // More text can complete a match that starts earlier.
        if (self.origin, self.cleared_end) != (view.consumed, view.end()) {
            self.cleared.fill(0);
        }
        (self.origin, self.cleared_end) = (view.consumed, view.end());

        let index = |position: u64| position.saturating_sub(view.consumed) as usize;
        let haystack = Haystack {
            text: view.unconsumed(),
            searched: index(self.searched),
            window: self.options.window,
            truncated: view.truncated,
            eof: view.eof,
        };
        let judged = self.options.patterns.iter().any(|pattern| matches!(pattern, Pattern::LineFunction));
        let batch = if judged { (self.lines.len() * 2).clamp(LINE_BATCHES.start, LINE_BATCHES.end) } else { 0 };
        self.lines =
            haystack.lines(index(self.offered)).filter(|(_, end)| *end > index(self.offered)).take(batch).collect();
        // A match beyond these lines has to wait until they have been judged.
        let reach = self.lines.last().map_or(haystack.text.len(), |(line, _)| line.start);
        let progress_before: usize = self.cleared.iter().sum();
        let mut scan = Scan { haystack, cleared: &mut self.cleared, budget: Budget::for_call() };
        self.found = match scan.earliest(&self.options.patterns, reach) {
            Ok(found) => found,
            Err(_) if may_resume && self.cleared.iter().sum::<usize>() > progress_before => {
                return Ok(Finding::Unfinished);
            }
            Err(gave_up) => return Err(self.stuck.insert(gave_up).clone()),
        };
        let rival = self.found.as_ref().map(|found| (found.range.start, found.index));
        match rival {
            Some((start, _)) => self.lines.retain(|(line, _)| line.start <= start),
            None => self.searched = self.searched.max(view.consumed + reach as u64),
        }
        if let Some((last, end)) = self.lines.last() {
            self.offered = view.consumed + *end as u64;
            let lines = self.lines.iter().map(|(line, _)| haystack.text[line.clone()].to_owned()).collect();
            return Ok(Finding::Lines {
                lines,
                rival: rival.filter(|(start, _)| *start == last.start).map(|(_, index)| index),
            });
        }
        if self.found.is_none() && view.eof {
            self.found = self.at_end(&view, |pattern| matches!(pattern, Pattern::Eof));
        }
        Ok(if self.found.is_some() { Finding::Found } else { Finding::Nothing })
    }

    /// Makes line `line` of the last batch the match of the function at `index`.
    pub fn accept_line(&mut self, line: usize, index: usize) {
        self.found = self.lines.get(line).cloned().map(|(range, consumed)| Found {
            index,
            range,
            consumed,
            captures: Captures::default(),
        });
    }

    /// Makes the timeout the match, if it is listed.
    pub fn accept_timeout(&mut self) {
        let view = self.view.lock();
        self.origin = view.consumed;
        self.found = self
            .at_end(&view, |pattern| matches!(pattern, Pattern::Timeout))
            .map(|found| Found { consumed: 0, ..found });
    }

    fn at_end(&self, view: &View, wanted: impl Fn(&Pattern) -> bool) -> Option<Found> {
        let end = view.unconsumed().len();
        Some(Found {
            index: self.options.patterns.iter().position(wanted)?,
            range: end..end,
            consumed: end,
            captures: Captures::default(),
        })
    }

    pub fn take(&mut self) -> Option<Taken> {
        let Found { index, range, consumed, captures } = self.found.take()?;
        let mut view = self.view.lock();
        // A line function may itself have used the buffer.
        let text = Some(view.unconsumed()).filter(|_| view.consumed == self.origin)?;
        let limit = self.buffer.limit();
        let kept = text.ceil_char_boundary(range.start.saturating_sub(limit));
        let before = text[kept..range.start].to_owned();
        let matched = self.origin + range.start as u64..self.origin + range.end as u64;
        let rest = self.origin + consumed as u64..view.end();
        let after = (rest.end - rest.start <= EAGER_AFTER).then(|| view.slice(rest.clone()).to_owned());
        let found =
            Match { index, text: text[range].to_owned(), captures, truncated: view.truncated || kept > 0, after };
        if self.options.consume && !matches!(self.options.patterns[index], Pattern::Timeout) {
            view.consume(rest.start);
            self.offered = rest.start;
            let mut pieces = ["", found.text.as_str(), ""];
            if !self.secrets.current().is_empty() {
                let after = view.slice(matched.end..view.end());
                (pieces[0], pieces[2]) =
                    (view.context_before(matched.start), &after[..after.floor_char_boundary(CONTEXT)]);
            }
            self.journal.push(self.buffer.output().place(), EventKind::Matched(Arc::new(pieces.map(String::from))));
            self.buffer.output().note_consumed();
        }
        let after = found.after.is_none().then(|| Excerpt {
            view: self.view.clone(),
            dropped: view.dropped.clone(),
            range: rest,
        });
        Some(Taken { found, before, after })
    }

    /// The end of what it searched in vain.
    pub fn unmatched(&self) -> SafeText {
        let view = self.view.lock();
        let secrets = self.secrets.current();
        let text = view.unconsumed();
        let cut = text.ceil_char_boundary(text.len().saturating_sub(MAX_UNMATCHED));
        let recent = view.offset.saturating_sub(MAX_UNMATCHED as u64)..view.offset;
        if !secrets.has_echo_in(recent.clone()) {
            return secrets.redact_end(&self.text_before(&view, view.consumed + cut as u64), &text[cut..]);
        }
        let recording = self.buffer.output().recording();
        let start = view.consumed_offset(&recording).max(recent.start).max(recording.start()).min(recent.end);
        let text = text_without_echoes(&recording, start..recent.end, view.raw, &secrets);
        secrets.redact_end(&earlier_text(&recording, start), &text)
    }

    /// The text just before `position`. Near the start of the view, the recording may have more of it.
    fn text_before(&self, view: &View, position: u64) -> Earlier {
        let own = view.context_before(position);
        let mut earlier = match view.first_offset {
            Some(offset) if own.len() < CONTEXT => self.buffer.output().with_recording(|it| earlier_text(it, offset)),
            _ => Earlier { text: String::new(), is_cut: true },
        };
        earlier.text += own;
        earlier
    }
}
