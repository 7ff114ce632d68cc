//! One column of one row, in eight bytes.

use std::ops::Range;

/// The longest cluster that a cell keeps, in bytes. The longest emoji has 35.
pub(crate) const MAX_CLUSTER: usize = 128;

/// A character, or the place of a longer cluster in its row's text, with the number of a style in its row.
///
/// From the lowest bit up: 24 bits of character or offset, 8 of cluster length, 16 of style, 2 of width, then flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cell(u64);

impl Cell {
    pub const BLANK: Self = Self(b' ' as u64 | 1 << Self::WIDTH_SHIFT);
    /// What a wide character leaves in the last column when it has to wrap.
    pub const FILLER: Self = Self(Self::BLANK.0 | Self::IS_FILLER);

    const TEXT: u64 = 0xffff_ffff;
    const LENGTH_SHIFT: u32 = 24;
    const STYLE_SHIFT: u32 = 32;
    const WIDTH_SHIFT: u32 = 48;
    const IS_FILLER: u64 = 1 << 50;
    const PROTECTED: u64 = 1 << 51;
    /// Written since the last past frame ended.
    const FRESH: u64 = 1 << 52;

    /// What the cells of newly written text have in common. It has no text and no width, as a wide character's tail.
    #[inline]
    pub fn template(fresh: bool, protected: bool) -> Self {
        Self(if fresh { Self::FRESH } else { 0 } | if protected { Self::PROTECTED } else { 0 })
    }

    #[inline]
    pub fn with_char(self, c: char) -> Self {
        self.with_code(c.into())
    }

    #[inline]
    pub fn with_code(self, code: u32) -> Self {
        Self(self.0 & !Self::TEXT | u64::from(code))
    }

    #[inline]
    pub fn with_cluster(self, place: Range<usize>) -> Self {
        Self(self.0 & !Self::TEXT | place.start as u64 | (place.len() as u64) << Self::LENGTH_SHIFT)
    }

    #[inline]
    pub fn with_style(self, style: u16) -> Self {
        Self(self.0 & !(0xffff << Self::STYLE_SHIFT) | u64::from(style) << Self::STYLE_SHIFT)
    }

    #[inline]
    pub fn with_width(self, width: u8) -> Self {
        Self(self.0 & !(3 << Self::WIDTH_SHIFT) | u64::from(width) << Self::WIDTH_SHIFT)
    }

    /// The second cell of this wide character.
    #[inline]
    pub fn tail(self) -> Self {
        self.with_char('\0').with_width(0)
    }

    /// A blank in the same style.
    pub fn emptied(self) -> Self {
        Self::BLANK.with_style(self.style())
    }

    /// This cell, as an ordinary blank if it is a filler.
    pub fn as_text(self) -> Self {
        Self(self.0 & !Self::IS_FILLER)
    }

    /// This cell as text that a past frame has shown.
    pub fn seen(self) -> Self {
        Self(self.0 & !Self::FRESH)
    }

    /// The character of a cell that has no [`cluster`](Self::cluster).
    #[inline]
    pub fn char(self) -> char {
        char::from_u32(self.0 as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    #[inline]
    pub fn cluster(self) -> Option<Range<usize>> {
        let len = usize::from((self.0 >> Self::LENGTH_SHIFT) as u8);
        let start = self.0 as usize & ((1 << Self::LENGTH_SHIFT) - 1);
        (len != 0).then_some(start..start + len)
    }

    #[inline]
    pub fn style(self) -> u16 {
        (self.0 >> Self::STYLE_SHIFT) as u16
    }

    #[inline]
    pub fn width(self) -> u8 {
        (self.0 >> Self::WIDTH_SHIFT) as u8 & 3
    }

    #[inline]
    pub fn is_tail(self) -> bool {
        self.width() == 0
    }

    pub fn is_space(self) -> bool {
        self.0 & Self::TEXT == u64::from(b' ')
    }

    pub fn is_filler(self) -> bool {
        self.0 & Self::IS_FILLER != 0
    }

    pub fn is_protected(self) -> bool {
        self.0 & Self::PROTECTED != 0
    }

    pub fn is_fresh(self) -> bool {
        self.0 & Self::FRESH != 0
    }
}
