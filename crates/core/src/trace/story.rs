//! Plays a trace on our own emulator, and finds the frames before and after each step.

use std::time::Duration;

use glasstty_vt::{Config, Emulator, Frame};
use serde::Serialize;

use super::{Event, Outcome, Step, Trace};
use crate::runtime::to_millis;
use crate::screen::{UPDATE_LIMIT, same_cells};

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
    fn emulator(&self) -> Emulator {
        Emulator::new(Config { scrollback: SCROLLBACK, ..self.config.clone() })
    }

    pub fn last_frame(&self) -> Frame {
        let mut emulator = self.emulator();
        for (_, event) in &self.events {
            match event {
                Event::Output(text) => emulator.write(text.as_bytes()),
                Event::Resize(cols, rows) => emulator.resize(*cols, *rows, self.anchor),
                _ => {}
            }
        }
        emulator.finish();
        emulator.frame()
    }

    pub fn story(&self) -> Story<'_> {
        let mut emulator = self.emulator();
        let mut reel = Reel::new(emulator.frame());
        let scene = |step| Scene { step, start: 0.0, duration: None, before: 0, after: usize::MAX };
        let mut steps: Vec<_> = self.steps.iter().map(scene).collect();
        let mut update = (None, Duration::ZERO);
        for &(at, ref event) in &self.events {
            if update.0.is_some() && at >= update.1 + UPDATE_LIMIT {
                emulator.finish_update();
                reel.add(update.1 + UPDATE_LIMIT, emulator.frame());
            }
            let millis = to_millis(at);
            match *event {
                Event::Output(ref text) => emulator.write_frames(text.as_bytes(), |_, frame| reel.add_past(at, frame)),
                Event::Resize(cols, rows) => emulator.resize(cols, rows, self.anchor),
                Event::Input(_) => continue,
                Event::Began(index) => (steps[index].start, steps[index].before) = (millis, reel.pin()),
                Event::Ended(index) => {
                    let scene = &mut steps[index];
                    scene.duration = (scene.step.outcome != Outcome::Marker).then_some(millis - scene.start);
                    scene.after = reel.pin();
                }
            }
            reel.add(at, emulator.frame());
            if emulator.open_update() != update.0 {
                update = (emulator.open_update(), at);
            }
        }
        emulator.finish();
        reel.add(self.events.last().map_or(Duration::ZERO, |(at, _)| *at), emulator.frame());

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
