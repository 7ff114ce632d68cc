//! A session: its program, its input and its waits.

use std::sync::Arc;

use futures_util::FutureExt;
use glasstty_core::input::Request;
use glasstty_core::program::{self, DEFAULT_GRACE, ExitStatus};
use glasstty_core::runtime::{instant, millis};
use glasstty_core::screen::search::Query;
use glasstty_core::{self as core, Wait};
use napi::bindgen_prelude::{Buffer, Either, ObjectFinalize};
use napi::{Env, Result};
use napi_derive::napi;

use crate::convert::{from_json, throw, to_bytes, to_json};
use crate::host::Host;

#[napi(custom_finalize)]
pub struct Session {
    pub(crate) core: Arc<core::Session>,
    pub(crate) host: Host,
    /// The memory that the garbage collector has been told of.
    reported: i64,
}

impl ObjectFinalize for Session {
    fn finalize(self, env: Env) -> Result<()> {
        env.adjust_external_memory(-self.reported).map(drop)
    }
}

/// Gives the session, followed by its stderr if that is separate.
#[napi(catch_unwind)]
pub fn open_program(host: &Host, ticket: u32, options: String) -> Result<()> {
    let (options, owner) = (from_json(&options)?, host.pinned()?);
    owner.clone().run_with_abort(ticket, |_| async move {
        // Starting a program waits for its exec, which JavaScript's thread must not do.
        tokio::task::yield_now().await;
        let opened = program::open(options, owner.gone())?;
        Ok([opened.session]
            .into_iter()
            .chain(opened.stderr)
            .map(|session| Session::new(session, &owner))
            .collect::<Vec<_>>())
    })
}

#[napi(catch_unwind)]
pub fn open_stream(host: &Host, name: String, options: String) -> Result<Session> {
    Ok(Session::new(core::Session::over_stream(name, &from_json(&options)?), &host.pinned()?))
}

impl Session {
    pub(crate) fn new(core: Arc<core::Session>, host: &Host) -> Self {
        Self { core, host: host.clone(), reported: 0 }
    }

    /// Runs an abortable task on the session.
    pub(crate) fn run<T, F>(&self, ticket: u32, task: impl FnOnce(Arc<core::Session>) -> F) -> Result<()>
    where
        T: napi::bindgen_prelude::ToNapiValue + Send + 'static,
        F: Future<Output = core::Result<T>> + Send + 'static,
    {
        self.host.run(ticket, task(self.core.clone()))
    }

    /// Gives true if the input is already written.
    fn enqueue(&self, ticket: u32, action: u32, timeout: f64, request: Request) -> Result<bool> {
        let (session, settles) = (self.core.clone(), request.settles());
        let send = |abort| async move { session.send(request, action, millis(timeout), abort).await };
        // After a call that waits for the answer, `term` must move on, which it does only between tasks.
        if settles {
            self.host.run_with_abort(ticket, send).map(|()| false)
        } else {
            self.host.run_promptly(ticket, send)
        }
    }
}

#[napi]
impl Session {
    #[napi(catch_unwind)]
    pub fn name(&self) -> String {
        self.core.name()
    }

    #[napi(catch_unwind)]
    pub fn pid(&self) -> Option<i32> {
        self.core.pid()
    }

    #[napi(catch_unwind)]
    pub fn exit(&self) -> Option<String> {
        self.core.exit().map(|exit| to_json(&ExitStatus::from(exit)))
    }

    #[napi(catch_unwind)]
    pub fn exit_status(&self) -> Option<i32> {
        self.core.exit().map(|exit| exit.status())
    }

    #[napi(catch_unwind)]
    pub fn eof(&self) -> bool {
        self.core.eof()
    }

    #[napi(catch_unwind)]
    pub fn is_closed(&self) -> bool {
        self.core.is_closed()
    }

    #[napi(catch_unwind)]
    pub fn kill(&self, signal: String, tree: bool) -> Result<()> {
        self.core.kill(&signal, tree).map_err(throw)
    }

    #[napi(catch_unwind)]
    pub fn processes(&self) -> String {
        to_json(&self.core.processes())
    }

    #[napi(catch_unwind)]
    pub fn resize(&self, cols: u16, rows: u16) -> Result<()> {
        self.core.resize(cols, rows).map_err(throw)
    }

