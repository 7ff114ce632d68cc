//! The terminal's state. The files beside this one hold what each control does to it.
//!
//! Where DEC's manuals leave room, the behaviour is xterm's.

mod cursor;
mod dispatch;
mod edit;
mod keyboard;
mod osc;
mod print;
mod publish;
mod rectangle;
mod report;
mod restore;
mod screen;
mod scroll;
mod settings;

use std::ops::Range;
use std::sync::Arc;

use crate::charset::Charsets;
use crate::frame::Labels;
use crate::grid::Grid;
use crate::history::History;
use crate::links::Links;
use crate::modes::Modes;
use crate::resize::Position;
use crate::tabs::Tabs;
use crate::{Config, Frame, Palette, Style};
use cursor::SavedCursor;
use keyboard::KeyboardStack;
use print::LastText;

/// What the main and the alternate screen each have of their own.
#[derive(Clone, Default)]
struct Screen {
    grid: Grid,
    saved: Option<SavedCursor>,
    keyboard: KeyboardStack,
}

/// A block of cells.
#[derive(Clone, PartialEq, Eq)]
struct Area {
    rows: Range<usize>,
    columns: Range<usize>,
}

#[derive(Clone)]
pub(crate) struct Terminal {
    config: Config,
    cols: usize,
    rows: usize,
    screen: Screen,
    /// The screen that does not show. The alternate one has no rows until it is first used.
    hidden: Screen,
    alt_screen: bool,
    pub history: History,

    cursor: Position,
    cursor_style: u16,
    pen: Style,
    /// Whether new text is protected from erasing.
    protected: bool,
    /// Whether protection was last asked for with SPA, which also holds against the erases that are not selective.
    guarded: bool,
    charsets: Charsets,
    last: LastText,

    margins: Area,
    tabs: Tabs,
    modes: Modes,
    saved_modes: Modes,
    insert: bool,
    newline: bool,
    /// Whether DECCARA and DECRARA take a rectangle, and not a stream of text.
    rectangular_extent: bool,
    modify_other_keys: u8,

    labels: Arc<Labels>,
    icon_name: Arc<str>,
    title_stack: Vec<osc::SavedTitle>,
    palette: Arc<Palette>,
    links: Links,
    bells: u64,

    in_update: bool,
    /// The frame that shows while a synchronized update is open.
    held: Option<Frame>,
    updates: u64,
    /// Collects past frames during a replay.
    pub past_frames: Option<Vec<Frame>>,
    pub replies: Vec<u8>,
}

impl Terminal {
    pub fn new(config: Config) -> Self {
        let (cols, rows) = (usize::from(config.cols), usize::from(config.rows));
        let mut screen = Screen::default();
        screen.grid.set_len(rows);
        Self {
            cols,
            rows,
            screen,
            hidden: Screen::default(),
            alt_screen: false,
            history: History::new(config.scrollback),
            cursor: Position::default(),
            cursor_style: 0,
            pen: Style::default(),
            protected: false,
            guarded: false,
            charsets: Charsets::default(),
            last: LastText::None,
            margins: Area { rows: 0..rows, columns: 0..cols },
            tabs: Tabs::new(cols),
            modes: Modes::default(),
            saved_modes: Modes::default(),
            insert: false,
            newline: false,
            rectangular_extent: false,
            modify_other_keys: 0,
            labels: Arc::default(),
            icon_name: Arc::default(),
            title_stack: Vec::new(),
            palette: Arc::new(Palette::new(config.foreground, config.background)),
            links: Links::default(),
            bells: 0,
            in_update: false,
            held: None,
            updates: 0,
            past_frames: None,
            replies: Vec::new(),
            config,
        }
    }

    fn whole_screen(&self) -> Area {
        Area { rows: 0..self.rows, columns: 0..self.cols }
    }

    fn default_palette(&self) -> Palette {
        Palette::new(self.config.foreground, self.config.background)
    }
}
