//! The character sets G0 to G3.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Charset {
    #[default]
    Ascii,
    British,
    LineDrawing,
}

/// DEC Special Graphics, from `_` to `~`.
#[rustfmt::skip]
const LINE_DRAWING: [char; 32] = [
    ' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼',
    '⎺', '⎻', '─', '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
];

impl Charset {
    pub fn from_designator(byte: u8) -> Self {
        match byte {
            b'0' | b'2' => Self::LineDrawing,
            b'A' => Self::British,
            _ => Self::Ascii,
        }
    }

    pub fn designator(self) -> char {
        match self {
            Self::Ascii => 'B',
            Self::British => 'A',
            Self::LineDrawing => '0',
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Charsets {
    pub sets: [Charset; 4],
    pub active: u8,
    /// The set for the next character alone.
    pub single_shift: Option<u8>,
}

impl Charsets {
    /// Whether characters stand for themselves.
    #[inline]
    pub fn is_identity(&self) -> bool {
        self.sets[usize::from(self.active & 3)] == Charset::Ascii && self.single_shift.is_none()
    }

    pub fn translate(&mut self, c: char) -> char {
        match (self.sets[usize::from(self.single_shift.take().unwrap_or(self.active))], c) {
            (Charset::British, '#') => '£',
            (Charset::LineDrawing, '_'..='~') => LINE_DRAWING[c as usize - '_' as usize],
            _ => c,
        }
    }
}
