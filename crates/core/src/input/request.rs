//! What each input call means, as a list of writes.

use std::borrow::Cow;

use glasstty_vt::{InputModes, Key, Modifiers, MouseAction, MouseButton, MouseEvent, graphemes};
use serde::Deserialize;

use crate::journal::Meaning;
use crate::screen::search::Query;
use crate::{Error, Kind, Result, Session};

const PASTE_START: &str = "\x1b[200~";
const PASTE_END: &str = "\x1b[201~";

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
    Hover(Pointer),
    Drag { from: Pointer, to: Pointer, steps: Option<u16> },
    Scroll { at: Pointer, down: i32, right: i32 },
    Focus(bool),
    CloseStdin,
}

#[derive(Clone, Deserialize)]
pub struct Pointer {
    x: u16,
    y: u16,
    button: Option<String>,
    modifiers: Vec<String>,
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
pub struct Request {
    pub(super) strokes: Vec<Stroke>,
    /// Whether the call resolves only when the program is at rest again.
    pub(super) settle: bool,
    /// Repeat the strokes until this shows.
    pub(super) until: Option<Query>,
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
            Input::PressUntil { key, query } => Self { until: Some(query), ..settled(vec![Stroke::pressed(&key)?]) },
            Input::Paste { text, .. } if text.contains(PASTE_END) => {
                return Err(Error::new(
                    Kind::Input,
                    "the text holds the marker that ends a paste (ESC [201~), so the rest would be taken as keys",
                ));
            }
            Input::Paste { text, bracketed } => settled(vec![Stroke::Paste { text, bracketed }]),
            Input::Click { at, count } => {
                let click = [MouseAction::Press(at.button()?), MouseAction::Release(at.button()?)];
                settled(at.strokes(click.into_iter().cycle().take(2 * count))?)
            }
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

impl Pointer {
    fn button(&self) -> Result<MouseButton> {
        match self.button.as_deref().map(str::to_ascii_lowercase).as_deref() {
            None | Some("left") => Ok(MouseButton::Left),
            Some("middle") => Ok(MouseButton::Middle),
            Some("right") => Ok(MouseButton::Right),
            Some(other) => Err(unknown("button", other, "left, middle or right")),
        }
    }

    fn action(&self, name: &str) -> Result<MouseAction> {
        Ok(match name {
            "press" => MouseAction::Press(self.button()?),
            "release" => MouseAction::Release(self.button()?),
            "move" => MouseAction::Move(self.button.is_some().then(|| self.button()).transpose()?),
            "wheel-up" => MouseAction::WheelUp,
            "wheel-down" => MouseAction::WheelDown,
            other => return Err(unknown("action", other, "press, release, move, wheel-up or wheel-down")),
        })
    }

    fn event(&self, action: MouseAction) -> Result<MouseEvent> {
        let modifier = |name: &String| match name.to_ascii_lowercase().as_str() {
            "shift" => Ok(Modifiers::SHIFT),
            "alt" | "meta" => Ok(Modifiers::ALT),
            "ctrl" | "control" => Ok(Modifiers::CTRL),
            other => Err(unknown("modifiers", other, "shift, alt or ctrl")),
        };
        Ok(MouseEvent {
            action,
            x: self.x,
            y: self.y,
            modifiers: self.modifiers.iter().map(modifier).collect::<Result<_>>()?,
        })
    }

    fn strokes(&self, actions: impl IntoIterator<Item = MouseAction>) -> Result<Vec<Stroke>> {
        actions.into_iter().map(|action| self.event(action).map(Stroke::Mouse)).collect()
    }

    /// By default the pointer passes through every cell on the way.
    fn drag(&self, to: &Self, steps: Option<u16>) -> Result<Vec<Stroke>> {
        let button = self.button()?;
        let press = self.event(MouseAction::Press(button))?;
        let steps = steps.unwrap_or(self.x.abs_diff(to.x).max(self.y.abs_diff(to.y)));
        let moves = (1..=steps).map(|step| {
            let along = |from: u16, to: u16| {
                (f64::from(from) + (f64::from(to) - f64::from(from)) * f64::from(step) / f64::from(steps)).round()
                    as u16
            };
            MouseEvent {
                action: MouseAction::Move(Some(button)),
                x: along(self.x, to.x),
                y: along(self.y, to.y),
                ..press
            }
        });
        let release = to.event(MouseAction::Release(button))?;
        Ok([press].into_iter().chain(moves).chain([release]).map(Stroke::Mouse).collect())
    }
}

fn unknown(name: &str, value: &str, allowed: &str) -> Error {
    Error::new(Kind::Type, format!("{name} must be {allowed}, not {value:?}"))
}

impl Session {
    pub(super) fn input_modes(&self) -> InputModes {
        self.state.lock().screen.as_ref().map(|screen| screen.input_modes()).unwrap_or_default()
    }
}
