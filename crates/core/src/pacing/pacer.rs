//! Waits until the program is at rest: it has read its input, its output is parsed, and no thread can run.

use std::time::{Duration, Instant};

use glasstty_process::{Activity, Job, Mode, Polling, Scan};

use super::gaps::LastWrite;
use crate::drain::Drained;
use crate::output::{Output, OutputReader};
use crate::transport::Transport;

/// How much CPU time a program may use before it counts as one that never rests, and how long one that
/// is asleep may take to start reading.
const PATIENCE: Duration = Duration::from_secs(1);
const SIGNAL_PATIENCE: Duration = Duration::from_millis(50);
/// For each later line, where the system does not say whether the program reads.
const BLIND_PATIENCE: Duration = Duration::from_millis(50);
/// Where thread states are hidden, this long without using the CPU stands in for them.
const BLIND_QUIET: Duration = Duration::from_millis(30);
/// A timer this short is part of handling a key, as `setTimeout(0)` is, and is given a few rounds to finish.
const IMMINENT: Duration = Duration::from_millis(4);
const IMMINENT_PATIENCE: Duration = Duration::from_millis(30);
/// No program waits this long to tell Escape from a sequence.
const ESCAPE_TIMERS: Duration = Duration::from_secs(2);
/// A small program answers sooner than the shortest sleep would end.
const SPIN: Duration = Duration::from_micros(300);
const MAX_PAUSE: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    /// The program has dealt with its input.
    Rest,
    /// And, in line mode, is waiting for more.
    Reader,
    /// And will not have it echoed behind its back, however long that takes.
    Secret,
    /// The kernel takes this key, so the program need not read.
    Signal,
}

/// What the pacer looks at.
pub(crate) struct Program<'a> {
    pub transport: &'a Transport,
    pub output: &'a Output,
    pub reader: &'a OutputReader,
}

/// What the queue remembers from one write to the next.
#[derive(Default)]
pub(crate) struct Pacer {
    pub(crate) last: Option<LastWrite>,
    /// The program used up its patience, and has not been seen at rest since.
    restless: bool,
    type_ahead: Option<TypeAhead>,
    /// The CPU time of a job whose threads are hidden, and since when it has stood there.
    still_since: Option<(Duration, Instant)>,
    /// The program always has a timer about to fire, so waiting for it is of no use.
    ticking: bool,
    /// Whether the program had a timer of an Escape's length running when it was last found ready, if that shows.
    pub(crate) timing: Option<bool>,
}

/// Input no longer waits for a reader, until something changes.
struct TypeAhead {
    terminal: (Option<Mode>, Option<u32>),
    /// Whether the program has been given something that it could read.
    offered: bool,
}

struct Look {
    scan: Scan,
    mode: Option<Mode>,
    polling: Polling,
    at_rest: bool,
    unread: bool,
    printing: bool,
}

impl Pacer {
    /// No wait here is longer than `limit`, except that for a secret.
    pub(crate) async fn wait(&mut self, program: &Program<'_>, need: Need, limit: Duration, on_progress: impl Fn()) {
        let Some(job) = program.transport.job() else { return };
        let patience = limit.min(if need == Need::Signal { SIGNAL_PATIENCE } else { PATIENCE });
        let started = Instant::now();
        let (mut busy, mut neglected) = (Duration::ZERO, Duration::ZERO);
        let mut previous: Option<(Instant, Duration)> = None;
        loop {
            let look = self.look(program, job);
            let now = (Instant::now(), look.scan.cpu_time());
            let (elapsed, used) = previous
                .replace(now)
                .map_or_else(Default::default, |(then, cpu)| (now.0 - then, now.1.saturating_sub(cpu)));
            // CPU time, so that a loaded machine waits longer. A background job's flood has none to show.
            busy += if look.printing && look.scan.activity != Activity::Running { elapsed } else { used.min(elapsed) };
            if need == Need::Signal && (look.at_rest || busy >= patience) {
                return;
            }
            self.restless = !look.at_rest && (self.restless || busy >= patience);
            if look.at_rest || self.restless {
                // A long gap between looks means that we were not scheduled, so it does not count against the program.
                neglected += elapsed.min(2 * MAX_PAUSE);
                if self.is_ready(program.transport, &look, need, neglected, patience) {
                    if let Some(last) = &mut self.last {
                        last.note_read(started);
                    }
                    self.timing = match look.polling {
                        Polling::For(timeout) => Some(timeout < ESCAPE_TIMERS),
                        Polling::No | Polling::Hidden => None,
                    };
                    return;
                }
            }
            let bounded = need != Need::Secret || neglected < patience;
            if bounded && (look.at_rest || look.printing || !used.is_zero() || look.scan.activity == Activity::Hidden) {
                on_progress();
            }
            pause(started.elapsed()).await;
        }
    }

