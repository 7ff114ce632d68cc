//! What a trace holds.

use std::time::Duration;

use glasstty_vt::{Anchor, Config};
use serde::Serialize;

use crate::replay::Change;
use crate::screen::search::Rect;
use crate::secrets::SafeText;

/// Everything that happened on a terminal, in order and without secrets.
pub struct Trace {
    pub(super) title: SafeText,
    pub(super) status: String,
    /// What was left out.
    pub(super) notes: Vec<String>,
    pub(super) config: Config,
    pub(super) anchor: Anchor,
    pub(super) events: Vec<(Duration, Event)>,
    pub(super) steps: Vec<Step>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Event {
    Output(SafeText),
    Input(SafeText),
    Resize(u16, u16),
    /// A step, by its index.
    Began(usize),
    Ended(usize),
}

impl Event {
    /// What it does to the screen.
    pub fn change(&self, anchor: Anchor) -> Option<Change<'_>> {
        match *self {
            Self::Output(ref text) => Some(Change::Output(text.as_bytes())),
            Self::Resize(cols, rows) => Some(Change::Resize { cols, rows, anchor }),
            Self::Input(_) | Self::Began(_) | Self::Ended(_) => None,
        }
    }
}

/// An action or a wait of the test, or a recording's marker.
#[derive(Default, Serialize)]
pub(super) struct Step {
    pub(super) title: SafeText,
    pub(super) outcome: Outcome,
    pub(super) error: Option<SafeText>,
    /// The file and line of the call.
    pub(super) site: Option<SafeText>,
    /// The match or the click.
    pub(super) area: Option<Rect>,
    pub(super) sends: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Outcome {
    #[default]
    Unfinished,
    Passed,
    Failed,
    Marker,
}
