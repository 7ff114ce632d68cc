//! What a program was given as a password. Nobody chose it for being rare, so it may be short, or a common word.

use std::collections::VecDeque;
use std::ops::Range;

use super::pieces::PIECE;
use super::prose::is_plain_word;

/// A mix of letters, digits and signs is no ordinary text from this length on.
const SHORTEST_RARE: usize = 4;
const MAX_PROMPTS: usize = 16;

/// Whether ordinary text is likely to hold `password` by chance.
pub fn is_commonplace(password: &str) -> bool {
    let length = password.chars().count();
    let is_number = password.bytes().all(|byte| byte.is_ascii_digit());
    length < SHORTEST_RARE || (length < PIECE && (is_number || is_plain_word(password.as_bytes())))
}

/// Whether a commonplace password at `range` is only part of a word, of a number or of a sentence.
pub fn is_coincidence(text: &[u8], range: Range<usize>) -> bool {
    let (before, found, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
    let may_be_in_sentence = is_plain_word(found) || found.len() < SHORTEST_RARE;
    let is_between_words = matches!((before, after), ([.., left, b' '], [b' ', right, ..])
        if left.is_ascii_alphanumeric() && right.is_ascii_alphanumeric());
    are_alike(before.last(), found.first())
        || are_alike(found.last(), after.first())
        || (may_be_in_sentence && is_between_words)
}

/// Whether both are letters, or both digits.
fn are_alike(left: Option<&u8>, right: Option<&u8>) -> bool {
    let (Some(left), Some(right)) = (left, right) else { return false };
    (left.is_ascii_alphabetic() && right.is_ascii_alphabetic()) || (left.is_ascii_digit() && right.is_ascii_digit())
}

/// The latest password prompts. They were there before their answers, and hiding a word in one would name the answer.
#[derive(Clone, Default)]
pub struct Prompts(VecDeque<Box<[u8]>>);

impl Prompts {
    pub fn add(&mut self, prompt: &str) {
        let prompt: Box<[u8]> = prompt.trim().as_bytes().into();
        if !self.0.contains(&prompt) {
            self.0.truncate(MAX_PROMPTS - 1);
            self.0.push_front(prompt);
        }
    }

    /// Whether `range` is a word of a prompt that `text` shows.
    pub fn have_word_at(&self, text: &[u8], range: Range<usize>) -> bool {
        let word = &text[range.clone()];
        let stands_around_word = |prompt: &[u8]| {
            let mut places = memchr::memmem::find_iter(prompt, word);
            places.any(|place| place <= range.start && text[range.start - place..].starts_with(prompt))
        };
        is_plain_word(word) && self.0.iter().any(|prompt| prompt.len() > word.len() && stands_around_word(prompt))
    }
}

/// The line that is being entered at a password prompt, with the corrections that the terminal makes.
#[derive(Default)]
pub struct PasswordLine(String);

impl PasswordLine {
    /// Returns the lines that `keys` finish.
    pub fn enter(&mut self, keys: &str) -> Vec<String> {
        const BACKSPACE: char = '\x7f';
        const ERASE_LINE: char = '\x15';
        const ERASE_WORD: char = '\x17';
        const END_OF_INPUT: char = '\x04';
        let mut finished = Vec::new();
        for key in keys.chars() {
            match key {
                '\r' | '\n' | END_OF_INPUT => finished.extend(self.take()),
                BACKSPACE => _ = self.0.pop(),
                ERASE_LINE => self.0.clear(),
                ERASE_WORD => self.0.truncate(self.0.trim_end().trim_end_matches(char::is_alphanumeric).len()),
                _ => self.0.push(key),
            }
        }
        finished
    }

    pub fn take(&mut self) -> Option<String> {
        (!self.0.is_empty()).then(|| std::mem::take(&mut self.0))
    }
}
