//! Past frames, made by replaying the recording, so that they never depend on how reads fell.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use glasstty_vt::{Config, Frame, MAX_ROWS};

use super::frame::same_cells;
use super::live::Screen;
use super::search::Query;
use crate::recording::{Origin, Recording};
use crate::replay::RecordingReplay;

/// How many bytes a search replays at a time. Its scrollback has room for a line from each.
const STEP: u64 = 16 * 1024;
/// After this long, a failure report starts no further search of the past.
const LOOK_BACK: Duration = Duration::from_millis(20);
/// The end of the sequence that clears the scrollback.
const CLEAR_HISTORY: &[u8] = b"[3J";

/// A replay that reports only what the program showed after a mark.
struct Since {
    replay: RecordingReplay,
    /// What stood on the screen at the mark. It ends after the mark, but was not shown after it.
    stale: Option<Frame>,
    dropped: bool,
}

impl Since {
    fn new(recording: &Recording, config: &Config, origin: &Origin, mark: u64) -> Self {
        let mut replay = RecordingReplay::new(origin, config);
        let dropped = origin.offset > mark;
        replay.advance(recording, mark.max(origin.offset), None);
        Self { stale: (mark > 0 && !dropped).then(|| replay.frame()), replay, dropped }
    }

    fn advance(&mut self, recording: &Recording, end: u64, mut on_frame: impl FnMut(Frame)) {
        let mut report = |frame| {
            if !self.stale.take().is_some_and(|stale| same_cells(&stale, &frame)) {
                on_frame(frame);
            }
        };
        self.replay.advance(recording, end, Some(&mut report));
    }
}

/// A session's past at one moment, ready to be replayed on another thread.
pub struct Past {
    recording: Recording,
    config: Config,
    latest: Frame,
}

impl Past {
    pub(crate) fn new(recording: Recording, screen: &mut Screen) -> Self {
        Self { recording, config: screen.config().clone(), latest: screen.frame() }
    }

    /// The last `count` frames since `mark`, oldest first.
    pub fn frames(&self, mark: u64, count: usize) -> Vec<Frame> {
        // From the earliest origin, so that each frame has its scrollback.
        let mut since = Since::new(&self.recording, &self.config, &self.recording.origin(0), mark);
        let mut frames = VecDeque::new();
        let keep = |frames: &mut VecDeque<Frame>, frame| {
            frames.push_back(frame);
            if frames.len() > count {
                frames.pop_front();
            }
        };
        since.advance(&self.recording, self.recording.end(), |frame| keep(&mut frames, frame));
        if frames.back().is_none_or(|last| !same_cells(last, &self.latest)) {
            keep(&mut frames, self.latest.clone());
        }
        frames.into()
    }

    /// Looks further and further back for a moment. `None` if that does not reach the start.
    pub(crate) fn showed_lately(&self, query: &Query) -> Option<bool> {
        let (started, mut reach) = (Instant::now(), STEP);
        loop {
            let mark = self.recording.end().saturating_sub(reach);
            let Verdict { shown, dropped } = PastSearch::new(query.clone(), mark).search(self);
            if shown || (mark == 0 && !dropped) {
                return Some(shown);
            }
            if dropped || started.elapsed() > LOOK_BACK {
                return None;
            }
            reach *= 4;
        }
    }
}

/// Looks for text in every frame and in every line that scrolled away, replaying each byte only once.
pub struct PastSearch {
    query: Query,
    mark: u64,
    since: Option<Since>,
    /// How many lines had scrolled away at the mark, and how many have been searched.
    scrolled: (u64, u64),
    verdict: Verdict,
}

#[derive(Clone, Copy, Default, serde::Serialize, ts_rs::TS)]
pub struct Verdict {
    pub shown: bool,
    /// Some of the history is gone, so absence proves nothing.
    pub dropped: bool,
}

impl PastSearch {
    pub fn new(query: Query, mark: u64) -> Self {
        Self { query, mark, since: None, scrolled: (0, 0), verdict: Verdict::default() }
    }

    pub fn search(&mut self, past: &Past) -> Verdict {
        let Past { recording, config, latest } = past;
        let Self { query, mark, since, scrolled, verdict } = self;
        verdict.shown |= query.is_in_rows(latest, query.screen_rows(latest));
        if verdict.shown {
            return *verdict;
        }
        if since.as_ref().is_some_and(|since| since.replay.offset() < recording.origin(0).offset) {
            *since = None;
        }
        let since = since.get_or_insert_with(|| {
            let config = Config { scrollback: STEP as usize + usize::from(MAX_ROWS), ..config.clone() };
            let mut since = Since::new(recording, &config, &recording.origin(*mark), *mark);
            let at_mark = since.replay.frame().scrolled();
            *scrolled = (at_mark, at_mark);
            verdict.dropped |= since.dropped;
            since
        });
        // A match may begin in lines that were searched before, so a screenful of those is searched again.
        let mut search = |frame: &Frame, whole: bool| {
            let (fresh, since_mark) =
                (frame.scrolled().saturating_sub(scrolled.1), frame.scrolled().saturating_sub(scrolled.0));
            scrolled.1 = scrolled.1.max(frame.scrolled());
            let lines = if fresh == 0 || query.within.is_some() {
                0
            } else {
                (fresh + u64::from(frame.rows())).min(since_mark)
            };
            let (top, screen) = (-((lines as usize).min(frame.scrollback_len()) as isize), query.screen_rows(frame));
            query.is_in_rows(frame, if whole { screen.start + top..screen.end } else { top..0 })
        };
        loop {
            let end = end_of_step(recording, since.replay.offset());
            since.advance(recording, end, |frame| verdict.shown = verdict.shown || search(&frame, true));
            verdict.shown = verdict.shown || search(&since.replay.frame(), end == recording.end());
            if verdict.shown || end == recording.end() {
                return *verdict;
            }
        }
    }
}

/// A step stops short of clearing the scrollback, whose lines would otherwise go unsearched.
fn end_of_step(recording: &Recording, start: u64) -> u64 {
    let end = recording.end().min(start + STEP);
    let ahead = recording.bytes(start..end + CLEAR_HISTORY.len() as u64);
    memchr::memmem::find_iter(&ahead, CLEAR_HISTORY).find(|&at| at > 0).map_or(end, |at| end.min(start + at as u64))
}