    pub(crate) fn note_write(&mut self, last: LastWrite, readable: bool) {
        (self.last, self.still_since) = (Some(last), None);
        if let Some(type_ahead) = &mut self.type_ahead {
            type_ahead.offered |= readable;
        }
    }

    fn look(&mut self, program: &Program, job: &Job) -> Look {
        let Program { transport, output, reader } = program;
        let flooding = reader.drain() == Drained::More;
        let before = output.received();
        // In this order: polling for input wakes the program's reader before its threads are examined.
        let unread = !output.queued_replies().is_empty() | transport.has_unread_input();
        let scan = job.scan();
        // The program may be asleep halfway through a frame, or have just changed a mode.
        reader.drain();
        let printing = flooding || output.received() != before;
        let asleep = match scan.activity {
            Activity::Running => false,
            Activity::Asleep => true,
            Activity::Hidden => {
                let cpu = scan.cpu_time();
                let since =
                    self.still_since.filter(|(then, _)| *then == cpu).map_or_else(Instant::now, |(_, since)| since);
                self.still_since = Some((cpu, since));
                since.elapsed() >= BLIND_QUIET
            }
        };
        // Before the second scan, which then vouches for these too.
        let (mode, polling) = (
            transport.mode(),
            transport.terminal().filter(|_| asleep).map_or(Polling::Hidden, |pty| pty.polling(&scan)),
        );
        Look { at_rest: asleep && !printing && scan.still_holds(), scan, mode, polling, unread, printing }
    }

    /// A program that waits on a timer is asleep too, and may turn raw mode on or echo off a moment later.
    fn is_ready(
        &mut self,
        transport: &Transport,
        look: &Look,
        need: Need,
        neglected: Duration,
        mut patience: Duration,
    ) -> bool {
        let Look { mode, polling, .. } = *look;
        let line_mode = mode.is_some_and(|mode| mode.is_line_mode());
        let needs_reader = need != Need::Rest && line_mode && (look.at_rest || need == Need::Secret);
        let imminent = match polling {
            Polling::For(timeout) => timeout <= IMMINENT,
            Polling::No => !line_mode,
            Polling::Hidden => self.ticking,
        };
        self.ticking = imminent && (self.ticking || neglected >= patience.min(IMMINENT_PATIENCE));
        if imminent && !self.ticking && look.at_rest {
            return false;
        }
        if !look.unread && (!needs_reader || matches!(polling, Polling::For(_))) {
            if needs_reader || !line_mode {
                self.type_ahead = None;
            }
            return true;
        }
        if need == Need::Secret && polling == Polling::No && mode.is_some_and(|mode| mode.echoes()) {
            return false;
        }
        let terminal = (mode, transport.terminal().and_then(|pty| pty.foreground()));
        if let Some(earlier) =
            self.type_ahead.as_ref().filter(|earlier| earlier.terminal == terminal && need != Need::Secret)
        {
            let consumed = earlier.offered && !look.unread;
            if !consumed {
                return true;
            }
            if polling == Polling::Hidden {
                patience = patience.min(BLIND_PATIENCE);
            }
        }
        let given_up = neglected >= patience;
        if given_up {
            self.type_ahead = Some(TypeAhead { terminal, offered: look.unread });
        }
        given_up
    }
}

impl LastWrite {
    fn note_read(&mut self, watched_since: Instant) {
        // No one was looking when an old write was read, and any timer that it started has run out.
        let old = watched_since.saturating_duration_since(self.written) > PATIENCE;
        self.read.get_or_insert_with(|| if old { self.written } else { Instant::now() });
    }
}

async fn pause(waited: Duration) {
    if waited < SPIN {
        std::thread::yield_now();
        tokio::task::yield_now().await;
    } else {
        tokio::time::sleep((waited / 16).min(MAX_PAUSE)).await;
    }
}
