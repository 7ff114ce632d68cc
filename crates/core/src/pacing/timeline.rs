//! Events and timers on a clock that runs only while the program sleeps.
//!
//! A program starts its timers when it gets to run, so on the wall's clock a stall on a loaded machine would push a
//! debounce past any horizon. Whatever is uncertain is rounded towards waiting longer.

use std::time::Duration;

use glasstty_process::{Due, Timer, Waits};

use super::goal::ANSWER_HORIZON;
use super::observation::Observation;

/// Runtimes round their timeouts up, and a look takes time. This keeps every bound inclusive.
pub const TOLERANCE: Duration = Duration::from_millis(4);
/// A shorter timer that repeats is a runtime backing off, and soon stops.
const SHORTEST_TICK: Duration = Duration::from_millis(4);
/// Two timeouts that differ by no more are the same interval.
const SAME_LENGTH: Duration = Duration::from_millis(2);

/// When something happened, on both clocks.
#[derive(Clone, Copy, Default)]
struct Event {
    wall: Option<Duration>,
    at: Duration,
}

/// A timer that has been seen. It is due between `earliest` and `latest`, since its start was not seen.
#[derive(Clone, Copy)]
pub struct Pending {
    timer: Timer,
    pub length: Duration,
    pub earliest: Duration,
    pub latest: Duration,
}

/// A thread that sets the same short timer again and again. Its longer timers stay hidden behind that.
struct Tick {
    thread: u32,
    known_since: Duration,
}

#[derive(Default)]
pub struct Timeline {
    now: Duration,
    /// The wall's clock and the program's CPU time at the last look.
    wall: Duration,
    cpu_time: Duration,
    input: Event,
    first_paint: Event,
    paint: Event,
    pending: Vec<Pending>,
    /// The short timers that have ended since the last input, at most one for each thread.
    ended: Vec<Pending>,
    ticks: Vec<Tick>,
    /// The timers that ended in the last step, if nothing has been painted since.
    unpainted: Vec<Pending>,
    unpainted_at: Duration,
}

/// The stretch between two looks that found the program at rest.
struct Stretch {
    start: Duration,
    end: Duration,
    wall_end: Duration,
    /// How much of it the program ran, or waited to.
    busy: Duration,
}

impl Stretch {
    /// The latest moment that `wall` can stand for: all the work may have come after it.
    fn place(&self, wall: Duration) -> Duration {
        let asleep_since = self.wall_end.saturating_sub(wall).saturating_sub(self.busy);
        self.end.saturating_sub(asleep_since).max(self.start)
    }

    /// Says whether the event is a new one.
    fn update(&self, event: &mut Event, wall: Option<Duration>) -> bool {
        let is_new = wall > event.wall;
        if let Some(time) = wall.filter(|_| is_new) {
            *event = Event { wall, at: self.place(time) };
        }
        is_new
    }
}

impl Timeline {
    /// Takes in a look at a program that is at rest. For one that never is, `waits` is `None` and all time counts.
    /// `seen_running` stands in for the time that it has waited for a processor, where the system hides that.
    pub fn advance(&mut self, seen: &Observation, waits: Option<&Waits>, seen_running: Duration, wall: Duration) {
        let used = seen.cpu_time.saturating_sub(self.cpu_time);
        let busy = waits.map_or(Duration::ZERO, |waits| (used + waits.delayed).max(seen_running));
        let asleep = wall.saturating_sub(self.wall).saturating_sub(busy);
        let stretch = Stretch { start: self.now, end: self.now + asleep, wall_end: wall, busy };
        (self.now, self.wall, self.cpu_time) = (stretch.end, wall, seen.cpu_time);

        let had_input = stretch.update(&mut self.input, seen.last_input);
        stretch.update(&mut self.first_paint, seen.first_paint);
        let painted = stretch.update(&mut self.paint, seen.last_paint);

        let timers = waits.map_or(&[][..], |waits| &waits.timers);
        let gone = self.replace_timers(timers, stretch.start.max(self.start()));
        if had_input {
            self.ended.clear();
        } else {
            self.learn_ticks(&gone);
        }
        self.ticks.retain(|tick| self.pending.iter().any(|it| it.timer.thread == tick.thread && it.is_short()));
        if had_input || painted {
            self.unpainted.clear();
        } else if !gone.is_empty() {
            (self.unpainted, self.unpainted_at) = (gone, self.now);
        }
    }

