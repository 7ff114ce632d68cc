//! Splitting the byte stream into text, controls, sequences and strings.
//!
//! Runs of text and whole, well-formed control sequences are taken in bulk. Every other escape or control sequence
//! goes through vte's state machine. Strings are collected here, because vte's buffer is either fixed or unbounded,
//! and it keeps only 16 fields of an OSC.

use crate::csi::Csi;
use crate::run::Run;
use crate::terminal::Terminal;
use crate::utf8::{self, Decoded};

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1a;
const ESC: u8 = 0x1b;
/// The two bytes of the C1 string terminator in UTF-8.
const ST_LEAD: u8 = 0xc2;
const ST: u8 = 0x9c;

/// A longer OSC or DCS string is dropped. This leaves room for 3 MB on the clipboard.
const MAX_STRING: usize = 4 << 20;
const KEPT_STRING_CAPACITY: usize = 4096;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Ground,
    /// Inside a character, of which `held` has the start.
    Utf8,
    Escape,
    EscapeIntermediate,
    Csi,
    /// Inside a string, of which `held` has the start.
    String(StringKind),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum StringKind {
    Osc,
    Dcs,
    /// An OSC that has grown too long. BEL still ends it.
    DroppedOsc,
    Dropped,
}

#[derive(Default)]
pub(crate) struct Parser {
    state: State,
    held: Vec<u8>,
    /// The last byte of the string so far, kept or not.
    string_tail: u8,
    csi: Csi,
    run: Run,
    vte: vte::Parser<0>,
}

impl Parser {
    pub fn is_at_rest(&self) -> bool {
        self.state == State::Ground
    }

    /// Applies `bytes`. After each step, `stepped` gets the offset at which that step began. With `SHORT_STEPS`, a
    /// step is short enough to end only a few past frames.
    #[inline(always)]
    pub fn advance<const SHORT_STEPS: bool>(
        &mut self,
        terminal: &mut Terminal,
        bytes: &[u8],
        mut stepped: impl FnMut(&mut Terminal, usize),
    ) {
        let mut rest = bytes;
        while !rest.is_empty() {
            let window = if SHORT_STEPS { &rest[..rest.len().min(256)] } else { rest };
            let used = if self.is_at_rest() { self.ground(terminal, window) } else { self.resume(terminal, window) };
            stepped(terminal, bytes.len() - rest.len());
            rest = &rest[used..];
        }
    }

    /// Ends the stream.
    pub fn finish(&mut self, terminal: &mut Terminal) {
        if self.state == State::Utf8 {
            terminal.print(char::REPLACEMENT_CHARACTER);
        }
        *self = Self::default();
    }

    #[inline(always)]
    fn ground(&mut self, terminal: &mut Terminal, bytes: &[u8]) -> usize {
        match bytes[0] {
            b' '..=b'~' => terminal.print_ascii(bytes),
            ESC => {
                if let Some((code, len)) = short_sgr(bytes) {
                    terminal.select_rendition(code);
                    return len;
                }
                if let [_, b'[', body @ ..] = bytes
                    && let Some(len) = self.csi.read(body)
                {
                    if self.csi.marker != 0 && terminal.past_frames.is_none() && starts_whole_update(bytes) {
                        terminal.begin_unseen_update();
                    }
                    terminal.control_sequence(&self.csi);
                    return 2 + len;
                }
                self.state = State::Escape;
                1
            }
            0x80.. => match terminal.print_lone(bytes).unwrap_or_else(|| terminal.print_run(bytes, &mut self.run)) {
                0 => self.character(terminal, bytes),
                len => len,
            },
            b'\r' if bytes.get(1) == Some(&b'\n') => {
                terminal.control(b'\r');
                terminal.control(b'\n');
                2
            }
            control => {
                terminal.control(control);
                1
            }
        }
    }

    fn character(&mut self, terminal: &mut Terminal, bytes: &[u8]) -> usize {
        let (c, len) = match utf8::decode(bytes) {
            Decoded::Char(c, len) => (c, len),
            Decoded::Invalid(len) => (char::REPLACEMENT_CHARACTER, len),
            Decoded::Incomplete => {
                self.held.clear();
                self.held.extend_from_slice(bytes);
                self.state = State::Utf8;
                return bytes.len();
            }
        };
        if c.is_control() {
            // A C1 control is short for ESC and a character.
            self.state = State::Escape;
            self.resume(terminal, &[c as u8 - 0x40]);
        } else {
            terminal.print(c);
        }
        len
    }

