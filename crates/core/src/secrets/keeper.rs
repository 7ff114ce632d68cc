//! A session's secrets, which grow as it is used.

use std::sync::Arc;

use super::Secrets;

/// A field that scrolls sideways never shows a long secret whole, so any part of this length is a secret too.
const TELLING_PART: usize = 12;
/// A shorter start is as likely to be a word.
pub(crate) const TELLING_START: usize = 3;
/// Parts are sought only of this much of a secret's end, and only this much typing is remembered.
const MAX_TYPED: usize = 4096;

pub(crate) struct Keeper {
    pub given: Arc<Secrets>,
    /// With the short starts of those that were typed key by key, each of which a prompt that repaints puts in the stream.
    pub in_stream: Arc<Secrets>,
    typed: String,
}

impl Keeper {
    pub fn new(secrets: Secrets) -> Self {
        let given = Arc::new(secrets);
        Self { in_stream: given.clone(), given, typed: String::new() }
    }

    pub fn add(&mut self, secret: &str) {
        Arc::make_mut(&mut self.given).add(secret);
        Arc::make_mut(&mut self.in_stream).add(secret);
    }

    /// `shown` is the latest output. A start that is in it already, as "password" is in a prompt, tells nothing.
    pub fn note_typing(&mut self, text: &str, shown: &str) {
        let known = self.typed.len();
        self.typed += text;
        for range in self.given.locate(self.typed.as_bytes()).into_iter().filter(|range| range.end > known) {
            let (secret, secrets) = (&self.typed[range], Arc::make_mut(&mut self.in_stream));
            let starts = secret.char_indices().take(TELLING_PART).skip(TELLING_START).map(|(end, _)| &secret[..end]);
            starts.filter(|start| !shown.contains(start)).for_each(|start| secrets.add(start));
            secrets.add_parts(secret);
            Arc::make_mut(&mut self.given).add_parts(secret);
        }
        self.typed.drain(..self.typed.floor_char_boundary(self.typed.len().saturating_sub(MAX_TYPED)));
    }
}

impl Secrets {
    pub(crate) fn add_parts(&mut self, secret: &str) {
        let characters: Vec<char> = secret.chars().filter(|character| !character.is_whitespace()).collect();
        characters.windows(TELLING_PART).rev().take(MAX_TYPED).for_each(|part| self.add(&String::from_iter(part)));
    }
}
