//! Folds the Unicode properties that clusters and widths depend on into one table, so that a character costs one look-up.

use std::path::PathBuf;
use std::{env, fs, io};

use icu_properties::props::{
    BinaryProperty, DefaultIgnorableCodePoint, EastAsianWidth, Emoji, EmojiModifier, EmojiModifierBase,
    EnumeratedProperty, ExtendedPictographic, GeneralCategory, GraphemeClusterBreak, IndicConjunctBreak,
};

#[path = "src/unicode/kind.rs"]
mod kind;
use kind::kinds::*;
use kind::{INVISIBLE, KIND, TABLE_LEN, WIDE};

fn kind_of(c: char) -> u8 {
    use GraphemeClusterBreak as Break;
    let spacing = GeneralCategory::for_char(c) == GeneralCategory::SpacingMark;
    match (c, Break::for_char(c), IndicConjunctBreak::for_char(c)) {
        ('0'..='9' | '#' | '*', ..) => KEYCAP,
        ('\u{20e3}', ..) => KEYCAP_MARK,
        ('\u{fe0f}', ..) => EMOJI_SELECTOR,
        _ if EmojiModifier::for_char(c) => SKIN_TONE,
        (_, Break::Control | Break::CR | Break::LF, _) => CONTROL,
        (_, Break::ZWJ, _) => JOINER,
        (_, Break::Extend, IndicConjunctBreak::Linker) => LINKER,
        ('\u{ff9e}' | '\u{ff9f}', ..) => SPACING_MARK,
        (_, Break::Extend | Break::SpacingMark, _) if spacing => SPACING_MARK,
        (_, Break::Extend | Break::SpacingMark, _) => EXTEND,
        (_, Break::RegionalIndicator, _) => REGIONAL,
        (_, Break::L, _) => HANGUL_L,
        (_, Break::V, _) => HANGUL_V,
        (_, Break::T, _) => HANGUL_T,
        (_, Break::LV, _) => HANGUL_LV,
        (_, Break::LVT, _) => HANGUL_LVT,
        (_, _, IndicConjunctBreak::Consonant) => CONSONANT,
        _ if EmojiModifierBase::for_char(c) => PERSON,
        _ if Emoji::for_char(c) => EMOJI,
        _ if ExtendedPictographic::for_char(c) => PICTOGRAPH,
        _ => 0,
    }
}

fn width_flag(c: char) -> u8 {
    use GeneralCategory::{Control, EnclosingMark, Format, NonspacingMark};
    let invisible = DefaultIgnorableCodePoint::for_char(c)
        || matches!(GeneralCategory::for_char(c), Control | EnclosingMark | NonspacingMark | Format);
    let wide = matches!(EastAsianWidth::for_char(c), EastAsianWidth::Wide | EastAsianWidth::Fullwidth);
    if invisible {
        INVISIBLE
    } else if wide {
        WIDE
    } else {
        0
    }
}

fn entry(c: char) -> u8 {
    kind_of(c) & KIND | width_flag(c)
}

fn main() -> io::Result<()> {
    // What is not a character counts as a control.
    let entry_at = |code: usize| char::from_u32(code as u32).map_or(CONTROL | INVISIBLE, entry);
    let table: Vec<u8> = (0..TABLE_LEN).map(entry_at).collect();
    let mut ranges: Vec<_> = (TABLE_LEN..=char::MAX as usize + 1).map(|code| (code, entry_at(code))).collect();
    ranges.dedup_by_key(|(_, entry)| *entry);

    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    println!("cargo::rerun-if-changed=src/unicode/kind.rs");
    fs::write(out.join("table.bin"), table)?;
    fs::write(out.join("ranges.rs"), format!("&{ranges:?}"))
}
