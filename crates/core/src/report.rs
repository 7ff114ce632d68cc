//! What a failure tells the user. Everything here is redacted.

use std::fmt::Write;

use glasstty_vt::{Frame, text_width};
use serde::Serialize;

use crate::Session;
use crate::journal::{Journal, Shown, join_typing};
use crate::pattern::Needle;
use crate::program::{ExitStatus, describe_exit};
use crate::recording::Recording;
use crate::screen::search::Query;
use crate::screen::{self, nearest, style};
use crate::secrets::{CONTEXT, Secrets};
use crate::stream::decoder::plain_text;

const LAST_INPUTS: usize = 8;
const INPUT_LENGTH: usize = 60;
const TAIL_LINES: usize = 20;
const TAIL_BYTES: u64 = 64 * 1024;

#[derive(Serialize)]
pub struct Report {
    /// For below the first line of a message.
    details: String,
    screen: Option<String>,
    /// The end of the output, or of what `expect` searched.
    before: String,
    exit: Option<ExitStatus>,
    /// Why the reader stopped early.
    fault: Option<String>,
}

impl Session {
    /// `sought` is text that a wait did not find on the screen, and `unmatched` what one searched in the stream, redacted.
    pub fn report(&self, sought: Option<&Query>, unmatched: Option<&str>) -> Report {
        let (secrets, (recording, journal), frame) = (self.secrets(), self.past(), self.frame().ok());
        let masked = frame.as_ref().map(|frame| secrets.mask(frame));
        let mut facts = vec![
            ("program", self.status_line()),
            ("output", self.output_line()),
            ("input", input_line(&journal, &secrets)),
        ];
        if let (Some(query), Some(frame), Some(masked)) = (sought, &frame, &masked) {
            facts.extend(self.explain_absence(query, frame, masked));
        }
        let unread = self.exit().is_none() && self.sink.lock().has_unread();
        facts.extend(unread.then(|| ("hint", "some input was never read by the program".into())));
        facts.extend(self.state.lock().suspicions.iter().map(|suspicion| ("hint", suspicion.clone())));

        let before = unmatched.map_or_else(|| self.last_output(&recording), String::from);
        let fault = self.state.lock().fault.as_deref().map(|fault| secrets.redact(fault));
        let mut details = String::new();
        for (label, fact) in facts {
            let _ = writeln!(details, "  {label:<8}{}", secrets.redact(&fact));
        }
        if unmatched.is_some() || masked.is_none() {
            details += &tail(if unmatched.is_some() { "unmatched output" } else { "last output" }, &before);
        }
        details.extend(masked.as_ref().map(boxed));
        Report {
            details: details.trim_end().into(),
            screen: masked.as_ref().map(screen::to_text),
            before,
            exit: self.exit().map(ExitStatus::from),
            fault,
        }
    }

    fn last_output(&self, recording: &Recording) -> String {
        let start = recording.end().saturating_sub(TAIL_BYTES);
        let [earlier, last] = [start.saturating_sub(CONTEXT as u64)..start, start..recording.end()]
            .map(|range| plain_text(recording, range));
        self.stream_secrets().redact_between([&earlier, &last, ""])
    }

    fn status_line(&self) -> String {
        let status = match (self.exit(), self.is_closed()) {
            (Some(exit), _) => describe_exit(exit),
            (None, true) => "closed".into(),
            (None, false) if self.job.is_none() && self.eof() => "ended".into(),
            (None, false) => "running".into(),
        };
        let pid = self.pid().map(|pid| format!("pid {pid}, ")).unwrap_or_default();
        format!("{} ({pid}{status})", shorten(&self.name().replace('\n', " "), 200))
    }

    fn output_line(&self) -> String {
        let behind = self.is_behind();
        let state = self.state.lock();
        let reader = match &state.fault {
            Some(fault) => format!("failed: {fault}"),
            None if state.eof => "reached the end".into(),
            None if behind => "is paused for a tap or log that is far behind".into(),
            None => "is still running".into(),
        };
        format!("{} bytes; the reader {reader}", state.recording.end())
    }

