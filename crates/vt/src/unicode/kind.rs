//! The layout of the character table, shared with the build script that fills it.

/// The table is cut into blocks of `1 << BLOCK_BITS` characters, and equal blocks are stored once.
pub const BLOCK_BITS: u32 = 7;
/// An entry holds the character's kind below this bit, and its width from it up.
pub const WIDTH_SHIFT: u8 = 5;

/// The part that a character plays in a grapheme cluster (UAX #29 and UTS #51). Zero is for one that plays none.
pub mod kinds {
    /// Nothing joins it.
    pub const CONTROL: u8 = 1;
    pub const EXTEND: u8 = 2;
    /// A virama, which joins two Indic consonants.
    pub const LINKER: u8 = 3;
    pub const CONSONANT: u8 = 4;
    pub const SPACING_MARK: u8 = 5;
    pub const JOINER: u8 = 6;
    pub const TEXT_SELECTOR: u8 = 7;
    pub const EMOJI_SELECTOR: u8 = 8;
    pub const SKIN_TONE: u8 = 9;
    pub const REGIONAL: u8 = 10;
    /// A digit, `#` or `*`.
    pub const KEYCAP: u8 = 11;
    /// Joins like an emoji, but is not one.
    pub const PICTOGRAPH: u8 = 12;
    pub const EMOJI: u8 = 13;
    /// An emoji that takes a skin tone.
    pub const PERSON: u8 = 14;
    pub const HANGUL_L: u8 = 15;
    pub const HANGUL_V: u8 = 16;
    pub const HANGUL_T: u8 = 17;
    pub const HANGUL_LV: u8 = 18;
    pub const HANGUL_LVT: u8 = 19;
}

/// Set for a wide emoji that the text selector makes narrow.
pub const NARROWS: u8 = 0x80;
