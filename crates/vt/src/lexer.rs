//! Where escape sequences and strings begin and end. Both the emulator and the `Splitter` go by this.

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1a;
pub(crate) const ESC: u8 = 0x1b;
/// In UTF-8, every C1 control begins with this byte, and ends with its own number.
pub(crate) const C1_LEAD: u8 = 0xc2;
/// The C1 control that ends a string.
const ST: u8 = 0x9c;
const SOS: u8 = 0x98;
const PM: u8 = 0x9e;
const APC: u8 = 0x9f;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Text,
    Escape,
    EscapeIntermediate,
    Csi,
    String(StringKind),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StringKind {
    Osc,
    Dcs,
    /// SOS, PM or APC, which mean nothing here.
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Terminator {
    Bell,
    Escape,
    /// The first of its two bytes has been reported as content.
    C1,
    /// The string is abandoned.
    Cancel,
}

pub(crate) enum Token {
    Nothing,
    /// A control acts even in the middle of a sequence.
    Control(u8),
    /// The byte after ESC.
    SequenceStart(u8),
    SequenceByte(u8),
    StringStart,
    /// The first `length` bytes are content. A control character that does not end the string is left out of it.
    StringPart {
        kind: StringKind,
        length: usize,
        end: Option<Terminator>,
    },
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Lexer {
    state: State,
    /// The last byte of the string so far.
    string_tail: u8,
}

impl Lexer {
    #[inline(always)]
    pub fn in_sequence(&self) -> bool {
        self.state != State::Text
    }

    /// Call this for an ESC in text.
    #[inline(always)]
    pub fn begin_escape(&mut self) {
        self.state = State::Escape;
    }

    /// Call this for a C1 control in text, which is short for ESC and a character.
    pub fn begin_c1(&mut self, control: u8) -> Token {
        // These would begin a string that means nothing and hides all that follows. Programs print them only by
        // accident: an emoji that is encoded twice has one.
        if matches!(control, SOS | PM | APC) {
            return Token::Nothing;
        }
        self.begin_escape();
        let (token, _) = self.next(&[control - 0x40]);
        token
    }

    /// Goes on with the sequence that has begun, and says how many bytes that took. It takes none only when the
    /// sequence is over.
    #[inline(always)]
    pub fn next(&mut self, bytes: &[u8]) -> (Token, usize) {
        let byte = bytes[0];
        let (state, token) = match (self.state, byte) {
            (State::String(kind), _) => return self.string(kind, bytes),
            // No sequence goes on with such a byte, so it is text again.
            (State::Text, _) | (_, 0x80..) => {
                self.state = State::Text;
                return (Token::Nothing, 0);
            }
            (_, CAN | SUB) => (State::Text, Token::Nothing),
            (_, ESC) => (State::Escape, Token::Nothing),
            (state, ..b' ' | 0x7f) => (state, Token::Control(byte)),
            (State::Escape, b']') => (State::String(StringKind::Osc), Token::StringStart),
            (State::Escape, b'P') => (State::String(StringKind::Dcs), Token::StringStart),
            (State::Escape, b'X' | b'^' | b'_') => (State::String(StringKind::Other), Token::StringStart),
            (State::Escape, b'[') => (State::Csi, Token::SequenceStart(byte)),
            (State::Escape, ..b'0') => (State::EscapeIntermediate, Token::SequenceStart(byte)),
            (State::Escape, _) => (State::Text, Token::SequenceStart(byte)),
            (State::Csi, b'@'..) | (State::EscapeIntermediate, b'0'..) => (State::Text, Token::SequenceByte(byte)),
            (state, _) => (state, Token::SequenceByte(byte)),
        };
        (self.state, self.string_tail) = (state, 0);
        (token, 1)
    }

    fn string(&mut self, kind: StringKind, bytes: &[u8]) -> (Token, usize) {
        let is_control = |&byte: &u8| {
            let before = std::mem::replace(&mut self.string_tail, byte);
            byte < b' ' || [before, byte] == [C1_LEAD, ST]
        };
        let Some(length) = bytes.iter().position(is_control) else {
            return (Token::StringPart { kind, length: bytes.len(), end: None }, bytes.len());
        };
        let end = match bytes[length] {
            ESC => Some(Terminator::Escape),
            ST => Some(Terminator::C1),
            CAN | SUB => Some(Terminator::Cancel),
            BEL if kind == StringKind::Osc => Some(Terminator::Bell),
            _ => None,
        };
        match end {
            Some(Terminator::Escape) => self.state = State::Escape,
            Some(_) => self.state = State::Text,
            None => {}
        }
        (Token::StringPart { kind, length, end }, length + 1)
    }
}
