//! The emulator's public face.

use std::sync::Arc;

use crate::parser::Parser;
use crate::terminal::Terminal;
use crate::{Anchor, Frame, InputModes, Palette, Rgb};

pub const MAX_COLS: u16 = 4096;
pub const MAX_ROWS: u16 = 4096;
pub const MAX_SCROLLBACK: usize = 1_000_000;

/// How an emulator starts. Sizes are clamped to their limits.
#[derive(Clone, Debug)]
pub struct Config {
    pub cols: u16,
    pub rows: u16,
    /// How many lines are kept after they scroll off the main screen.
    pub scrollback: usize,
    /// Whether programs can find and use the kitty keyboard protocol.
    pub kitty_keyboard: bool,
    pub foreground: Rgb,
    pub background: Rgb,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            cols: 80,
            rows: 24,
            scrollback: 10_000,
            kitty_keyboard: true,
            foreground: Palette::FOREGROUND,
            background: Palette::BACKGROUND,
        }
    }
}

/// A terminal without a window: bytes go in, and frames and replies come out.
pub struct Emulator {
    parser: Parser,
    terminal: Terminal,
    version: u64,
}

impl Emulator {
    pub fn new(config: Config) -> Self {
        let (cols, rows) = clamp_size(config.cols, config.rows);
        let scrollback = config.scrollback.min(MAX_SCROLLBACK);
        Self::with(Terminal::new(Config { cols, rows, scrollback, ..config }))
    }

    fn with(terminal: Terminal) -> Self {
        Self { parser: Parser::default(), terminal, version: 0 }
    }

    /// Applies a program's output. The result does not depend on where the stream is cut into writes.
    pub fn write(&mut self, bytes: &[u8]) {
        let update = self.open_update();
        self.parser.advance::<false>(&mut self.terminal, bytes, |_, _| {});
        self.wrote(bytes, update);
    }

    /// Like [`write`](Self::write), and reports each past frame with the offset of the text or sequence that ended it.
    ///
    /// One ends with each synchronized update. Outside those, one ends just before text written since the last one is
    /// erased, overwritten, scrolled off without reaching the scrollback, or hidden by a change of screen.
    pub fn write_frames(&mut self, bytes: &[u8], mut on_frame: impl FnMut(usize, Frame)) {
        let update = self.open_update();
        self.terminal.past_frames = Some(Vec::new());
        self.parser.advance::<true>(&mut self.terminal, bytes, |terminal, offset| {
            if let Some(frames) = terminal.past_frames.as_mut().filter(|frames| !frames.is_empty()) {
                frames.drain(..).for_each(|frame| on_frame(offset, frame));
            }
        });
        self.terminal.past_frames = None;
        self.wrote(bytes, update);
    }

    fn wrote(&mut self, bytes: &[u8], update_before: Option<u64>) {
        let hidden = update_before.is_some() && update_before == self.open_update();
        self.version += u64::from(!hidden && !bytes.is_empty());
    }

    /// Changes the size, also of the frame that shows during a synchronized update.
    pub fn resize(&mut self, cols: u16, rows: u16, anchor: Anchor) {
        let (cols, rows) = clamp_size(cols, rows);
        self.terminal.resize(usize::from(cols), usize::from(rows), anchor);
        self.version += 1;
    }

    /// The answers to the program's queries since the last call.
    pub fn take_replies(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.terminal.replies)
    }

    /// The screen now, or as it was when the open synchronized update began.
    pub fn frame(&mut self) -> Frame {
        self.terminal.frame()
    }

    /// A number that changes whenever [`frame`](Self::frame) may have.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// A number that identifies the open synchronized update.
    pub fn open_update(&self) -> Option<u64> {
        self.terminal.open_update()
    }

    /// Ends the open synchronized update, for a program that has taken too long.
    pub fn finish_update(&mut self) {
        self.version += u64::from(self.open_update().is_some());
        self.terminal.end_update();
    }

    /// Ends the stream: an open update shows, and half a character becomes U+FFFD.
    pub fn finish(&mut self) {
        self.version += u64::from(!self.parser.is_at_rest());
        self.parser.finish(&mut self.terminal);
        self.finish_update();
    }

    /// The modes that decide the bytes of keys and mouse events, also inside a synchronized update.
    pub fn input_modes(&self) -> InputModes {
        self.terminal.input_modes()
    }

    /// The whole state but the scrollback, unless the stream has stopped inside a sequence or a character.
    pub fn checkpoint(&mut self) -> Option<Checkpoint> {
        self.parser.is_at_rest().then(|| Checkpoint(Arc::new(self.terminal.without_history())))
    }
}

fn clamp_size(cols: u16, rows: u16) -> (u16, u16) {
    (cols.clamp(1, MAX_COLS), rows.clamp(1, MAX_ROWS))
}

/// A point in the stream from which a replay can start.
#[derive(Clone)]
pub struct Checkpoint(Arc<Terminal>);

impl Checkpoint {
    /// An emulator in this state, whose scrollback is empty and keeps `scrollback` lines.
    pub fn resume(&self, scrollback: usize) -> Emulator {
        let mut terminal = Terminal::clone(&self.0);
        terminal.history.limit = scrollback.min(MAX_SCROLLBACK);
        Emulator::with(terminal)
    }

    /// Text and escape sequences that put a fresh terminal of the same size in this state. Left out are the clipboard,
    /// the bells, the modes saved with XTSAVE, and a pending wrap that CBT has carried along.
    pub fn to_ansi(&self) -> String {
        self.0.to_ansi()
    }
}
