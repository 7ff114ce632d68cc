//! Applying the byte stream to a terminal.
//!
//! Runs of text and whole, well-formed control sequences are taken in bulk. For the rest, the lexer says where each
//! sequence ends, and vte reads its parameters. Strings are collected here, because vte's buffer is either fixed or
//! unbounded, and it keeps only 16 fields of an OSC.

use crate::csi::Csi;
use crate::lexer::{ESC, Lexer, StringKind, Terminator, Token};
use crate::run::Run;
use crate::terminal::Terminal;
use crate::utf8::{self, Decoded};

/// A longer OSC or DCS string is dropped. This leaves room for 3 MB on the clipboard.
const MAX_STRING: usize = 4 << 20;
const KEPT_STRING_CAPACITY: usize = 4096;

#[derive(Default)]
pub(crate) struct Parser {
    lexer: Lexer,
    /// The start of a character or of a string.
    held: Vec<u8>,
    in_character: bool,
    string_too_long: bool,
    csi: Csi,
    run: Run,
    vte: vte::Parser<0>,
}

impl Parser {
    pub fn is_at_rest(&self) -> bool {
        !self.lexer.in_sequence() && !self.in_character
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
        if self.in_character {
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
                self.lexer.begin_escape();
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
                self.in_character = true;
                return bytes.len();
            }
        };
        if c.is_control() {
            let token = self.lexer.begin_c1(c as u8);
            self.apply(terminal, token, &[]);
        } else {
            terminal.print(c);
        }
        len
    }

    /// Goes on with whatever has begun. It takes no byte only when it changes state.
    #[inline(never)]
    fn resume(&mut self, terminal: &mut Terminal, bytes: &[u8]) -> usize {
        if std::mem::take(&mut self.in_character) {
            let len = self.held.len();
            let mut joined = [0; 4];
            joined[..len].copy_from_slice(&self.held);
            joined[len] = bytes[0];
            return self.character(terminal, &joined[..=len]) - len;
        }
        let (token, used) = self.lexer.next(bytes);
        self.apply(terminal, token, bytes);
        used
    }

    /// `bytes` begin where the token does.
    #[inline(always)]
    fn apply(&mut self, terminal: &mut Terminal, token: Token, bytes: &[u8]) {
        match token {
            Token::Nothing => {}
            Token::Control(byte) => terminal.control(byte),
            Token::SequenceStart(byte) => self.vte.advance(&mut Dispatch(terminal), &[ESC, byte]),
            Token::SequenceByte(byte) => self.vte.advance(&mut Dispatch(terminal), &[byte]),
            Token::StringStart => {
                self.held.clear();
                self.string_too_long = false;
            }
            Token::StringPart { kind, length, end } => {
                self.string_too_long |= self.held.len() + length > MAX_STRING;
                if kind != StringKind::Other && !self.string_too_long {
                    self.held.extend_from_slice(&bytes[..length]);
                }
                if let Some(terminator) = end {
                    self.end_string(terminal, kind, terminator);
                }
            }
        }
    }

    fn end_string(&mut self, terminal: &mut Terminal, kind: StringKind, terminator: Terminator) {
        if terminator == Terminator::C1 {
            self.held.pop();
        }
        match (kind, terminator) {
            _ if self.string_too_long => {}
            (StringKind::Other, _) | (_, Terminator::Cancel) => {}
            (StringKind::Osc, Terminator::Bell) => terminal.operating_system_command(&self.held, "\x07"),
            (StringKind::Osc, _) => terminal.operating_system_command(&self.held, "\x1b\\"),
            (StringKind::Dcs, _) => terminal.device_control(&self.held),
        }
        self.held.clear();
        self.held.shrink_to(KEPT_STRING_CAPACITY);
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
