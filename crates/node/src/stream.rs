//! A session's output as a stream: `output`, `expect` and taps.

use futures_util::FutureExt;
use glasstty_core::handover;
use glasstty_core::output::{self, ExpectOptions, Finding, Match, Taken};
use glasstty_core::secrets::SafeText;
use napi::bindgen_prelude::Buffer;
use napi_derive::napi;

use crate::convert::{Json, Result, Ticket};
use crate::host::Host;
use crate::session::Session;

#[napi]
impl Session {
    #[napi(catch_unwind)]
    pub fn mark(&self) -> f64 {
        self.core.mark() as f64
    }

    #[napi(catch_unwind)]
    pub fn output(&self, raw: bool, mark: f64) -> Result<String> {
        Ok(self.core.output().text_since(mark as u64, raw)?)
    }

    #[napi(catch_unwind)]
    pub fn buffer(&self) -> String {
        self.core.buffer().text()
    }

    #[napi(catch_unwind)]
    pub fn caught_up(&self) -> bool {
        self.core.output().caught_up()
    }

    #[napi(catch_unwind)]
    pub fn release_start(&self) {
        self.core.output().release_start();
    }

    #[napi(catch_unwind)]
    pub fn redact_pieces(&self, pieces: Vec<String>) -> Json<Vec<SafeText>> {
        Json::of(&self.core.secrets().current().redact_pieces(&pieces, true))
    }

    #[napi(catch_unwind)]
    pub fn clear_buffer(&self) {
        self.core.clear_buffer();
    }

    #[napi(catch_unwind)]
    pub fn expectation(&self, options: Json<ExpectOptions>) -> Result<Expectation> {
        Ok(Expectation { core: Some(self.core.expectation(options.parse()?)), after: None })
    }

    #[napi(catch_unwind)]
    pub fn tap(&self) -> Tap {
        Tap { source: Source::Real(self.core.tap()), host: self.host.clone() }
    }

    #[napi(catch_unwind)]
    pub fn log(&self) -> Tap {
        Tap { source: Source::Redacted(self.core.log()), host: self.host.clone() }
    }

    #[napi(catch_unwind)]
    pub fn hand_over(&self) -> (String, Tap) {
        let (catch_up, tap) = handover::hand_over(&self.core);
        (catch_up, Tap { source: Source::Real(tap), host: self.host.clone() })
    }

    #[napi(catch_unwind)]
    pub fn take_back(&self) -> String {
        handover::take_back(&self.core)
    }
}

/// Its hold on the recording ends with `release`, not when it is collected.
#[napi]
pub struct Expectation {
    core: Option<output::Expectation>,
    after: Option<output::Excerpt>,
}

#[napi]
impl Expectation {
    #[napi(catch_unwind)]
    pub fn look(&mut self, fresh: bool, may_resume: bool) -> Result<Json<Finding>> {
        let Some(core) = &mut self.core else { return Ok(Json::of(&Finding::Nothing)) };
        Ok(Json::of(&core.look(fresh, may_resume)?))
    }

    #[napi(catch_unwind)]
    pub fn accept_line(&mut self, line: u32, index: u32) {
        if let Some(core) = &mut self.core {
            core.accept_line(line as usize, index as usize);
        }
    }

    #[napi(catch_unwind)]
    pub fn accept_timeout(&mut self) {
        if let Some(core) = &mut self.core {
            core.accept_timeout();
        }
    }

    /// The match, and the text before it.
    #[napi(catch_unwind)]
    pub fn take(&mut self) -> Option<(Json<Match>, String)> {
        let Taken { found, before, after } = self.core.as_mut()?.take()?;
        self.after = after;
        Some((Json::of(&found), before))
    }

    /// The text after the last match, if that was too long to come with it.
    #[napi(catch_unwind)]
    pub fn after(&mut self) -> Option<Excerpt> {
        self.after.take().map(Excerpt)
    }

    #[napi(catch_unwind)]
    pub fn unmatched(&self) -> Option<Unmatched> {
        self.core.as_ref().map(|core| Unmatched(core.unmatched()))
    }

    #[napi(catch_unwind)]
    pub fn release(&mut self) {
        self.core = None;
    }
}

/// What a wait searched in vain, on its way to a report.
#[napi]
pub struct Unmatched(pub(crate) SafeText);

#[napi]
pub struct Excerpt(output::Excerpt);

#[napi]
impl Excerpt {
    #[napi(catch_unwind)]
    pub fn text(&self) -> String {
        self.0.text()
    }
}

#[napi]
pub struct Tap {
    source: Source,
    host: Host,
}

enum Source {
    Real(output::Tap),
    Redacted(output::Log),
    Released,
}

#[napi]
impl Tap {
    #[napi(catch_unwind)]
    pub fn take(&mut self, all: bool, last: bool) -> Option<Buffer> {
        let bytes = match &mut self.source {
            Source::Real(tap) => tap.take(all),
            Source::Redacted(log) => log.take(all, last).into(),
            Source::Released => return None,
        };
        (!bytes.is_empty()).then(|| bytes.into())
    }

    /// Gives whether the output has ended.
    #[napi(catch_unwind)]
    pub fn ready(&self, ticket: Ticket<bool>) -> Result<()> {
        match &self.source {
            Source::Real(tap) => self.host.run(ticket, tap.ready().map(Ok)),
            Source::Redacted(log) => self.host.run(ticket, log.ready().map(Ok)),
            Source::Released => self.host.run(ticket, async { Ok(true) }),
        }
    }

    #[napi(catch_unwind)]
    pub fn release(&mut self) {
        self.source = Source::Released;
    }
}
