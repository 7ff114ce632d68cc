//! Takes secrets out of a trace's output, in two passes: as text, and then as what the text paints.

use std::ops::Range;
use std::time::Duration;

use glasstty_vt::{Anchor, Config, Frame, Splitter, incomplete_tail};

use super::timeline::Event;
use super::typed::Typed;
use crate::replay::{Change, Replay};
use crate::secrets::{HoldBack, Redactor, Replacement, SafeText, Secrets, text_of};

const RESET: &str = "\x1bc";
/// Enough for a secret that begins above the screen.
const SCROLLBACK: usize = 64;
/// Past this many frames within reads, only the frame at the end of each read is searched, and kept.
const MAX_SEARCHES: usize = 20_000;

/// Hands out output in pieces that can be redacted one by one.
///
/// A streaming `Redactor` would hold back whatever might become a secret, such as a prompt, and so show it too late.
pub(super) struct Scrubber<'a> {
    output: &'a [u8],
    /// The offset in the session's output at which `output` ends.
    end_offset: u64,
    secrets: &'a Secrets,
    /// Where the secrets are in `output`, in order.
    spans: Vec<Range<usize>>,
    splitter: Splitter,
    seen: usize,
    taken: usize,
}

impl<'a> Scrubber<'a> {
    pub fn new(output: &'a [u8], end_offset: u64, secrets: &'a Secrets) -> Self {
        let spans = secrets.locate_in_output(output);
        Self { output, end_offset, secrets, spans, splitter: Splitter::default(), seen: 0, taken: 0 }
    }

    /// What is left before `end`, unless that would cut a secret, a sequence or a character in two.
    pub fn take(&mut self, end: usize) -> Option<SafeText> {
        let unseen = &self.output[self.seen..end];
        let whole = &unseen[..unseen.len() - incomplete_tail(unseen)];
        self.splitter.split(whole, |_, _| {});
        self.seen += whole.len();
        let piece = &self.output[self.taken..end];
        let next_span = self.spans.get(self.spans.partition_point(|span| span.end <= end));
        let in_sequence = self.splitter.in_sequence() && !self.secrets.is_empty();
        let cuts = in_sequence || next_span.is_some_and(|span| span.start < end);
        let length = match end == self.output.len() {
            true => piece.len(),
            false if cuts => 0,
            false => piece.len() - incomplete_tail(piece),
        };
        let offset = self.end_offset.saturating_sub((self.output.len() - self.taken) as u64);
        self.taken += length;
        let mut redactor = Redactor::for_output(Replacement::Cells, offset, Vec::new());
        (length > 0).then(|| redactor.push(&piece[..length], self.secrets, HoldBack::Nothing).into_text())
    }
}

/// Plays the output, and replaces whatever paints some of a secret with a picture of the masked screen.
pub(super) struct Censor<'a> {
    replay: Replay,
    anchor: Anchor,
    secrets: &'a Secrets,
    typed: Vec<Typed>,
    /// How many of `typed` have had their first key.
    begun: usize,
    writes: usize,
    searches: usize,
    player: Player,
    /// Whether output was dropped because a secret was being typed.
    left_out: bool,
}

/// How a terminal that plays the censored output stands to the real one.
#[derive(Clone, Copy, PartialEq)]
enum Player {
    InStep,
    /// It has a picture of the screen, but not the state that further output counts on.
    Painted,
    Behind,
}

impl<'a> Censor<'a> {
    pub fn new(config: &Config, anchor: Anchor, secrets: &'a Secrets, typed: Vec<Typed>) -> Self {
        let replay = Replay::new(Config { scrollback: SCROLLBACK, ..config.clone() });
        let player = Player::InStep;
        Self { replay, anchor, secrets, typed, begun: 0, writes: 0, searches: 0, player, left_out: false }
    }

    pub fn apply(&mut self, events: Vec<(Duration, Event)>) -> Vec<(Duration, Event)> {
        let mut safe = Vec::with_capacity(events.len());
        for (at, event) in events {
            let is_input = matches!(event, Event::Input(_));
            let kept = match &event {
                Event::Output(text) => self.play(text),
                Event::Input(_) => self.note_write(),
                Event::Resize(cols, rows) => self.resize(*cols, *rows),
                Event::Began(_) | Event::Ended(_) => {
                    safe.extend(self.catch_up().map(|text| (at, Event::Output(text))));
                    true
                }
            };
            safe.extend(kept.then_some((at, event)));
            if !is_input {
                safe.extend(self.catch_up().map(|text| (at, Event::Output(text))));
            }
        }
        safe
    }

    /// What `apply` has left out.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let typing = self.left_out.then_some("What was painted while a secret was being typed is left out.");
        let many = (self.searches > MAX_SEARCHES).then_some("Frames too many to search for secrets are left out.");
        typing.into_iter().chain(many).map(String::from)
    }

    fn is_typing(&self) -> bool {
        self.typed[..self.begun].last().is_some_and(|secret| self.writes <= secret.last)
    }

    fn note_write(&mut self) -> bool {
        while let Some(secret) = self.typed.get_mut(self.begun).filter(|secret| secret.first == self.writes) {
            secret.begin(&self.replay.frame());
            self.begun += 1;
        }
        self.writes += 1;
        true
    }

    fn resize(&mut self, cols: u16, rows: u16) -> bool {
        self.replay.play(Change::Resize { cols, rows, anchor: self.anchor }, None);
        if self.player == Player::Painted {
            self.player = Player::Behind;
        }
        true
    }

    /// Says whether the output may be passed on as it is.
    fn play(&mut self, text: &str) -> bool {
        self.left_out |= self.is_typing();
        let mut safe = self.player == Player::InStep && !self.is_typing();
        let (secrets, typed, searches) = (self.secrets, &self.typed[..self.begun], &mut self.searches);
        let mut search = |frame| {
            *searches += usize::from(safe);
            safe = safe && *searches <= MAX_SEARCHES && exposed(&frame, secrets, typed).is_empty();
        };
        self.replay.play(Change::Output(text.as_bytes()), Some(&mut search));
        // A synchronized update that is still open has painted what no frame shows yet.
        safe = safe && exposed(&self.replay.frame_with_update(), self.secrets, &self.typed[..self.begun]).is_empty();
        if !safe {
            self.player = Player::Behind;
        }
        safe
    }

    /// The output that brings a player up to date, if it is behind and may be.
    fn catch_up(&mut self) -> Option<SafeText> {
        if self.player != Player::Behind || self.is_typing() {
            return None;
        }
        let frame = self.replay.frame();
        let cells = exposed(&frame, self.secrets, &self.typed[..self.begun]);
        let whole = if cells.is_empty() { self.replay.checkpoint() } else { None };
        let (player, paint) = match whole {
            Some(state) => (Player::InStep, state.to_ansi()),
            None => (Player::Painted, format!("\x1b]2;{}\x07{}", frame.title(), frame.masked(&cells).to_ansi())),
        };
        self.player = player;
        let paint = [RESET, &paint].concat();
        Some(Redactor::new(Replacement::Cells).push(paint.as_bytes(), self.secrets, HoldBack::Nothing).into_text())
    }
}

fn exposed(frame: &Frame, secrets: &Secrets, typed: &[Typed]) -> Vec<(isize, Range<u16>)> {
    let mut cells = secrets.cells(frame);
    if !typed.is_empty() {
        let screen = text_of(frame);
        cells.extend(typed.iter().flat_map(|secret| secret.cells(frame, &screen)));
    }
    cells
}
