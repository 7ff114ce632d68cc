//! The Unicode properties that `\p{…}` names.

use std::ops::RangeInclusive;

use icu_properties::props::{BasicEmoji, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, EmojiSetData, PropertyParser};
use regex_syntax::hir::ClassUnicode;

use super::reading::Reading;
use super::set;

/// Every emoji of more than one character, one on each line. `build.rs` writes it.
const EMOJI_SEQUENCES: &str = include_str!(concat!(env!("OUT_DIR"), "/emoji_sequences.txt"));

/// The characters that have `property`, which is a name or `name=value`.
pub fn characters(property: &str) -> Option<ClassUnicode> {
    match property.split_once('=') {
        Some(("General_Category" | "gc", value)) => category(value),
        Some(("Script" | "sc", value)) => {
            let script = PropertyParser::<Script>::new().get_strict(value)?;
            Some(collect(CodePointMapData::<Script>::new().iter_ranges_for_value(script)))
        }
        Some(("Script_Extensions" | "scx", value)) => {
            let script = PropertyParser::<Script>::new().get_strict(value)?;
            Some(collect(ScriptWithExtensions::new().get_script_extensions_ranges(script)))
        }
        Some(_) => None,
        None => match property {
            "Any" => Some(set::everything()),
            "ASCII" => Some(set::of_ranges(&[('\0', '\x7f')])),
            "Assigned" => Some(set::complement(&category("Unassigned")?)),
            "space" => binary("White_Space"),
            _ => category(property).or_else(|| binary(property)),
        },
    }
}

/// The emoji that have `property`, if it is one of those that the `v` flag adds.
pub fn strings(property: &str) -> Option<Vec<String>> {
    let sequences = EMOJI_SEQUENCES.lines();
    let mut found: Vec<String> = match property {
        "RGI_Emoji" => sequences.map(String::from).collect(),
        _ => sequences.filter(|emoji| kind_of_sequence(emoji) == property).map(String::from).collect(),
    };
    if matches!(property, "RGI_Emoji" | "Basic_Emoji") {
        let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
        found.extend(basic.to_code_point_inversion_list_string_list().code_points().iter_chars().map(String::from));
    }
    (!found.is_empty()).then_some(found)
}

fn kind_of_sequence(emoji: &str) -> &'static str {
    match emoji.chars().last() {
        _ if emoji.contains('\u{200d}') => "RGI_Emoji_ZWJ_Sequence",
        Some('\u{20e3}') => "Emoji_Keycap_Sequence",
        Some('\u{1f1e6}'..='\u{1f1ff}') => "RGI_Emoji_Flag_Sequence",
        Some('\u{1f3fb}'..='\u{1f3ff}') => "RGI_Emoji_Modifier_Sequence",
        Some('\u{e007f}') => "RGI_Emoji_Tag_Sequence",
        _ => "Basic_Emoji",
    }
}

fn category(name: &str) -> Option<ClassUnicode> {
    let group = PropertyParser::<GeneralCategoryGroup>::new().get_strict(name)?;
    Some(collect(CodePointMapData::<GeneralCategory>::new().iter_ranges_for_group(group)))
}

fn binary(name: &str) -> Option<ClassUnicode> {
    Some(collect(CodePointSetData::new_for_ecma262(name.as_bytes())?.iter_ranges()))
}

fn collect(ranges: impl Iterator<Item = RangeInclusive<u32>>) -> ClassUnicode {
    ClassUnicode::new(ranges.flat_map(|range| set::code_ranges(*range.start(), *range.end(), Reading::CodePoints)))
}
