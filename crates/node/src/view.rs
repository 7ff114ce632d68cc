//! What JavaScript's `Terminal` reads from, and a session's frames.

use std::sync::Arc;

use glasstty_core::input::SettleOptions;
use glasstty_core::output::Output;
use glasstty_core::pattern::{Budget, Regex};
use glasstty_core::runtime::{in_background, millis};
use glasstty_core::screen::history::{self, Verdict};
use glasstty_core::screen::info::{Cell, Colors, FrameInfo, Span};
use glasstty_core::screen::search::{Found, Query};
use glasstty_core::screen::{self, Screen, ScreenOptions};
use glasstty_core::secrets::SafeFrame;
use glasstty_core::snapshot::SnapshotOptions;
use glasstty_core::vt::Frame;
use napi::Env;
use napi::bindgen_prelude::ObjectFinalize;
use napi_derive::napi;
use parking_lot::Mutex;

use crate::convert::{Json, Result, Ticket};
use crate::session::Session;

enum Source {
    Session(Arc<Output>),
    Emulator(Box<Screen>),
    Fixed,
}

/// Holds one frame. Reading a live screen replaces it here, so that no frame waits for the garbage collector.
#[napi(custom_finalize)]
pub struct View {
    pub(crate) frame: Frame,
    source: Source,
    version: u64,
    reported: i64,
}

impl ObjectFinalize for View {
    fn finalize(self, env: Env) -> napi::Result<()> {
        env.adjust_external_memory(-self.reported).map(drop)
    }
}

impl View {
    fn new(frame: Frame, source: Source) -> Self {
        Self { frame, source, version: u64::MAX, reported: 0 }
    }

    /// The frame without the secrets of the session that it came from.
    pub(crate) fn masked(&self, session: Option<&Session>) -> SafeFrame {
        session.map(|session| session.core.secrets().current()).unwrap_or_default().mask(&self.frame)
    }
}

/// A view of a screen of its own, which `write` and `resize` change.
#[napi(catch_unwind)]
pub fn open_emulator(options: Json<ScreenOptions>) -> Result<View> {
    let mut screen = Screen::new(&options.parse()?)?;
    Ok(View::new(screen.frame(), Source::Emulator(Box::new(screen))))
}

#[napi]
impl View {
    #[napi(catch_unwind)]
    pub fn write(&mut self, bytes: &[u8], length: u32) {
        if let Source::Emulator(screen) = &mut self.source {
            screen.write(&bytes[..length as usize]);
        }
    }

    #[napi(catch_unwind)]
    pub fn resize(&mut self, cols: u16, rows: u16, anchor_bottom: bool) {
        if let Source::Emulator(screen) = &mut self.source {
            screen.resize(cols, rows, screen::anchor(anchor_bottom));
        }
    }

    /// Moves to the latest frame, and says whether that is another one.
    #[napi(catch_unwind)]
    pub fn refresh(&mut self) -> Result<bool> {
        let known = self.version;
        let newer = |screen: &mut Screen| {
            Some(screen.version()).filter(|&version| version != known).map(|version| (version, screen.frame()))
        };
        let latest = match &mut self.source {
            Source::Session(output) => output.with_screen(newer)?,
            Source::Emulator(screen) => newer(screen),
            Source::Fixed => None,
        };
        Ok(latest.map(|latest| (self.version, self.frame) = latest).is_some())
    }

    /// A view that stays on this frame.
    #[napi(catch_unwind)]
    pub fn freeze(&self) -> Self {
        Self::new(self.frame.clone(), Source::Fixed)
    }

    /// Tells the garbage collector what dropping the view could free.
    #[napi(catch_unwind)]
    pub fn report_memory(&mut self, env: &Env) -> napi::Result<()> {
        let memory = screen::memory(&self.frame) as i64;
        env.adjust_external_memory(memory - std::mem::replace(&mut self.reported, memory)).map(drop)
    }

    #[napi(catch_unwind)]
    pub fn info(&self) -> Json<FrameInfo> {
        Json::of(&FrameInfo::of(&self.frame))
    }

    #[napi(catch_unwind)]
    pub fn clipboard(&self) -> Option<&str> {
        self.frame.clipboard()
    }

    #[napi(catch_unwind)]
    pub fn colors(&self) -> Json<Colors> {
        Json::of(&Colors::of(&self.frame))
    }

