//! Delivers one request, once it has reached the head of the queue.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glasstty_process::Mode;
use glasstty_vt::Key;
use tokio::sync::OwnedMutexGuard;
use tokio::time::timeout;

use super::context::{Context, Head, Parts};
use super::pointer::TextClick;
use super::progress::{Progress, Stage};
use super::request::{Plan, Request};
use super::stroke::Stroke;
use crate::error::{Error, Kind, Result};
use crate::journal::{EventKind, Sent};
use crate::output::EXIT_LAG;
use crate::pacing::{LastWrite, Need, Trailing};
use crate::runtime::sleep_until;
use crate::screen::search::Query;

/// A write that has made no progress for this long gives way to Ctrl+C.
const STUCK: Duration = Duration::from_millis(100);
/// So does a wait for a password prompt or for mouse reporting, after this long.
const ENDLESS: Duration = Duration::from_secs(1);
/// Between the keys of `pressUntil`. Ink paints at most every 34 ms.
const MENU_QUIET: Duration = Duration::from_millis(45);
const MENU_PATIENCE: Duration = Duration::from_millis(200);

pub(super) struct Writer<'a> {
    context: &'a Arc<Context>,
    head: OwnedMutexGuard<Head>,
    parts: &'a Parts,
    progress: &'a Progress,
    action: u32,
    timeout: Duration,
}

impl<'a> Writer<'a> {
    pub fn new(
        context: &'a Arc<Context>,
        head: OwnedMutexGuard<Head>,
        progress: &'a Progress,
        action: u32,
        timeout: Duration,
    ) -> Self {
        context.note_progress(Instant::now());
        Self { context, head, parts: &context.parts, progress, action, timeout }
    }

