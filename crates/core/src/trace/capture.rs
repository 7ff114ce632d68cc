//! Merges a session's recording and journal into a trace.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use glasstty_vt::{Anchor, Config, Frame};

use super::censor::{Censor, Scrubber};
use super::timeline::{Event, Outcome, Step, Trace};
use super::typed;
use crate::error::Result;
use crate::journal::{EventKind, Events, Shown, join_typing};
use crate::recording::{Origin, Recording};
use crate::replay::RecordingReplay;
use crate::report::describe_inputs;
use crate::secrets::Secrets;
use crate::session::Session;

/// A session's past at one moment. Taking it is cheap, and the work is left to another thread.
pub struct Capture {
    pub(super) recording: Recording,
    pub(super) journal: Events,
    pub(super) secrets: Arc<Secrets>,
    pub(super) config: Config,
    anchor: Anchor,
    name: String,
    status: String,
}

/// An event with its place in the output. Without an event, it is the arrival of output.
type Placed = (u64, Duration, Option<Event>);

impl Capture {
    pub fn new(session: &Session) -> Result<Self> {
        session.reader().drain();
        let (config, anchor) = session.output().with_screen(|screen| (screen.config().clone(), screen.anchor()))?;
        let status = session.life().exit.map_or("still running".into(), |exit| exit.to_string());
        let (journal, recording, secrets) = session.records();
        Ok(Self { recording, journal, secrets, config, anchor, name: session.unredacted_name().into(), status })
    }

    /// `sites` are the places of the calls in the test, by their numbers.
    pub fn trace(&self, sites: &HashMap<u32, String>) -> Trace {
        let secrets = &*self.secrets;
        let origin = self.recording.origin(0);
        let first: Frame = RecordingReplay::new(&origin, &self.config).frame();
        let config = Config { cols: first.cols(), rows: first.rows(), ..self.config.clone() };

        let (steps, mut placed) = self.steps(secrets, sites);
        let resizes = self.recording.resizes(origin.resize);
        placed.extend(resizes.map(|it| (it.offset, it.at, Some(Event::Resize(it.cols, it.rows)))));
        let ticks = self.recording.ticks().filter(|tick| tick.offset >= origin.offset);
        placed.extend(ticks.map(|tick| (tick.offset, tick.at, None)));
        placed.sort_by_key(|(offset, at, event)| (*offset, event.is_none(), *at));

        let mut events = self.weave(&origin, placed, secrets);
        let mut notes = self.losses(&origin);
        if !secrets.is_empty() {
            let mut censor = Censor::new(&config, self.anchor, secrets, typed::find(secrets, &self.journal));
            events = censor.apply(events);
            notes.extend(censor.notes());
        }
        let (title, status) = (secrets.redact(&self.name), self.status.clone());
        Trace { title, status, notes, config, anchor: self.anchor, events, steps }
    }

    fn steps(&self, secrets: &Secrets, sites: &HashMap<u32, String>) -> (Vec<Step>, Vec<Placed>) {
        let mut inputs = self.journal.inputs(secrets).into_iter();
        let (mut steps, mut placed) = (Vec::<Step>::new(), Vec::new());
        let mut calls: HashMap<u32, (usize, Vec<Shown>)> = HashMap::new();
        for entry in self.journal.iter() {
            let event = match &entry.kind {
                EventKind::Began { action, title } => {
                    let site = sites.get(action).map(|site| secrets.redact(site));
                    calls.insert(*action, (steps.len(), Vec::new()));
                    steps.push(Step { title: secrets.redact(title), site, ..Step::default() });
                    Event::Began(steps.len() - 1)
                }
                EventKind::Ended { action, error, area } => {
                    let Some(&(index, _)) = calls.get(action) else { continue };
                    let step = &mut steps[index];
                    step.outcome = if error.is_some() { Outcome::Failed } else { Outcome::Passed };
                    (step.error, step.area) = (error.as_deref().map(|error| secrets.redact(error)), *area);
                    Event::Ended(index)
                }
                EventKind::Sent(_) => {
                    let write = inputs.next().expect("each write is shown");
                    let event = Event::Input(write.input.data.clone());
                    calls.entry(write.action).and_modify(|(_, sent)| sent.push(write));
                    event
                }
                EventKind::Matched(_) | EventKind::Marked => continue,
            };
            placed.push((entry.offset, entry.at, Some(event)));
        }
        for (index, sent) in calls.into_values().filter(|(_, sent)| !sent.is_empty()) {
            steps[index].add_inputs(&join_typing(sent), secrets);
        }
        (steps, placed)
    }

    /// Puts the output between the other events, and takes out the secrets that it spells in one run of text.
    fn weave(&self, origin: &Origin, placed: Vec<Placed>, secrets: &Secrets) -> Vec<(Duration, Event)> {
        let mut output = origin.screen.as_ref().map(|screen| screen.to_ansi()).unwrap_or_default().into_bytes();
        let prelude = output.len();
        self.recording.slices(origin.offset..self.recording.end()).for_each(|bytes| output.extend_from_slice(bytes));
        let mut scrubber = Scrubber::new(&output, self.recording.end(), secrets);
        let (mut events, mut now) = (Vec::new(), Duration::ZERO);
        for (offset, at, event) in placed {
            // What happened before the origin has an empty screen.
            if let Some(length) = offset.checked_sub(origin.offset) {
                events.extend(scrubber.take(prelude + length as usize).map(|text| (now, Event::Output(text))));
            }
            now = now.max(at);
            events.extend(event.map(|event| (now, event)));
        }
        events.extend(scrubber.take(output.len()).map(|text| (now, Event::Output(text))));
        events
    }

    fn losses(&self, origin: &Origin) -> Vec<String> {
        let output = (origin.offset > 0).then(|| {
            format!(
                "The first {} bytes of output were dropped, so the screens start later than the test; raise maxBuffer to keep them.",
                origin.offset
            )
        });
        let dropped = self.journal.dropped();
        let events = (dropped > 0).then(|| format!("The first {dropped} events of the test were dropped."));
        output.into_iter().chain(events).collect()
    }
}

impl Step {
    const LISTED_INPUTS: usize = 12;

    fn add_inputs(&mut self, inputs: &[Shown], secrets: &Secrets) {
        self.sends = true;
        let listed = &inputs[..inputs.len().min(Self::LISTED_INPUTS)];
        match self.area {
            Some(_) if self.title.contains(' ') => {}
            Some(area) => self.title.push(&secrets.redact(&format!(" ({}, {})", area.x, area.y))),
            None => {
                self.title.push_literal(if self.title.contains(' ') { ": " } else { " " });
                self.title.push(&describe_inputs(listed));
            }
        }
        if self.area.is_none() && listed.len() < inputs.len() {
            self.title.push_literal(", …");
        }
    }
}
