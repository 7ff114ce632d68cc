//! Delivers one request, once it has reached the head of the queue.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use glasstty_process::Mode;
use glasstty_vt::Key;
use tokio::sync::OwnedMutexGuard;
use tokio::time::timeout;

use super::gaps::{LastWrite, Trailing};
use super::pacer::{Need, Pacer};
use super::pointer::TextClick;
use super::progress::{Progress, Stage};
use super::request::{Plan, Stroke};
use super::{Request, Sink, discarded};
use crate::journal::{EventKind, Sent};
use crate::reader::EXIT_LAG;
use crate::runtime::sleep_until;
use crate::screen::search::Query;
use crate::session::{Phase, State};
use crate::{Error, Kind, Result, Session};

/// A write that has made no progress for this long gives way to Ctrl+C.
const STUCK: Duration = Duration::from_millis(100);
/// So does a wait for a password prompt or for mouse reporting, after this long.
const ENDLESS: Duration = Duration::from_secs(1);
/// Between the keys of `pressUntil`. Ink paints at most every 34 ms.
const MENU_QUIET: Duration = Duration::from_millis(45);
const MENU_PATIENCE: Duration = Duration::from_millis(200);

pub(super) struct Writer<'a> {
    session: &'a Arc<Session>,
    pacer: OwnedMutexGuard<Pacer>,
    sink: Sink,
    progress: &'a Progress,
    action: u32,
    timeout: Duration,
}

impl<'a> Writer<'a> {
    pub fn new(
        session: &'a Arc<Session>,
        pacer: OwnedMutexGuard<Pacer>,
        progress: &'a Progress,
        action: u32,
        timeout: Duration,
    ) -> Self {
        let sink = session.sink.lock().clone();
        session.input.note_progress();
        Self { session, pacer, sink, progress, action, timeout }
    }

    pub async fn deliver(mut self, request: &Request) -> Result<()> {
        let paced = self.session.input.pace.is_some() && !request.unpaced;
        match &request.plan {
            Plan::Once => self.write_strokes(&request.strokes, paced).await?,
            Plan::Until(query) => self.repeat_until(&request.strokes[0], query).await?,
            Plan::Click(click) => {
                let strokes = self.aim(click, paced).await?;
                self.write_strokes(&strokes, paced).await?;
            }
        }
        self.progress.enter(Stage::Delivered);
        if paced && request.settle {
            self.pace(Need::Rest).await;
            self.session.state.lock().rhythm.note_rest();
        } else if paced && self.pacer.last.is_some_and(|last| last.trailing == Trailing::Escape) {
            self.time_escape_in_background();
        }
        Ok(())
    }

    async fn write_strokes(&mut self, strokes: &[Stroke], paced: bool) -> Result<()> {
        for (index, stroke) in strokes.iter().enumerate() {
            if index > 0 {
                tokio::task::yield_now().await;
            }
            let secret = matches!(stroke, Stroke::Line { secret: true, .. });
            if secret {
                unless_interrupted(self.session, ENDLESS, self.await_turn(stroke, Need::Secret)).await?;
            } else if paced {
                self.await_turn(stroke, Need::Reader).await;
            }
            let follows_character = index > 0 && matches!(strokes[index - 1], Stroke::Character(_));
            match stroke {
                Stroke::Mouse(_) if index == 0 => {
                    unless_interrupted(self.session, ENDLESS, self.await_mouse(paced)).await?
                }
                Stroke::Character(_) if !follows_character => self.check_typed_line(&strokes[index..])?,
                _ => {}
            }
            self.write_stroke(stroke, paced).await?;
            if matches!(stroke, Stroke::Mouse(_)) {
                // A program may well exit on the press of a click.
                self.progress.enter(Stage::Delivered);
            }
        }
        Ok(())
    }