    pub async fn deliver(mut self, request: &Request) -> Result<()> {
        let paced = self.context.settings.pace.is_some() && !request.unpaced;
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
            self.parts.output.note_rest();
        } else if paced && self.head.pacer.last.is_some_and(|last| last.trailing == Trailing::Escape) {
            self.time_escape_in_background();
        }
        Ok(())
    }

    async fn write_strokes(&mut self, strokes: &[Stroke], paced: bool) -> Result<()> {
        let interrupts = &self.context.interrupts;
        for (index, stroke) in strokes.iter().enumerate() {
            if index > 0 {
                tokio::task::yield_now().await;
            }
            let secret = matches!(stroke, Stroke::Line { secret: true, .. });
            if secret {
                interrupts.unless_interrupted(ENDLESS, self.wait_until_due(stroke, Need::Secret)).await?;
            } else if paced {
                self.wait_until_due(stroke, Need::Reader).await;
            }
            let follows_character = index > 0 && matches!(strokes[index - 1], Stroke::Character(_));
            match stroke {
                Stroke::Mouse(_) if index == 0 => {
                    interrupts.unless_interrupted(ENDLESS, self.await_mouse(paced)).await?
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
        let mode = self.parts.transport.mode();
        match stroke {
            Stroke::ClosePipe => {
                self.context.wire.close("its stdin has been closed");
                Ok(())
            }
            // A program in raw mode takes an Enter in the same read as part of a paste.
            Stroke::Line { text, .. } if paced && !text.is_empty() && mode.is_some_and(|mode| !mode.is_line_mode()) => {
                self.write(&Stroke::Bytes(text.as_bytes().to_vec()), mode).await?;
                self.wait_until_due(&Stroke::enter(), Need::Reader).await;
                self.write(&Stroke::Line { text: String::new(), secret: false }, self.parts.transport.mode()).await
            }
            _ => self.write(stroke, mode).await,
        }
    }

    /// Waits for rest, and for the gap after the last key.
    async fn wait_until_due(&mut self, stroke: &Stroke, need: Need) {
        if self.context.makes_signal(stroke) {
            self.pace(Need::Signal).await;
            // The program may have turned signals off meanwhile.
            if self.context.makes_signal(stroke) {
                return;
            }
        }
        loop {
            self.pace(need).await;
            let (Some(pace), Some(last)) = (self.context.settings.pace, self.head.pacer.last) else { return };
            let by_clock = self.parts.transport.mode().is_some_and(|mode| !mode.is_line_mode())
                && !self.parts.output.input_modes().kitty_keyboard();
            let timing = last.found_no_timer && self.head.pacer.timing == Some(true);
            let due = pace.next_write(last, stroke.is_enter(), by_clock, timing, &self.parts.output.rhythm());
            let now = Instant::now();
            if due <= now {
                return;
            }
            // An answer on the screen can bring the end of Escape's gap forward.
            let due = if last.trailing == Trailing::Escape { due.min(now + Duration::from_millis(10)) } else { due };
            self.context.note_progress(due);
            sleep_until(due).await;
        }
    }

    async fn pace(&mut self, need: Need) {
        self.progress.enter(if need == Need::Secret { Stage::AwaitingEchoOff } else { Stage::Pacing });
        self.context.pace(&mut self.head.pacer, need, self.timeout).await;
    }

    /// Escape's gap starts when it is read, so the queue stays held until that has been seen.
    fn time_escape_in_background(self) {
        let (context, Self { mut head, timeout, .. }) = (self.context.clone(), self);
        tokio::spawn(async move {
            tokio::select! {
                () = context.pace(&mut head.pacer, Need::Rest, timeout) => {}
                _ = context.parts.lifecycle.until(|life| life.exit.is_some() || life.is_closed()) => {}
            }
        });
    }

    async fn await_mouse(&mut self, paced: bool) {
        if self.parts.output.input_modes().mouse_reporting() {
            return;
        }
        self.progress.enter(Stage::AwaitingMouse);
        self.parts.changes.until(|| self.parts.output.input_modes().mouse_reporting().then_some(())).await;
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
            let changed = self.parts.changes.next();
            if let Some((area, strokes)) = click.on(&self.parts.output.frame()?)? {
                self.parts.journal.note_click(self.action, area);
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
        self.head.line.after(characters.collect::<String>().as_bytes(), self.parts.transport.mode()).map(drop)
    }

    async fn repeat_until(&mut self, stroke: &Stroke, query: &Query) -> Result<()> {
        let (Parts { output, changes, .. }, limit) = (self.parts, self.timeout);
        let shows = || output.frame().map_or(Ok(false), |frame| query.is_in(&frame));
        let repeat = async {
            loop {
                self.wait_until_due(stroke, Need::Reader).await;
                // A paint may still be on its way, and one key too many would pass the item.
                let patience = Instant::now() + MENU_PATIENCE;
                while !shows()? {
                    let last_event = output.rhythm().last_event();
                    let rested = self.head.pacer.last.and_then(|last| last.read);
                    let quiet = last_event.max(rested).map_or(patience, |last| (last + MENU_QUIET).min(patience));
                    if quiet <= Instant::now() {
                        break;
                    }
                    let _ = tokio::time::timeout_at(quiet.into(), changes.next()).await;
                }
                self.pace(Need::Rest).await;
                if shows()? {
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
        let Parts { transport, output, journal, .. } = self.parts;
        let modes = output.input_modes();
        let ending = self.context.settings.line_ending.as_deref().map(str::as_bytes);
        let enter = transport.terminal().is_none().then(|| ending.unwrap_or(b"\n"));
        let newline = ending.or(enter).map_or_else(|| Key::typed('\r').encode(&modes), <[u8]>::to_vec);
        let bytes = stroke.encode(&modes, &newline, enter)?;
        if bytes.is_empty() {
            return Ok(());
        }
        let line = self.head.line.after(&bytes, mode)?;
        if let Some(terminal) = transport.terminal()
            && self.context.makes_signal(stroke)
            && terminal.has_unread()
        {
            // The kernel would discard that input anyway, and behind a full terminal the key never reaches it.
            terminal.discard_unread();
        }
        self.progress.enter(Stage::Writing);
        let wire = self.context.wire.reserve().await;
        let sent = Sent::new(self.action, &bytes, stroke.meaning(), transport.asks_for_password(mode));
        journal.push(output.place(), EventKind::Sent(Arc::new(sent)));
        output.note_input(stroke.is_enter() || bytes.iter().any(|byte| b"\r\n\x03".contains(byte)));
        let trailing = Trailing::of(&bytes);
        let found_no_timer = trailing == Trailing::Escape && self.head.pacer.timing == Some(false);
        self.head
            .pacer
            .note_write(LastWrite { trailing, written: Instant::now(), read: None, found_no_timer }, line.submitted);
        self.head.line = line;

        let mut rest = &bytes[..];
        loop {
            let count = match self.context.interrupts.unless_interrupted(STUCK, wire.write(rest)).await? {
                Ok(count) => count,
                Err(cause) => return Err(self.write_failure(&cause).await),
            };
            self.progress.add_written(count);
            self.context.note_progress(Instant::now());
            rest = &rest[count..];
            if rest.is_empty() {
                return Ok(());
            }
            tokio::task::yield_now().await;
        }
    }

    async fn write_failure(&self, cause: &std::io::Error) -> Error {
        if cause.kind() != std::io::ErrorKind::BrokenPipe {
            let kind = if self.parts.transport.job().is_none() && self.parts.lifecycle.now().eof {
                Kind::Exit
            } else {
                Kind::Input
            };
            return Error::new(kind, format!("cannot write: {cause}"));
        }
        // If the program has exited, the queue reports that first.
        tokio::time::sleep(EXIT_LAG).await;
        Error::new(Kind::Input, "the program has closed its input").with_code("EPIPE")
    }
}
