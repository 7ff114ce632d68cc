//! What each input call means, as a list of writes.

use std::borrow::Cow;

use glasstty_vt::{InputModes, Key, MouseAction, MouseEvent, graphemes};
use serde::Deserialize;

use super::pointer::{Pointer, TextClick};
use crate::journal::Meaning;
use crate::screen::search::Query;
use crate::{Error, Kind, Result, Session};

pub(crate) const PASTE_START: &str = "\x1b[200~";
pub(crate) const PASTE_END: &str = "\x1b[201~";

/// A public call. Positions have been checked to be whole numbers.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Input {
    SendKey(String),
    SendLine(String),
    SendSecret(String),
    SendMouse { action: String, at: Pointer },
    Type(String),
    Press(Vec<String>),
    PressUntil { key: String, query: Query },
    Paste { text: String, bracketed: Option<bool> },
    Click { at: Pointer, count: usize },
    ClickText(TextClick),
    Hover(Pointer),
    Drag { from: Pointer, to: Pointer, steps: Option<u16> },
    Scroll { at: Pointer, down: i32, right: i32 },
    Focus(bool),
    CloseStdin,
}

/// One write, before the program's modes decide its bytes.
pub(super) enum Stroke {
    Bytes(Vec<u8>),
    /// One typed character, which may be several code points.
    Character(Box<str>),
    Key(Key),
    Line {
        text: String,
        secret: bool,
    },
    Paste {
        text: String,
        bracketed: Option<bool>,
    },
    Mouse(MouseEvent),
    SgrMouse(MouseEvent),
    Focus(bool),
    ClosePipe,
}

#[derive(Default)]
pub(super) enum Plan {
    #[default]
    Once,
    /// Repeat the strokes until this shows.
    Until(Box<Query>),
    Click(Box<TextClick>),
}

#[derive(Default)]
pub struct Request {
    pub(super) strokes: Vec<Stroke>,
    /// Whether the call resolves only when the program is at rest again.
    pub(super) settle: bool,
    pub(super) plan: Plan,
    pub(super) unpaced: bool,
}

impl Request {
    pub fn new(input: Input) -> Result<Self> {
        let written = |stroke| Self { strokes: vec![stroke], ..Self::default() };
        let settled = |strokes| Self { strokes, settle: true, ..Self::default() };
        Ok(match input {
            Input::SendKey(name) => written(Key::parse(&name).map_or_else(|_| Stroke::Bytes(name.into()), Stroke::Key)),
            Input::SendLine(text) => Self::line(text),
            Input::SendSecret(text) => written(Stroke::Line { text, secret: true }),
            Input::SendMouse { action, at } => written(Stroke::SgrMouse(at.event(at.action(&action)?)?)),
            Input::Type(text) => settled(graphemes(&text.replace("\r\n", "\n")).map(Stroke::typed).collect()),
            Input::Press(names) => settled(names.iter().map(|name| Stroke::pressed(name)).collect::<Result<_>>()?),
            Input::PressUntil { key, query } => {
                Self { plan: Plan::Until(Box::new(query)), ..settled(vec![Stroke::pressed(&key)?]) }
            }
            Input::Paste { text, .. } if text.contains(PASTE_END) => {
                return Err(Error::new(
                    Kind::Input,
                    "the text holds the marker that ends a paste (ESC [201~), so the rest would be taken as keys",
                ));
            }
            Input::Paste { text, bracketed } => settled(vec![Stroke::Paste { text, bracketed }]),
            Input::Click { at, count } => settled(at.click(count)?),
            Input::ClickText(click) => Self { plan: Plan::Click(Box::new(click)), ..settled(Vec::new()) },
            Input::Hover(at) => settled(at.strokes([MouseAction::Move(None)])?),
            Input::Drag { from, to, steps } => settled(from.drag(&to, steps)?),
            Input::Scroll { at, down, right } => {
                let notches = |count: i32, back, forth| {
                    std::iter::repeat_n(if count < 0 { back } else { forth }, count.unsigned_abs() as usize)
                };
                let vertical = notches(down, MouseAction::WheelUp, MouseAction::WheelDown);
                settled(at.strokes(vertical.chain(notches(right, MouseAction::WheelLeft, MouseAction::WheelRight)))?)
            }
            Input::Focus(focused) => settled(vec![Stroke::Focus(focused)]),
            Input::CloseStdin => Self::end_of_input(true),
        })
    }

    /// `unpaced` is for keys that a person is typing.
    pub fn bytes(bytes: Vec<u8>, unpaced: bool) -> Self {
        Self { strokes: vec![Stroke::Bytes(bytes)], unpaced, ..Self::default() }
    }

    pub(super) fn line(text: String) -> Self {
        Self { strokes: vec![Stroke::Line { text, secret: false }], ..Self::default() }
    }

    pub(super) fn end_of_input(is_pipe: bool) -> Self {
        Self {
            strokes: vec![if is_pipe { Stroke::ClosePipe } else { Stroke::Bytes(vec![0x04]) }],
            unpaced: is_pipe,
            ..Self::default()
        }
    }

