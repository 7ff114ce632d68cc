//! Lists the emoji for `\p{RGI_Emoji}`. Only their characters go into the addon, without their names.

use std::path::Path;
use std::{env, fs};

fn main() {
    let mut sequences = Vec::new();
    for emoji in emojis::iter() {
        match emoji.skin_tones() {
            Some(tones) => sequences.extend(tones.map(emojis::Emoji::as_str)),
            None => sequences.push(emoji.as_str()),
        }
    }
    sequences.retain(|emoji| emoji.chars().count() > 1);
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("emoji_sequences.txt"), sequences.join("\n")).expect("OUT_DIR can be written");
    println!("cargo::rerun-if-changed=build.rs");
}
