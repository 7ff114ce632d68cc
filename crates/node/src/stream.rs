//! A session's output as a stream: `output`, `expect` and taps.

use futures_util::FutureExt;
use glasstty_core::stream;
use napi::Result;
use napi::bindgen_prelude::Buffer;
use napi_derive::napi;

use crate::convert::{from_json, throw, to_json};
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
        self.core.output(raw, mark as u64).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn buffer(&self) -> String {
        self.core.buffer()
    }

    #[napi(catch_unwind)]
    pub fn caught_up(&self) -> bool {
        self.core.caught_up()
    }

    #[napi(catch_unwind)]
    pub fn release_start(&self) {
        self.core.release_start();
    }

    #[napi(catch_unwind)]
    pub fn redact_pieces(&self, pieces: Vec<String>) -> String {
        to_json(&self.core.stream_secrets().redact_pieces(&pieces, true))
    }

    #[napi(catch_unwind)]
    pub fn clear_buffer(&self) {
        self.core.clear_buffer();
    }

    #[napi(catch_unwind)]
    pub fn expectation(&self, options: String) -> Result<Expectation> {
        Ok(Expectation { core: Some(stream::Expectation::new(&self.core, from_json(&options)?)), after: None })
    }

    #[napi(catch_unwind)]
    pub fn tap(&self, redacted: bool) -> Tap {
        Tap { core: Some(stream::Tap::new(&self.core, redacted)), host: self.host.clone() }
    }

    #[napi(catch_unwind)]
    pub fn hand_over(&self) -> (String, Tap) {
        let (catch_up, tap) = self.core.hand_over();
        (catch_up, Tap { core: Some(tap), host: self.host.clone() })
    }

    #[napi(catch_unwind)]
    pub fn take_back(&self) -> String {
        self.core.take_back()
    }
}

/// Its hold on the recording ends with `release`, not when it is collected.
#[napi]
pub struct Expectation {
    core: Option<stream::Expectation>,
    after: Option<stream::Excerpt>,
}

#[napi]
impl Expectation {
    #[napi(catch_unwind)]
    pub fn look(&mut self, fresh: bool) -> Option<String> {
        Some(to_json(&self.core.as_mut()?.look(fresh)))
    }

    #[napi(catch_unwind)]
    pub fn accept_line(&mut self, line: u32, index: u32) {
        self.core.iter_mut().for_each(|core| core.accept_line(line as usize, index as usize));
    }

    #[napi(catch_unwind)]
    pub fn accept_timeout(&mut self) {
        self.core.iter_mut().for_each(stream::Expectation::accept_timeout);
    }

    /// The match, and the text before it.
    #[napi(catch_unwind)]
    pub fn take(&mut self) -> Option<(String, String)> {
        let (found, before, after) = self.core.as_mut()?.take()?;
        self.after = after;
        Some((to_json(&found), before))
    }

    /// The text after the last match, if that was too long to come with it.
    #[napi(catch_unwind)]
    pub fn after(&mut self) -> Option<Excerpt> {
        self.after.take().map(Excerpt)
    }

    #[napi(catch_unwind)]
    pub fn unmatched(&self) -> Option<String> {
        self.core.as_ref().map(stream::Expectation::unmatched)
    }

    #[napi(catch_unwind)]
    pub fn release(&mut self) {
        self.core = None;
    }
}

#[napi]
pub struct Excerpt(stream::Excerpt);

#[napi]
impl Excerpt {
    #[napi(catch_unwind)]
    pub fn text(&self) -> String {
        self.0.text()
    }
}

#[napi]
pub struct Tap {
    core: Option<stream::Tap>,
    host: Host,
}

#[napi]
impl Tap {
    #[napi(catch_unwind)]
    pub fn take(&mut self, all: bool, last: bool) -> Option<Buffer> {
        Some(self.core.as_mut()?.take(all, last)).filter(|bytes| !bytes.is_empty()).map(Buffer::from)
    }

    /// Gives whether the output has ended.
    #[napi(catch_unwind)]
    pub fn ready(&self, ticket: u32) -> Result<()> {
        let ready = self.core.as_ref().map(stream::Tap::ready);
        self.host.run(ticket, async { if let Some(ready) = ready { ready.map(Ok).await } else { Ok(true) } })
    }

    #[napi(catch_unwind)]
    pub fn release(&mut self) {
        self.core = None;
    }
}