    pub fn settles(&self) -> bool {
        self.settle
    }

    /// What it enters a character at a time. Anything else ends the word.
    pub(super) fn typed(&self) -> String {
        let text = |stroke: &Stroke| match stroke {
            Stroke::Character(text) => text.to_string(),
            Stroke::Key(key) => String::from_utf8_lossy(&key.encode(&InputModes::default())).into_owned(),
            Stroke::Bytes(bytes) if bytes.len() <= 4 => String::from_utf8_lossy(bytes).into_owned(),
            _ => "\0".into(),
        };
        self.strokes.iter().map(text).collect()
    }

    pub(super) fn secret(&self) -> Option<&str> {
        match self.strokes.first()? {
            Stroke::Line { text, secret: true } => Some(text),
            _ => None,
        }
    }

    pub(super) fn is_signal_key(&self, session: &Session) -> bool {
        self.strokes.first().is_some_and(|stroke| stroke.is_signal_key(session))
    }
}

impl Stroke {
    fn typed(character: &str) -> Self {
        match character.parse::<char>() {
            Ok(control) if control.is_control() => Self::Key(Key::typed(control)),
            _ => Self::Character(character.into()),
        }
    }

    fn pressed(name: &str) -> Result<Self> {
        if graphemes(name).count() == 1 {
            return Ok(Self::typed(name));
        }
        Key::parse(name).map(Self::Key).map_err(|unknown| {
            let advice = unknown
                .suggestion
                .map_or("To enter text, use type().".into(), |nearest| format!("Did you mean {nearest:?}?"));
            Error::new(Kind::Type, format!("unknown key {name:?}. {advice}"))
        })
    }

    pub fn enter() -> Self {
        Self::Key(Key::typed('\r'))
    }

    pub fn is_enter(&self) -> bool {
        match self {
            Self::Key(key) => key.is_enter(),
            Self::Bytes(bytes) => bytes == b"\r",
            Self::Line { text, .. } => text.is_empty(),
            _ => false,
        }
    }

    /// Whether the kernel would now make a signal of this.
    pub fn is_signal_key(&self, session: &Session) -> bool {
        let signals = |bytes: &[u8]| matches!(bytes, &[byte] if byte.is_ascii_control() && session.sink.lock().mode().is_some_and(|mode| mode.signals(byte)));
        match self {
            Self::Bytes(bytes) => signals(bytes),
            Self::Key(key) => signals(&key.encode(&session.input_modes())),
            _ => false,
        }
    }

    /// `newline` is what ends a line, and `enter` what the Enter key sends if it is not a terminal's.
    pub fn encode(&self, modes: &InputModes, newline: &[u8], enter: Option<&[u8]>) -> Result<Cow<'_, [u8]>> {
        Ok(match self {
            Self::Bytes(bytes) => bytes.into(),
            Self::Character(text) => {
                text.parse().map_or(text.as_bytes().into(), |character| Key::typed(character).encode(modes).into())
            }
            Self::Key(key) => enter.filter(|_| key.is_enter()).map_or_else(|| key.encode(modes), <[u8]>::to_vec).into(),
            Self::Line { text, .. } => [text.as_bytes(), newline].concat().into(),
            Self::Paste { text, bracketed } if bracketed.unwrap_or(modes.bracketed_paste()) => {
                [PASTE_START, text, PASTE_END].concat().into_bytes().into()
            }
            Self::Paste { text, .. } => text.as_bytes().into(),
            Self::Mouse(event) => {
                event.encode(modes).map_err(|cause| Error::new(Kind::Input, cause.to_string()))?.into()
            }
            Self::SgrMouse(event) => event.encode_sgr().into(),
            Self::Focus(true) if modes.focus_events() => b"\x1b[I".into(),
            Self::Focus(false) if modes.focus_events() => b"\x1b[O".into(),
            Self::Focus(_) | Self::ClosePipe => Cow::default(),
        })
    }

    pub fn meaning(&self) -> Meaning {
        match self {
            Self::Bytes(_) | Self::Line { .. } | Self::ClosePipe => Meaning::Bytes,
            Self::Character(text) => Meaning::Text(text.to_string()),
            Self::Paste { text, .. } => Meaning::Text(text.clone()),
            Self::Key(key) => Meaning::Named(key.to_string()),
            Self::Mouse(event) | Self::SgrMouse(event) => {
                let verb = match event.action {
                    MouseAction::Press(_) => "press",
                    MouseAction::Release(_) => "release",
                    MouseAction::Move(_) => "move",
                    _ => "wheel",
                };
                Meaning::Named(format!("mouse {verb} at ({}, {})", event.x, event.y))
            }
            Self::Focus(focused) => Meaning::Named(if *focused { "focus" } else { "blur" }.into()),
        }
    }
}

impl Session {
    pub(super) fn input_modes(&self) -> InputModes {
        self.state.lock().screen.as_ref().map(|screen| screen.input_modes()).unwrap_or_default()
    }
}