    /// Goes on with whatever has begun. It takes no byte only when it changes state.
    #[inline(never)]
    fn resume(&mut self, terminal: &mut Terminal, bytes: &[u8]) -> usize {
        let byte = bytes[0];
        match (self.state, byte) {
            (State::String(kind), _) => return self.string(terminal, kind, bytes),
            (State::Utf8, _) => {
                let len = self.held.len();
                let mut joined = [0; 4];
                joined[..len].copy_from_slice(&self.held);
                joined[len] = byte;
                self.state = State::Ground;
                return self.character(terminal, &joined[..=len]) - len;
            }
            (_, CAN | SUB) => self.state = State::Ground,
            (_, ESC) => self.state = State::Escape,
            // No sequence goes on with such a byte, so it is text again.
            (_, 0x80..) => {
                self.state = State::Ground;
                return 0;
            }
            (_, ..b' ' | 0x7f) => terminal.control(byte),
            (State::Escape, b']') => self.begin_string(StringKind::Osc),
            (State::Escape, b'P') => self.begin_string(StringKind::Dcs),
            (State::Escape, b'X' | b'^' | b'_') => self.begin_string(StringKind::Dropped),
            (State::Escape, _) => {
                self.vte.advance(&mut Dispatch(terminal), &[ESC, byte]);
                self.state = match byte {
                    b'[' => State::Csi,
                    ..b'0' => State::EscapeIntermediate,
                    _ => State::Ground,
                };
            }
            (state, _) => {
                self.vte.advance(&mut Dispatch(terminal), &[byte]);
                if byte >= if state == State::Csi { b'@' } else { b'0' } {
                    self.state = State::Ground;
                }
            }
        }
        1
    }

    fn begin_string(&mut self, kind: StringKind) {
        self.held.clear();
        (self.state, self.string_tail) = (State::String(kind), 0);
    }

    fn string(&mut self, terminal: &mut Terminal, mut kind: StringKind, bytes: &[u8]) -> usize {
        let is_control = |&byte: &u8| {
            let before = std::mem::replace(&mut self.string_tail, byte);
            byte < b' ' || [before, byte] == [ST_LEAD, ST]
        };
        let len = bytes.iter().position(is_control).unwrap_or(bytes.len());
        match kind {
            StringKind::Osc | StringKind::Dcs if self.held.len() + len <= MAX_STRING => {
                self.held.extend_from_slice(&bytes[..len]);
            }
            StringKind::Osc | StringKind::DroppedOsc => kind = StringKind::DroppedOsc,
            StringKind::Dcs | StringKind::Dropped => kind = StringKind::Dropped,
        }
        let Some(&control) = bytes.get(len) else {
            self.state = State::String(kind);
            return len;
        };
        if control == ST {
            self.held.pop();
        }
        match (kind, control) {
            (StringKind::Osc, BEL) => terminal.operating_system_command(&self.held, "\x07"),
            (StringKind::Osc, ESC | ST) => terminal.operating_system_command(&self.held, "\x1b\\"),
            (StringKind::Dcs, ESC | ST) => terminal.device_control(&self.held),
            _ => {}
        }
        self.state = match (kind, control) {
            (_, ESC) => State::Escape,
            (_, CAN | SUB | ST) | (StringKind::Osc | StringKind::DroppedOsc, BEL) => State::Ground,
            _ => State::String(kind),
        };
        if self.state != State::String(kind) {
            self.held.clear();
            self.held.shrink_to(KEPT_STRING_CAPACITY);
        }
        len + 1
    }
}

/// The parameter and the length of an SGR of one or two digits, which is what most escape sequences are.
#[inline(always)]
fn short_sgr(bytes: &[u8]) -> Option<(u8, usize)> {
    match *bytes {
        [_, b'[', tens @ b'0'..=b'9', ones @ b'0'..=b'9', b'm', ..] => Some(((tens - b'0') * 10 + (ones - b'0'), 5)),
        [_, b'[', ones @ b'0'..=b'9', b'm', _, ..] => Some((ones - b'0', 4)),
        _ => None,
    }
}

/// Whether a synchronized update begins at the start of `bytes` and ends within them. ESC cuts any sequence short, so
/// the end cannot be part of something else.
#[inline(never)]
fn starts_whole_update(bytes: &[u8]) -> bool {
    const LOOKAHEAD: usize = 32 << 10;
    bytes.starts_with(b"\x1b[?2026h")
        && memchr::memmem::find(&bytes[..bytes.len().min(LOOKAHEAD)], b"\x1b[?2026l").is_some()
}

struct Dispatch<'a>(&'a mut Terminal);

impl vte::Perform for Dispatch<'_> {
    fn csi_dispatch(&mut self, params: &vte::Params, intermediates: &[u8], ignore: bool, action: char) {
        if !ignore && let Some(csi) = Csi::from_vte(params, intermediates, action) {
            self.0.control_sequence(&csi);
        }
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], ignore: bool, byte: u8) {
        if !ignore {
            self.0.escape_sequence(intermediates, byte);
        }
    }
}