    async fn write_stroke(&mut self, stroke: &Stroke, paced: bool) -> Result<()> {
        let mode = self.sink.mode();
        match stroke {
            Stroke::ClosePipe => {
                *self.session.sink.lock() = Sink::None("its stdin has been closed");
                Ok(())
            }
            // A program in raw mode takes an Enter in the same read as part of a paste.
            Stroke::Line { text, .. } if paced && !text.is_empty() && mode.is_some_and(|mode| !mode.is_line_mode()) => {
                self.write(&Stroke::Bytes(text.as_bytes().to_vec()), mode).await?;
                self.await_turn(&Stroke::enter(), Need::Reader).await;
                self.write(&Stroke::Line { text: String::new(), secret: false }, self.sink.mode()).await
            }
            _ => self.write(stroke, mode).await,
        }
    }

    /// Waits for rest, and for the gap after the last key.
    async fn await_turn(&mut self, stroke: &Stroke, need: Need) {
        if stroke.is_signal_key(self.session) {
            self.pace(Need::Signal).await;
            // The program may have turned signals off meanwhile.
            if stroke.is_signal_key(self.session) {
                return;
            }
        }
        loop {
            self.pace(need).await;
            let (Some(pace), Some(last)) = (self.session.input.pace, self.pacer.last) else { return };
            let by_clock = self.sink.mode().is_some_and(|mode| !mode.is_line_mode())
                && !self.session.input_modes().kitty_keyboard();
            let timing = last.found_no_timer && self.pacer.timing == Some(true);
            let due = pace.next_write(last, stroke.is_enter(), by_clock, timing, &self.session.state.lock().rhythm);
            let now = Instant::now();
            if due <= now {
                return;
            }
            // An answer on the screen can bring the end of Escape's gap forward.
            let due = if last.trailing == Trailing::Escape { due.min(now + Duration::from_millis(10)) } else { due };
            *self.session.input.last_progress.lock() = due;
            sleep_until(due).await;
        }
    }

    async fn pace(&mut self, need: Need) {
        self.progress.enter(if need == Need::Secret { Stage::AwaitingEchoOff } else { Stage::Pacing });
        self.pacer.wait(self.session, &self.sink, need, self.timeout).await;
    }

    /// Escape's gap starts when it is read, so the queue stays held until that has been seen.
    fn time_escape_in_background(self) {
        let (session, Self { mut pacer, sink, timeout, .. }) = (self.session.clone(), self);
        tokio::spawn(async move {
            let over = |state: &mut State| (state.exit.is_some() || state.phase != Phase::Open).then_some(());
            tokio::select! {
                () = pacer.wait(&session, &sink, Need::Rest, timeout) => {}
                () = session.until(&session.turned, over) => {}
            }
        });
    }

    async fn await_mouse(&mut self, paced: bool) {
        if self.session.input_modes().mouse_reporting() {
            return;
        }
        self.progress.enter(Stage::AwaitingMouse);
        let reporting = |state: &mut State| state.screen.as_ref()?.input_modes().mouse_reporting().then_some(());
        self.session.until(&self.session.changed, reporting).await;
        if paced {
            self.pace(Need::Reader).await;
        }
    }