    /// Each line ends in a newline.
    #[napi(catch_unwind)]
    pub fn lines(&self, scrollback: bool) -> String {
        let rows = if scrollback { -(self.frame.scrollback_len() as isize)..0 } else { 0..self.frame.rows() as isize };
        rows.flat_map(|y| [self.frame.line(y).text(), "\n".into()]).collect()
    }

    #[napi(catch_unwind)]
    pub fn spans(&self, y: u16) -> Json<Vec<Span>> {
        Json::of(&Span::in_row(&self.frame, y))
    }

    #[napi(catch_unwind)]
    pub fn cell_at(&self, x: u16, y: u16) -> Json<Cell> {
        Json::of(&Cell::at(&self.frame, x, y))
    }

    #[napi(catch_unwind)]
    pub fn includes(&self, query: Json<Query>) -> Result<bool> {
        Ok(query.parse()?.is_in(&self.frame)?)
    }

    #[napi(catch_unwind)]
    pub fn title_matches(&self, regex: Json<Regex>) -> Result<bool> {
        Ok(regex.parse()?.find(self.frame.title(), &mut Budget::for_call())?.is_some())
    }

    #[napi(catch_unwind)]
    pub fn count(&self, query: Json<Query>) -> Result<u32> {
        Ok(query.parse()?.find(&self.frame, usize::MAX)?.len() as u32)
    }

    #[napi(catch_unwind)]
    pub fn find(&self, query: Json<Query>, limit: u32) -> Result<Json<Vec<Found>>> {
        Ok(Json::of(&query.parse()?.find(&self.frame, limit as usize)?))
    }

    #[napi(catch_unwind)]
    pub fn only(&self, query: Json<Query>) -> Result<Json<Option<Found>>> {
        Ok(Json::of(&query.parse()?.only(&self.frame)?))
    }

    #[napi(catch_unwind)]
    pub fn to_ansi(&self) -> String {
        self.frame.to_ansi()
    }

    #[napi(catch_unwind)]
    pub fn redacted_text(&self, session: Option<&Session>) -> String {
        self.masked(session).to_text(screen::to_text).into()
    }
}

#[napi]
impl Session {
    #[napi(catch_unwind)]
    pub fn view(&self) -> Result<View> {
        Ok(View::new(self.core.output().frame()?, Source::Session(self.core.output().clone())))
    }

    #[napi(catch_unwind)]
    pub fn frames(&self, ticket: Ticket<Vec<View>>, mark: f64, count: u32) -> Result<()> {
        let past = self.core.output().past()?;
        let views = move || {
            past.frames(mark as u64, count as usize)
                .into_iter()
                .map(|frame| View::new(frame, Source::Fixed))
                .collect::<Vec<_>>()
        };
        self.host.run(ticket, in_background(move || Ok(views())))
    }

    #[napi(catch_unwind)]
    pub fn idle(&self, ticket: Ticket<()>, options: Json<SettleOptions>) -> Result<()> {
        let options = options.parse()?;
        self.run(
            ticket,
            |session| async move { session.input().settling().stand_still(options, Frame::same_picture).await },
        )
    }

    #[napi(catch_unwind)]
    pub fn snapshot(
        &self,
        ticket: Ticket<String>,
        format: Json<SnapshotOptions>,
        wait: Option<Json<SettleOptions>>,
    ) -> Result<()> {
        let (format, wait) = (format.parse()?, wait.map(Json::parse).transpose()?);
        self.run(ticket, |session| async move { format.take(&session, wait).await })
    }

    #[napi(catch_unwind)]
    pub fn past_search(&self, query: Json<Query>, mark: f64, timeout: f64) -> Result<PastSearch> {
        Ok(PastSearch(Arc::new(Mutex::new(history::PastSearch::new(query.parse()?, mark as u64, millis(timeout))))))
    }

    #[napi(catch_unwind)]
    pub fn search_past(&self, ticket: Ticket<Json<Verdict>>, search: &PastSearch) -> Result<()> {
        let (past, search) = (self.core.output().past()?, search.0.clone());
        self.host.run(ticket, in_background(move || Ok(Json::of(&search.lock().search(&past)?))))
    }
}

#[napi]
pub struct PastSearch(Arc<Mutex<history::PastSearch>>);
