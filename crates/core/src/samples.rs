//! Generated inputs that the property tests of several modules share.

use proptest::prelude::*;

/// Output with text, sequences and broken UTF-8, and `words` among them.
pub fn output(words: &'static [&'static str]) -> impl Strategy<Value = Vec<u8>> {
    const NOISE: &[&str] = &[
        "\r", "\n", "\r\n", " ", "é", "─", "😀", "\x1b[31m", "\x1b[", "\x1b]0;", "\x07", "\x1b\\", "\x1bP", "\x1b(B",
        "\x1b", "\x18", "m", "\u{9b}", "\u{9c}", "\u{9d}",
    ];
    let bytes = |piece: &str| piece.as_bytes().to_vec();
    let piece = prop_oneof![4 => prop::sample::select(words).prop_map(bytes), 4 => prop::sample::select(NOISE).prop_map(bytes), 1 => any::<u8>().prop_map(|byte| vec![byte])];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}
