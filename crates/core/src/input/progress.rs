//! What a failure of input can say about it.

use std::time::Duration;

use parking_lot::Mutex;

use super::request::Request;
use super::stroke::Stroke;
use crate::error::{Error, Kind, Result};

/// How far a request got. It outlives the delivery, which a timeout or an exit simply drops.
#[derive(Default)]
pub(super) struct Progress(Mutex<Reached>);

#[derive(Clone, Copy, Default)]
struct Reached {
    written: usize,
    stage: Stage,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Stage {
    #[default]
    Queued,
    Pacing,
    AwaitingEchoOff,
    AwaitingMouse,
    AwaitingText,
    Writing,
    /// Everything that matters is written, so the program is free to exit.
    Delivered,
}

impl Progress {
    pub fn add_written(&self, count: usize) {
        self.0.lock().written += count;
    }

    pub fn enter(&self, stage: Stage) {
        let mut reached = self.0.lock();
        if reached.stage != Stage::Delivered {
            reached.stage = stage;
        }
    }

    pub fn stall(&self, timeout: Duration) -> Error {
        let waited = timeout.as_millis();
        let cause = match self.0.lock().stage {
            Stage::AwaitingMouse => {
                return Error::new(
                    Kind::Input,
                    format!("the program did not turn mouse reporting on within {waited} ms"),
                );
            }
            Stage::AwaitingText => "the text to click did not show",
            Stage::Queued => "earlier input is still waiting",
            Stage::AwaitingEchoOff => "the program neither turned echo off nor began to read",
            Stage::Writing => "the program is not reading its input",
            Stage::Pacing | Stage::Delivered => "the program did not come to rest",
        };
        Error::new(Kind::Timeout, format!("timed out after {waited} ms without progress: {cause}"))
    }

    /// Adds how much was written, or forgives an ending that came after the delivery.
    pub fn explain(&self, error: Error, request: &Request) -> Result<()> {
        let Reached { written, stage } = *self.0.lock();
        if stage == Stage::Delivered && matches!(error.kind, Kind::Exit | Kind::Closed) {
            return Ok(());
        }
        let total = match &request.strokes[..] {
            [Stroke::Bytes(bytes)] => format!(" of {}", bytes.len()),
            _ => String::new(),
        };
        Err(Error {
            message: format!("{} ({written}{total} bytes written)", error.message),
            written: Some(written),
            ..error
        })
    }
}
