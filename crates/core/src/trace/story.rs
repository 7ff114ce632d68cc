//! Plays a trace on our own emulator, and finds the frames before and after each step.

use std::time::Duration;

use glasstty_vt::{Config, Frame};
use serde::Serialize;

use super::timeline::{Event, Outcome, Step, Trace};
use crate::replay::Replay;
use crate::runtime::to_millis;
use crate::screen::same_cells;
use crate::secrets::{SafeFrame, Secrets};

/// Frames are thinned out once they have this many cells in all, which is 5,000 frames of 80 by 24.
const MAX_CELLS: usize = 5000 * 80 * 24;
const FRAME_LIMITS: std::ops::RangeInclusive<usize> = 16..=5000;
/// With none at all, each line that scrolls away would end a frame.
const SCROLLBACK: usize = 1;

/// What the viewer shows.
#[derive(Serialize)]
pub struct Story<'a> {
    pub title: &'a str,
    status: &'a str,
    notes: Vec<String>,
    steps: Vec<Scene<'a>>,
    #[serde(skip)]
    shots: Vec<Shot>,
}

/// A step with its times in milliseconds, and its frames by index.
#[derive(Serialize)]
struct Scene<'a> {
    #[serde(flatten)]
    step: &'a Step,
    start: f64,
    duration: Option<f64>,
    before: usize,
    after: usize,
}

struct Shot {
    at: Duration,
    frame: Frame,
    /// Counts every frame, also those that were thinned out.
    number: usize,
    /// A step shows it.
    pinned: bool,
}

impl Story<'_> {
    pub fn frames(&self) -> impl Iterator<Item = (Duration, &Frame)> {
        self.shots.iter().map(|shot| (shot.at, &shot.frame))
    }
}

impl Trace {
    fn replay(&self) -> Replay {
        Replay::new(Config { scrollback: SCROLLBACK, ..self.config.clone() })
    }

    pub fn last_frame(&self) -> SafeFrame {
        let mut replay = self.replay();
        for change in self.events.iter().filter_map(|(_, event)| event.change(self.anchor)) {
            replay.play(change, None);
        }
        replay.finish();
        // The output that painted it has had its secrets taken out.
        Secrets::default().mask(&replay.frame())
    }

    pub fn story(&self) -> Story<'_> {
        let mut replay = self.replay();
        let mut reel = Reel::new(replay.frame());
        let scene = |step| Scene { step, start: 0.0, duration: None, before: 0, after: usize::MAX };
        let mut steps: Vec<_> = self.steps.iter().map(scene).collect();
        for &(at, ref event) in &self.events {
            if let Some(expired) = replay.advance_clock(at) {
                reel.add(expired, replay.frame());
            }
            if let Some(change) = event.change(self.anchor) {
                replay.play(change, Some(&mut |frame| reel.add_past(at, frame)));
                reel.add(at, replay.frame());
            } else if let Event::Began(index) = *event {
                steps[index].start = to_millis(at);
                steps[index].before = reel.pin();
            } else if let Event::Ended(index) = *event {
                let scene = &mut steps[index];
                scene.duration = (scene.step.outcome != Outcome::Marker).then_some(to_millis(at) - scene.start);
                scene.after = reel.pin();
            }
        }
        replay.finish();
        reel.add(self.events.last().map_or(Duration::ZERO, |(at, _)| *at), replay.frame());

        for scene in &mut steps {
            (scene.before, scene.after) = (reel.index_of(scene.before), reel.index_of(scene.after));
        }
        let thinned = reel.last().number + 1 - reel.shots.len();
        let thinned =
            (thinned > 0).then(|| format!("{thinned} frames between steps were dropped, to keep this file small."));
        let notes = self.notes.iter().cloned().chain(thinned).collect();
        Story { title: &self.title, status: &self.status, notes, steps, shots: reel.shots }
    }
}

/// The frames so far. It is never empty, and keeps more of the recent ones than of the old.
struct Reel {
    shots: Vec<Shot>,
    /// How many frames were left by the last thinning.
    survivors: usize,
}

impl Reel {
    fn new(frame: Frame) -> Self {
        Self { shots: vec![Shot { at: Duration::ZERO, frame, number: 0, pinned: true }], survivors: 0 }
    }

    fn last(&self) -> &Shot {
        &self.shots[self.shots.len() - 1]
    }

    fn pin(&mut self) -> usize {
        self.shots.last_mut().into_iter().for_each(|shot| shot.pinned = true);
        self.last().number
    }

    fn index_of(&self, number: usize) -> usize {
        self.shots.partition_point(|shot| shot.number < number).min(self.shots.len() - 1)
    }

    /// In the middle of a read, the cursor is only on its way to the next text.
    fn add_past(&mut self, at: Duration, frame: Frame) {
        if !same_cells(&self.last().frame, &frame) {
            self.add(at, frame);
        }
    }

    fn add(&mut self, at: Duration, frame: Frame) {
        let last = &self.last().frame;
        if last.same_picture(&frame) && last.title() == frame.title() && last.colors() == frame.colors() {
            return;
        }
        let cells = usize::from(frame.cols()) * usize::from(frame.rows());
        let limit = (MAX_CELLS / cells).clamp(*FRAME_LIMITS.start(), *FRAME_LIMITS.end());
        let number = self.last().number + 1;
        if self.shots.len() >= limit.max(self.survivors + limit / 4) {
            self.thin(self.shots.len() - limit / 4);
        }
        self.shots.push(Shot { at, frame, number, pinned: false });
    }

    /// Drops every other one of the first `count` frames.
    fn thin(&mut self, count: usize) {
        let mut indices = 0..;
        self.shots.retain(|shot| indices.next().is_some_and(|index| shot.pinned || index >= count || index % 2 == 0));
        self.survivors = self.shots.len();
    }
}
