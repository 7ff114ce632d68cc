//! The sequences that move the cursor or erase around it, for those who follow a line without a screen.

use crate::csi::Csi;

/// Rows and columns count from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Move {
        row: Along,
        column: Along,
    },
    Save,
    Restore,
    /// The row is blank from the cursor on.
    EraseRest,
    EraseRow,
}

/// A move along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Along {
    By(isize),
    To(usize),
}

impl Along {
    pub fn starting_at(self, start: usize) -> usize {
        match self {
            Self::By(distance) => start.saturating_add_signed(distance),
            Self::To(place) => place,
        }
    }
}

/// No sequence with more bytes than this after its ESC counts as a motion.
const LONGEST: usize = 12;

/// The bytes after ESC of a sequence that comes piece by piece.
#[derive(Clone, Copy, Default)]
pub(crate) struct PartialSequence {
    bytes: [u8; LONGEST],
    length: usize,
}

impl PartialSequence {
    pub fn clear(&mut self) {
        self.length = 0;
    }

    pub fn push(&mut self, byte: u8) {
        if let Some(slot) = self.bytes.get_mut(self.length) {
            *slot = byte;
        }
        self.length += 1;
    }

    pub fn motion(&self) -> Option<Motion> {
        Motion::of(self.bytes.get(..self.length)?)
    }
}

impl Motion {
    /// `sequence` is what follows ESC.
    pub(crate) fn of(sequence: &[u8]) -> Option<Self> {
        const STAY: Along = Along::By(0);
        let mut csi = match sequence {
            b"7" | b"[s" => return Some(Motion::Save),
            b"8" | b"[u" => return Some(Motion::Restore),
            b"D" => return Some(Motion::Move { row: Along::By(1), column: STAY }),
            b"M" => return Some(Motion::Move { row: Along::By(-1), column: STAY }),
            b"E" => return Some(Motion::Move { row: Along::By(1), column: Along::To(0) }),
            // Most sequences set a style.
            [b'[', .., last] if *last != b'm' && sequence.len() <= LONGEST => Csi::default(),
            _ => return None,
        };
        csi.read(&sequence[1..])?;
        if csi.marker != 0 || csi.intermediate != 0 || csi.has_subparams() {
            return None;
        }
        let count = csi.count(0) as isize;
        let (row, column) = match csi.action {
            b'A' => (Along::By(-count), STAY),
            b'B' | b'e' => (Along::By(count), STAY),
            b'C' | b'a' => (STAY, Along::By(count)),
            b'D' => (STAY, Along::By(-count)),
            b'E' => (Along::By(count), Along::To(0)),
            b'F' => (Along::By(-count), Along::To(0)),
            b'G' | b'`' => (STAY, Along::To(csi.position(0))),
            b'H' | b'f' => (Along::To(csi.position(0)), Along::To(csi.position(1))),
            b'd' => (Along::To(csi.position(0)), STAY),
            b'J' | b'K' if csi.get(0) == 0 => return Some(Motion::EraseRest),
            b'J' | b'K' if csi.get(0) == 2 => return Some(Motion::EraseRow),
            _ => return None,
        };
        Some(Motion::Move { row, column })
    }
}
