//! What can be told from the words of a script in any shell, without parsing it.

/// Whether a script has a word, in any case. A mention in a string or a comment counts too, to be safe.
pub(super) fn mentions(script: &str, word: &str) -> bool {
    script.split(|it: char| !it.is_ascii_alphanumeric()).any(|it| it.eq_ignore_ascii_case(word))
}
