//! The layout of the character table, shared with the build script that fills it.

/// The table has an entry for each character below this. The few ranges above it are listed.
pub const TABLE_LEN: usize = 0x2_0000;
/// The bits of an entry that hold the character's kind.
pub const KIND: u8 = 0x1f;
pub const INVISIBLE: u8 = 0x20;
pub const WIDE: u8 = 0x40;

/// The part that a character plays in a grapheme cluster (UAX #29 and UTS #51). Zero is for one that plays none.
pub mod kinds {
    /// A digit, `#` or `*`.
    pub const KEYCAP: u8 = 1;
    /// Joins like an emoji, but is not one.
    pub const PICTOGRAPH: u8 = 2;
    pub const EMOJI: u8 = 3;
    /// An emoji that takes a skin tone.
    pub const PERSON: u8 = 4;
    pub const CONSONANT: u8 = 5;
    pub const HANGUL_LV: u8 = 6;
    pub const HANGUL_LVT: u8 = 7;
    // The kinds above are the bases: none of them joins another.
    pub const HANGUL_L: u8 = 8;
    pub const HANGUL_V: u8 = 9;
    pub const HANGUL_T: u8 = 10;
    pub const REGIONAL: u8 = 11;
    /// Nothing joins it.
    pub const CONTROL: u8 = 12;
    pub const EXTEND: u8 = 13;
    /// A virama, which joins two Indic consonants.
    pub const LINKER: u8 = 14;
    /// A mark that adds its own width.
    pub const SPACING_MARK: u8 = 15;
    pub const JOINER: u8 = 16;
    pub const KEYCAP_MARK: u8 = 17;
    pub const EMOJI_SELECTOR: u8 = 18;
    pub const SKIN_TONE: u8 = 19;
}