    /// Waits for the text, where the input before it has left it.
    async fn aim(&mut self, click: &TextClick, paced: bool) -> Result<Vec<Stroke>> {
        if paced {
            self.pace(Need::Rest).await;
        }
        self.progress.enter(Stage::AwaitingText);
        loop {
            let changed = self.session.changed.notified();
            if let Some((area, strokes)) = click.on(&self.session.frame()?)? {
                self.session.state.lock().clicked = Some((self.action, area));
                return Ok(strokes);
            }
            // An update that never ends shows without any more output.
            let _ = timeout(STUCK, changed).await;
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }

    /// Refuses a line that is too long before its first character, not halfway.
    fn check_typed_line(&self, strokes: &[Stroke]) -> Result<()> {
        let characters =
            strokes.iter().map_while(|stroke| if let Stroke::Character(text) = stroke { Some(&**text) } else { None });
        self.pacer.line.after(characters.collect::<String>().as_bytes(), self.sink.mode()).map(drop)
    }

    async fn repeat_until(&mut self, stroke: &Stroke, query: &Query) -> Result<()> {
        let (session, limit) = (self.session, self.timeout);
        let shows = || session.frame().is_ok_and(|frame| query.is_in(&frame));
        let repeat = async {
            loop {
                self.await_turn(stroke, Need::Reader).await;
                // A paint may still be on its way, and one key too many would pass the item.
                let patience = Instant::now() + MENU_PATIENCE;
                while !shows() {
                    let last_event = session.state.lock().rhythm.last_event();
                    let rested = self.pacer.last.and_then(|last| last.read);
                    let quiet = last_event.max(rested).map_or(patience, |last| (last + MENU_QUIET).min(patience));
                    if quiet <= Instant::now() {
                        break;
                    }
                    let _ = tokio::time::timeout_at(quiet.into(), session.changed.notified()).await;
                }
                self.pace(Need::Rest).await;
                if shows() {
                    return Ok(());
                }
                self.write_stroke(stroke, true).await?;
            }
        };
        let gave_up = || {
            Err(Error::new(Kind::Timeout, format!("timed out after {} ms: the text never showed", limit.as_millis())))
        };
        timeout(limit, repeat).await.unwrap_or_else(|_| gave_up())
    }

    async fn write(&mut self, stroke: &Stroke, mode: Option<Mode>) -> Result<()> {
        let (session, modes) = (self.session, self.session.input_modes());
        let ending = session.input.line_ending.as_deref().map(str::as_bytes);
        let enter = self.sink.pty().is_none().then(|| ending.unwrap_or(b"\n"));
        let newline = ending.or(enter).map_or_else(|| Key::typed('\r').encode(&modes), <[u8]>::to_vec);
        let bytes = stroke.encode(&modes, &newline, enter)?;
        if bytes.is_empty() {
            return Ok(());
        }
        let line = self.pacer.line.after(&bytes, mode)?;
        if let Some(pty) = self.sink.pty().filter(|pty| stroke.is_signal_key(session) && pty.has_unread()) {
            // The kernel would discard that input anyway, and behind a full terminal the key never reaches it.
            pty.discard_unread();
        }
        self.progress.enter(Stage::Writing);
        let _wire = session.input.wire.lock().await;
        let sent = Sent::new(self.action, &bytes, stroke.meaning(), self.sink.asks_for_password(mode));
        session.note(EventKind::Sent(Arc::new(sent)));
        {
            let mut state = session.state.lock();
            state.rhythm.note_input();
            state.caught_up &= !stroke.is_enter() && !bytes.iter().any(|byte| b"\r\n\x03".contains(byte));
        }
        let trailing = Trailing::of(&bytes);
        let found_no_timer = trailing == Trailing::Escape && self.pacer.timing == Some(false);
        self.pacer.note_write(LastWrite { trailing, written: Instant::now(), read: None, found_no_timer }, line);

        let mut rest = &bytes[..];
        loop {
            let count = match unless_interrupted(session, STUCK, self.sink.write(rest)).await? {
                Ok(count) => count,
                Err(cause) => return Err(self.write_failure(&cause).await),
            };
            self.progress.add_written(count);
            session.input.note_progress();
            rest = &rest[count..];
            if rest.is_empty() {
                return Ok(());
            }
            tokio::task::yield_now().await;
        }
    }

    async fn write_failure(&self, cause: &std::io::Error) -> Error {
        if cause.kind() != std::io::ErrorKind::BrokenPipe {
            let kind = if self.session.job.is_none() && self.session.eof() { Kind::Exit } else { Kind::Input };
            return Error::new(kind, format!("cannot write: {cause}"));
        }
        // If the program has exited, the queue reports that first.
        tokio::time::sleep(EXIT_LAG).await;
        Error::new(Kind::Input, "the program has closed its input").with_code("EPIPE")
    }
}

/// Gives way to a key that makes a signal, once `work` has been stuck for `patience`.
async fn unless_interrupted<T>(session: &Session, patience: Duration, work: impl Future<Output = T>) -> Result<T> {
    let interrupted = async {
        tokio::time::sleep(patience).await;
        session.until(&session.turned, |_| (session.input.interrupts.load(Ordering::Relaxed) > 0).then_some(())).await;
        session.input.giving_way.store(true, Ordering::Relaxed);
    };
    tokio::select! {
        biased;
        value = work => Ok(value),
        () = interrupted => Err(discarded()),
    }
}