    fn explain_absence(&self, query: &Query, frame: &Frame, masked: &Frame) -> Vec<(&'static str, String)> {
        if query.is_in(frame) {
            return Vec::new();
        }
        let first = |query: Query| query.find(masked, 1).pop();
        let anywhere = Query { style: None, within: None, ..query.clone() };
        let mut facts = Vec::new();
        if let Some(found) = first(Query { style: None, ..query.clone() }) {
            let actual = style::describe(frame.line(found.area.y).cell(found.target.0).style);
            let actual = if actual.is_empty() { "no style".into() } else { format!("the style {actual}") };
            facts.push(("nearest", format!("{:?} at ({}, {}) has {actual}", found.text, found.area.x, found.area.y)));
        } else if let Some(found) = first(anywhere.clone()) {
            facts.push((
                "nearest",
                format!("{:?} at ({}, {}) is outside `within`", found.text, found.area.x, found.area.y),
            ));
        } else if first(Query { normalize_whitespace: true, ..anywhere.clone() }).is_some() {
            facts.push((
                "hint",
                "the text is there with other spacing or line breaks; try { normalizeWhitespace: true }".into(),
            ));
        } else if let Needle::Text(text) = &query.needle
            && let Some(near) = nearest(masked, text)
        {
            facts.push(("nearest", format!("{:?} at ({}, {})", near.text, near.x, near.y)));
        }
        let history = if (Query { scrollback: true, ..query.clone() }).is_in(frame) {
            "the text was there earlier and has scrolled off; use { scrollback: true } or toHaveShown"
        } else {
            match self.screen_past().ok().and_then(|past| past.showed_lately(query)) {
                Some(true) => {
                    "the text was on an earlier frame; use toHaveShown or waitForOutput for text that goes away"
                }
                Some(false) => "the text was never shown",
                None => "the text was on no recent frame",
            }
        };
        facts.push(("history", history.into()));
        facts
    }
}

/// Text in quotes, and keys by name.
pub fn describe_inputs(inputs: &[Shown]) -> String {
    let describe = |input: &Shown| {
        if input.named { input.label.clone() } else { format!("{:?}", shorten(&input.label, INPUT_LENGTH)) }
    };
    inputs.iter().map(describe).collect::<Vec<_>>().join(", ")
}

fn input_line(journal: &Journal, secrets: &Secrets) -> String {
    let inputs = join_typing(journal.inputs(secrets));
    match inputs.len().saturating_sub(LAST_INPUTS) {
        _ if inputs.is_empty() => "none".into(),
        0 => describe_inputs(&inputs),
        earlier => format!("… {}", describe_inputs(&inputs[earlier..])),
    }
}

pub(crate) fn shorten(text: &str, length: usize) -> String {
    text.char_indices().nth(length).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

fn tail(title: &str, text: &str) -> String {
    let mut lines: Vec<_> = text.lines().rev().take(TAIL_LINES).collect();
    lines.reverse();
    // Control characters would act on the terminal that shows the message.
    let printable = |line: &str| {
        line.chars()
            .map(|it| if it.is_control() { it.escape_debug().to_string() } else { it.into() })
            .collect::<String>()
    };
    let end_of = |line: &str| printable(&line[line.ceil_char_boundary(line.len().saturating_sub(400))..]);
    let rows: String = lines.into_iter().map(|line| format!("│{}\n", end_of(line))).collect();
    format!("┌─ {title}{}\n{rows}└─\n", if text.is_empty() { ": none" } else { "" })
}

fn boxed(frame: &Frame) -> String {
    let (cols, cursor) = (usize::from(frame.cols()), frame.cursor());
    let title = format!("─ screen {cols}x{}, cursor at ({}, {}) ", frame.rows(), cursor.x, cursor.y);
    let pad = |text: &str, fill: &str| format!("{text}{}", fill.repeat(cols.saturating_sub(text_width(text))));
    let rows: String = screen::to_text(frame).split('\n').map(|row| format!("│{}│\n", pad(row, " "))).collect();
    format!("┌{}┐\n{rows}└{}┘", pad(&title, "─"), pad("", "─"))
}