    /// Runs to its end whatever happens to JavaScript.
    #[napi(catch_unwind)]
    pub fn close(&self, ticket: u32, grace: Option<f64>, quit: Option<String>) -> Result<()> {
        let session = self.core.clone();
        self.host.run_with_abort(ticket, |_| async move {
            session.close(grace.map_or(DEFAULT_GRACE, millis), quit).map(Ok).await
        })
    }

    /// Tells the garbage collector what dropping the session would free.
    #[napi(catch_unwind)]
    pub fn report_memory(&mut self, env: &Env) -> Result<()> {
        let memory = self.core.memory() as i64;
        env.adjust_external_memory(memory - std::mem::replace(&mut self.reported, memory)).map(drop)
    }

    #[napi(catch_unwind)]
    pub fn send(&self, ticket: u32, action: u32, timeout: f64, input: String) -> Result<bool> {
        self.enqueue(ticket, action, timeout, Request::new(from_json(&input)?).map_err(throw)?)
    }

    #[napi(catch_unwind)]
    pub fn send_bytes(
        &self,
        ticket: u32,
        action: u32,
        timeout: f64,
        data: Either<String, &[u8]>,
        unpaced: bool,
    ) -> Result<bool> {
        self.enqueue(ticket, action, timeout, Request::bytes(to_bytes(data), unpaced))
    }

    #[napi(catch_unwind)]
    pub fn has_queued_input(&self) -> bool {
        self.core.has_queued_input()
    }

    #[napi(catch_unwind)]
    pub fn input_flushed(&self, ticket: u32) -> Result<()> {
        self.run(ticket, |session| async move { session.input_flushed().map(Ok).await })
    }

    /// Four times the version, plus the status.
    #[napi(catch_unwind)]
    pub fn look(&self) -> f64 {
        let (version, status) = self.core.look();
        (version * 4 + status as u64) as f64
    }

    #[napi(catch_unwind)]
    pub fn catch_answer(&self, seen: f64) -> bool {
        self.core.catch_answer(seen as u64 / 4)
    }

    #[napi(catch_unwind)]
    pub fn next_change(&self, ticket: u32, seen: f64, started: f64, looks: u32, until: f64) -> Result<()> {
        let wait = Wait { version: seen as u64 / 4, started: instant(started), looks, until: instant(until) };
        self.run(ticket, |session| async move { session.next_change(wait).map(Ok).await })
    }

    #[napi(catch_unwind)]
    pub fn next_ending(&self, ticket: u32, until: f64) -> Result<()> {
        self.run(ticket, |session| async move { session.next_ending(instant(until)).map(Ok).await })
    }

    #[napi(catch_unwind)]
    pub fn begin(&self, title: String) -> u32 {
        self.core.begin(&title)
    }

    #[napi(catch_unwind)]
    pub fn end(&self, action: u32, error: Option<String>, area: Option<String>) -> Result<()> {
        self.core.end(action, error.as_deref(), area.as_deref().map(from_json).transpose()?);
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn redact(&self, text: String) -> String {
        self.core.secrets().redact(&text)
    }

    #[napi(catch_unwind)]
    pub fn report(&self, sought: Option<String>, unmatched: Option<String>) -> Result<String> {
        let sought: Option<Query> = sought.as_deref().map(from_json).transpose()?;
        Ok(to_json(&self.core.report(sought.as_ref(), unmatched.as_deref())))
    }

    #[napi(catch_unwind)]
    pub fn transcript(&self) -> String {
        to_json(&self.core.transcript())
    }

    /// Takes in a stream's output, and says whether there is room for more.
    #[napi(catch_unwind)]
    pub fn feed(&self, bytes: &[u8]) -> bool {
        self.core.feed(bytes);
        !self.core.is_behind()
    }

    #[napi(catch_unwind)]
    pub fn room(&self, ticket: u32) -> Result<()> {
        self.run(ticket, |session| async move { session.room().map(Ok).await })
    }

    #[napi(catch_unwind)]
    pub fn end_output(&self, fault: Option<String>) {
        self.core.end_output(fault);
    }

    /// The next input for a stream. Call `relayed` when it has been written.
    #[napi(catch_unwind)]
    pub fn next_relay(&self, ticket: u32) -> Result<()> {
        self.run(ticket, |session| async move {
            Ok(Buffer::from(session.relay().ok_or_else(core::Error::closed)?.take().await))
        })
    }

    #[napi(catch_unwind)]
    pub fn relayed(&self, failure: Option<String>) {
        self.core.relay().inspect(|relay| relay.finish(failure));
    }
}
