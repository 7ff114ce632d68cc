//! Keys under the kitty keyboard protocol, which leaves some of them as xterm sends them.

use super::key::Code;
use super::{InputModes, Key, Modifiers, legacy};

pub(super) const DISAMBIGUATE: u8 = 1;
const EVENT_TYPES: u8 = 2;
const ALTERNATE_KEYS: u8 = 4;
pub(super) const ALL_KEYS: u8 = 8;
const ASSOCIATED_TEXT: u8 = 16;

const F13: u32 = 57376;
const KEYPAD_0: u32 = 57399;
/// The keypad's keys in the order of their numbers.
const KEYPAD: &str = "0123456789./*-+\r=";

pub(super) fn encode(key: &Key, modes: &InputModes) -> String {
    let has = |flags: u8| modes.kitty_flags & flags != 0;
    if !has(DISAMBIGUATE | EVENT_TYPES | ALL_KEYS) {
        return legacy::encode(key, modes);
    }
    let text = text(key);
    // These three stay as they were so that a user can still type `reset` after a program has crashed.
    let stays = key.modifiers.is_empty() && matches!(key.code, Code::Enter | Code::Tab | Code::Backspace);
    if stays && !has(ALL_KEYS) {
        return legacy::encode(key, modes);
    }
    let mut bytes = match text {
        Some(c) if !has(ALL_KEYS) => c.to_string(),
        None if !has(DISAMBIGUATE | ALL_KEYS) && key.code == Code::Escape => legacy::encode(key, modes),
        _ => report(key, has(ALTERNATE_KEYS), "", text.filter(|_| has(ASSOCIATED_TEXT))),
    };
    if has(EVENT_TYPES) {
        bytes += &report(key, has(ALTERNATE_KEYS), ":3", None);
    }
    bytes
}

/// The character that the key types, if it types one.
fn text(key: &Key) -> Option<char> {
    match key.code {
        _ if !(key.modifiers - Modifiers::SHIFT).is_empty() => None,
        Code::Char(c) => Some(key.shifted(c)),
        Code::Keypad(c) if c != '\r' => Some(c),
        _ => None,
    }
}

/// `CSI number:shifted ; modifiers:event ; text final`, without the parts that have their default.
fn report(key: &Key, alternates: bool, event: &str, text: Option<char>) -> String {
    let (number, end) = match key.code {
        Code::Char(c) => (u32::from(c), 'u'),
        Code::Enter => (13, 'u'),
        Code::Tab => (9, 'u'),
        Code::Escape => (27, 'u'),
        Code::Backspace => (127, 'u'),
        Code::Cursor(letter) => (1, letter),
        Code::Editing(number) => (number.into(), '~'),
        // `CSI R` would look like a cursor position report.
        Code::Function(3) => (13, '~'),
        Code::Function(number @ 1..=4) => (1, char::from(b'O' + number)),
        Code::Function(number @ 5..=12) => (legacy::function_number(number).into(), '~'),
        Code::Function(number) => (F13 + u32::from(number - 13), 'u'),
        Code::Keypad(c) => (KEYPAD_0 + KEYPAD.find(c).unwrap_or(0) as u32, 'u'),
    };
    let has_modifiers = !key.modifiers.is_empty() || !event.is_empty();
    let mut bytes = String::from("\x1b[");
    if number != 1 || has_modifiers {
        bytes += &number.to_string();
    }
    if let Code::Char(c) = key.code
        && alternates
        && key.shifted(c) != c
    {
        bytes += &format!(":{}", u32::from(key.shifted(c)));
    }
    if has_modifiers {
        bytes += &format!(";{}{event}", key.modifiers.parameter());
    }
    if let Some(c) = text {
        bytes += &format!("{};{}", if has_modifiers { "" } else { ";" }, u32::from(c));
    }
    bytes.push(end);
    bytes
}
