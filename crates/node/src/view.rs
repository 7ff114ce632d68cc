//! What JavaScript's `Terminal` reads from, and a session's frames.

use std::sync::Arc;

use glasstty_core::runtime::{in_background, millis};
use glasstty_core::screen::history::Sighting as CoreSighting;
use glasstty_core::screen::search::Query;
use glasstty_core::screen::snapshot::SnapshotOptions;
use glasstty_core::screen::{self, Screen, style};
use glasstty_core::vt::{CursorShape, Frame};
use glasstty_core::{self as core};
use napi::bindgen_prelude::ObjectFinalize;
use napi::{Env, Result};
use napi_derive::napi;
use parking_lot::Mutex;
use serde_json::json;

use crate::convert::{from_json, throw, to_json};
use crate::session::Session;

enum Source {
    Session(Arc<core::Session>),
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
    fn finalize(self, env: Env) -> Result<()> {
        env.adjust_external_memory(-self.reported).map(drop)
    }
}

impl View {
    fn new(frame: Frame, source: Source) -> Self {
        Self { frame, source, version: u64::MAX, reported: 0 }
    }

    /// The frame without the secrets of the session that it came from.
    pub(crate) fn masked(&self, session: Option<&Session>) -> Frame {
        session.map_or_else(|| self.frame.clone(), |session| session.core.stream_secrets().mask(&self.frame))
    }
}

#[napi]
impl View {
    #[napi(factory, catch_unwind)]
    pub fn emulator(options: String) -> Result<Self> {
        let mut screen = Screen::new(&from_json(&options)?).map_err(throw)?;
        Ok(Self::new(screen.frame(), Source::Emulator(Box::new(screen))))
    }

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
            Source::Session(session) => session.with_screen(newer).map_err(throw)?,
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
    pub fn report_memory(&mut self, env: &Env) -> Result<()> {
        let memory = screen::memory(&self.frame) as i64;
        env.adjust_external_memory(memory - std::mem::replace(&mut self.reported, memory)).map(drop)
    }

    #[napi(catch_unwind)]
    pub fn info(&self) -> String {
        let (frame, cursor) = (&self.frame, self.frame.cursor());
        let shape = match cursor.shape {
            CursorShape::Block => "block",
            CursorShape::Underline => "underline",
            CursorShape::Bar => "bar",
        };
        to_json(&json!({
            "cols": frame.cols(), "rows": frame.rows(),
            "cursor": { "x": cursor.x, "y": cursor.y }, "cursorVisible": cursor.visible, "cursorShape": shape,
            "altScreen": frame.alt_screen(), "modes": frame.modes().collect::<Vec<_>>(),
            "title": frame.title(), "cwd": frame.cwd(), "bells": frame.bells(), "keyboardFlags": frame.keyboard_flags(),
        }))
    }

    #[napi(catch_unwind)]
    pub fn clipboard(&self) -> Option<&str> {
        self.frame.clipboard()
    }

    #[napi(catch_unwind)]
    pub fn colors(&self) -> String {
        let colors = self.frame.colors();
        let palette: Vec<_> = (0..=u8::MAX).map(|index| colors.indexed(index).to_string()).collect();
        let [foreground, background, cursor] =
            [colors.foreground(), colors.background(), colors.cursor()].map(|rgb| rgb.to_string());
        to_json(&json!({ "foreground": foreground, "background": background, "cursor": cursor, "palette": palette }))
    }

    /// Each line ends in a newline.
    #[napi(catch_unwind)]
    pub fn lines(&self, scrollback: bool) -> String {
        let rows = if scrollback { -(self.frame.scrollback_len() as isize)..0 } else { 0..self.frame.rows() as isize };
        rows.flat_map(|y| [self.frame.line(y).text(), "\n".into()]).collect()
    }

    #[napi(catch_unwind)]
    pub fn spans(&self, y: u16) -> String {
        let spans = self.frame.line(y as isize).spans();
        to_json(&spans.iter().map(|span| (&span.text, span.x, style::Json(span.style))).collect::<Vec<_>>())
    }

    #[napi(catch_unwind)]
    pub fn cell_at(&self, x: u16, y: u16) -> String {
        let cell = self.frame.line(y as isize).cell(x);
        to_json(&(cell.text(), cell.width, style::Json(cell.style)))
    }

    #[napi(catch_unwind)]
    pub fn includes(&self, query: String) -> Result<bool> {
        Ok(from_json::<Query>(&query)?.is_in(&self.frame))
    }

    #[napi(catch_unwind)]
    pub fn count(&self, query: String) -> Result<u32> {
        Ok(from_json::<Query>(&query)?.find(&self.frame, usize::MAX).len() as u32)
    }

    #[napi(catch_unwind)]
    pub fn find(&self, query: String, limit: u32) -> Result<String> {
        Ok(to_json(&from_json::<Query>(&query)?.find(&self.frame, limit as usize)))
    }

    #[napi(catch_unwind)]
    pub fn only(&self, query: String) -> Result<String> {
        Ok(to_json(&from_json::<Query>(&query)?.only(&self.frame).map_err(throw)?))
    }

    #[napi(catch_unwind)]
    pub fn to_ansi(&self) -> String {
        self.frame.to_ansi()
    }

    #[napi(catch_unwind)]
    pub fn redacted_text(&self, session: Option<&Session>) -> String {
        screen::to_text(&self.masked(session))
    }
}

#[napi]
impl Session {
    #[napi(catch_unwind)]
    pub fn view(&self) -> Result<View> {
        Ok(View::new(self.core.frame().map_err(throw)?, Source::Session(self.core.clone())))
    }

    #[napi(catch_unwind)]
    pub fn frames(&self, ticket: u32, mark: f64, count: u32) -> Result<()> {
        let past = self.core.screen_past().map_err(throw)?;
        let views = move || {
            past.frames(mark as u64, count as usize)
                .into_iter()
                .map(|frame| View::new(frame, Source::Fixed))
                .collect::<Vec<_>>()
        };
        self.host.run(ticket, in_background(move || Ok(views())))
    }

    #[napi(catch_unwind)]
    pub fn idle(&self, ticket: u32, quiet: f64, timeout: f64) -> Result<()> {
        self.run(ticket, |session| async move {
            session.idle(millis(quiet), millis(timeout), Frame::same_picture).await.map(drop)
        })
    }

    /// Without `quiet`, it does not wait.
    #[napi(catch_unwind)]
    pub fn snapshot(&self, ticket: u32, options: String, quiet: Option<f64>, timeout: f64) -> Result<()> {
        let options: SnapshotOptions = from_json(&options)?;
        self.run(ticket, |session| async move { session.snapshot(&options, quiet.map(millis), millis(timeout)).await })
    }

    #[napi(catch_unwind)]
    pub fn sighting(&self, query: String, mark: f64) -> Result<Sighting> {
        Ok(Sighting(Arc::new(Mutex::new(CoreSighting::new(from_json(&query)?, mark as u64)))))
    }

    #[napi(catch_unwind)]
    pub fn search_past(&self, ticket: u32, sighting: &Sighting) -> Result<()> {
        let (past, sighting) = (self.core.screen_past().map_err(throw)?, sighting.0.clone());
        self.host.run(ticket, in_background(move || Ok(to_json(&sighting.lock().search(&past)))))
    }
}

#[napi]
pub struct Sighting(Arc<Mutex<CoreSighting>>);