    /// Returns those that are gone. A new one began no earlier than `since`.
    fn replace_timers(&mut self, timers: &[Timer], since: Duration) -> Vec<Pending> {
        let is_same = |a: &Timer, b: &Timer| (a.thread, a.wait) == (b.thread, b.wait);
        let (kept, gone) = self.pending.iter().partition(|old| timers.iter().any(|timer| is_same(timer, &old.timer)));
        self.pending = kept;
        for &timer in timers {
            if self.pending.iter().any(|known| is_same(&timer, &known.timer)) {
                continue;
            }
            let length = timer.due.at_most();
            let latest = self.now.saturating_add(length);
            let earliest = match timer.due {
                Due::AfterStart(_) => since.saturating_add(length).max(self.now),
                Due::In(_) => latest,
            };
            self.pending.push(Pending { timer, length, earliest, latest });
        }
        gone
    }

    fn learn_ticks(&mut self, gone: &[Pending]) {
        for timer in gone.iter().filter(|timer| timer.is_short() && timer.length >= SHORTEST_TICK) {
            self.ended.retain(|earlier| earlier.timer.thread != timer.timer.thread);
            self.ended.push(*timer);
        }
        for ended in &self.ended {
            let thread = ended.timer.thread;
            let is_repeat = |it: &Pending| it.timer.thread == thread && it.length.abs_diff(ended.length) <= SAME_LENGTH;
            if self.pending.iter().any(is_repeat) && self.ticks.iter().all(|tick| tick.thread != thread) {
                self.ticks.push(Tick { thread, known_since: self.wall });
            }
        }
    }

    pub fn now(&self) -> Duration {
        self.now
    }

    /// When the last look was taken, on the wall's clock.
    pub fn last_look(&self) -> Duration {
        self.wall
    }

    pub fn last_input(&self) -> Duration {
        self.input.at
    }

    /// The last input, resize or first paint.
    pub fn start(&self) -> Duration {
        self.input.at.max(self.first_paint.at)
    }

    pub fn last_paint(&self) -> Option<Duration> {
        self.paint.wall.map(|_| self.paint.at)
    }

    pub fn has_painted_since_input(&self) -> bool {
        self.paint.wall > self.input.wall
    }

    pub fn pending(&self) -> &[Pending] {
        &self.pending
    }

    pub fn has_ticks(&self) -> bool {
        !self.ticks.is_empty()
    }

    pub fn is_tick(&self, timer: &Pending) -> bool {
        self.ticks.iter().any(|tick| tick.thread == timer.timer.thread)
    }

    /// Whether its thread was known to tick before the last input, which then did not start it.
    pub fn ticked_before_input(&self, timer: &Pending) -> bool {
        self.ticks.iter().any(|tick| tick.thread == timer.timer.thread && Some(tick.known_since) <= self.input.wall)
    }

    /// When a timer that `counts` last fired, if nothing has been painted since.
    pub fn fired_unpainted(&self, counts: impl Fn(&Pending) -> bool) -> Option<Duration> {
        self.unpainted.iter().any(counts).then_some(self.unpainted_at)
    }
}

impl Pending {
    fn is_short(&self) -> bool {
        self.length <= ANSWER_HORIZON + TOLERANCE
    }

    /// Whether it may be due within `reach` of `start`. A longer one may have been set long before.
    pub fn is_within(&self, start: Duration, reach: Duration) -> bool {
        self.length <= reach + TOLERANCE && self.earliest <= start + reach + TOLERANCE
    }
}
