//! What a trace shows. It is made on demand from a session's recording and journal, or read from a `.cast` file.

mod capture;
mod cast;
mod censor;
mod recorder;
mod story;
mod typed;

use std::time::Duration;

use glasstty_vt::{Anchor, Config};
use serde::Serialize;

pub use capture::Capture;
pub use recorder::TestOptions;
pub use story::Story;

use crate::screen::search::Rect;

/// Everything that happened on a terminal, in order and without secrets.
pub struct Trace {
    title: String,
    status: String,
    /// What was left out.
    notes: Vec<String>,
    config: Config,
    anchor: Anchor,
    events: Vec<(Duration, Event)>,
    steps: Vec<Step>,
}

#[derive(Debug, PartialEq)]
enum Event {
    Output(String),
    Input(String),
    Resize(u16, u16),
    /// A step, by its index.
    Began(usize),
    Ended(usize),
}

/// An action or a wait of the test, or a recording's marker.
#[derive(Default, Serialize)]
struct Step {
    title: String,
    outcome: Outcome,
    error: Option<String>,
    /// The file and line of the call.
    site: Option<String>,
    /// The match or the click.
    area: Option<Rect>,
    sends: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    #[default]
    Unfinished,
    Passed,
    Failed,
    Marker,
}
