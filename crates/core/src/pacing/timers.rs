//! What a program at rest may still have on its way. Each function gives the moment, on the timeline's clock, until
//! which something may come, or `None` if nothing can.

use std::time::Duration;

use glasstty_process::Unseen;

use super::goal::{QUIET, Settle, Stillness};
use super::timeline::{Pending, TOLERANCE, Timeline};

/// The longest that a framework holds back a paint. Ink's throttle is 34 ms.
const PENDING_PAINT: Duration = Duration::from_millis(40);

pub fn until_answered(timeline: &Timeline, horizon: Duration, unseen: Unseen) -> Option<Duration> {
    let (start, reach) = (timeline.last_input(), horizon.max(PENDING_PAINT));
    let is_tick = |timer: &Pending| timeline.ticked_before_input(timer);
    let visible = next_timer(timeline, start, horizon, |timer| !is_tick(timer));
    if unseen != Unseen::Anything && !timeline.pending().iter().any(is_tick) {
        return visible;
    }
    // A timer may be hidden, so a paint with a short stillness after it has to do.
    let paint = timeline.last_paint().filter(|_| timeline.has_painted_since_input());
    let enough = paint.map_or(start + reach, |paint| (paint + PENDING_PAINT).min(start + reach));
    earlier_of(visible, if_ahead(timeline, enough))
}

/// For the timers that are due within the horizon.
pub fn until_settled(timeline: &Timeline, settle: Settle, unseen: Unseen) -> Option<Duration> {
    let visible = next_timer(timeline, timeline.start(), settle.horizon, |_| true);
    if heeded(unseen, settle) < Unseen::Others {
        return visible;
    }
    earlier_of(visible, if_ahead(timeline, timeline.start() + settle.horizon + TOLERANCE))
}

/// For whatever may follow the last paint, or something that the caller did to the program just before it `asked`, such
/// as a request to its server.
pub fn until_still(timeline: &Timeline, settle: Settle, unseen: Unseen, asked: Duration) -> Option<Duration> {
    let window = settle.quiet.unwrap_or(QUIET);
    let paint = timeline.last_paint().unwrap_or_default();
    let cause = if settle.stillness == Stillness::ForInput { paint } else { paint.max(asked) };
    if heeded(unseen, settle) != Unseen::Nothing || settle.quiet.is_some() {
        return if_ahead(timeline, timeline.start().max(cause) + window);
    }
    let end = if_ahead(timeline, cause + window + TOLERANCE)?;
    let followers = timeline.pending().iter().filter(|timer| timer.is_within(cause, window));
    followers.map(|timer| timer.latest.min(end)).min()
}

/// The first of the `wanted` timers that is due within `horizon` of `start`, or that may paint the work of one that was.
fn next_timer(
    timeline: &Timeline,
    start: Duration,
    horizon: Duration,
    wanted: impl Fn(&Pending) -> bool,
) -> Option<Duration> {
    let in_horizon = |timer: &Pending| wanted(timer) && timer.is_within(start, horizon.max(PENDING_PAINT));
    let fired = timeline.fired_unpainted(in_horizon).filter(|_| !horizon.is_zero());
    let may_paint =
        |timer: &Pending| !timeline.is_tick(timer) && fired.is_some_and(|at| timer.is_within(at, PENDING_PAINT));
    timeline.pending().iter().filter(|timer| in_horizon(timer) || may_paint(timer)).map(|timer| timer.latest).min()
}

/// Only what can answer a key may delay the next one.
fn heeded(unseen: Unseen, settle: Settle) -> Unseen {
    if settle.stillness == Stillness::ForInput && unseen != Unseen::Anything { Unseen::Nothing } else { unseen }
}

fn if_ahead(timeline: &Timeline, moment: Duration) -> Option<Duration> {
    (moment > timeline.now()).then_some(moment)
}

pub fn earlier_of(first: Option<Duration>, second: Option<Duration>) -> Option<Duration> {
    first.into_iter().chain(second).min()
}
