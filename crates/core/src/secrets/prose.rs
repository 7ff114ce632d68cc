//! Tells an ordinary word from a secret that is spelled the same, by what stands around it.

/// Lower-case letters, of which the first may be a capital.
pub fn is_plain_word(text: &[u8]) -> bool {
    let [first, rest @ ..] = text else { return false };
    first.is_ascii_alphabetic() && rest.iter().all(u8::is_ascii_lowercase)
}

/// Whether `before` ends in a word and one space.
pub fn follows_word(before: &[u8]) -> bool {
    matches!(before, [.., letter, b' '] if letter.is_ascii_alphabetic())
}

/// Whether `after` begins with one space and a word.
pub fn precedes_word(after: &[u8]) -> bool {
    matches!(after, [b' ', letter, ..] if letter.is_ascii_alphabetic())
}

/// Whether more text could change what `precedes_word` says.
pub fn is_undecided(after: &[u8]) -> bool {
    matches!(after, [] | [b' '])
}
