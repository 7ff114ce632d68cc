//! Finds the pieces of secrets that a cut, a crop, a wrap or a repaint leaves.

use std::collections::HashMap;
use std::ops::Range;

use super::prose::{follows_word, is_plain_word, precedes_word};

/// This many characters of a secret in a row are hidden wherever they are.
pub const PIECE: usize = 6;
/// Of a secret with more pieces than twice this, those at its start and at its end are sought.
const MAX_PIECES: usize = 32 * 1024;

#[derive(Clone)]
pub struct Pieces {
    /// Every run of `PIECE` characters of every secret.
    all: HashMap<Box<[u8]>, Edges>,
    /// The bytes that occur in them. Most text is passed over by this alone.
    alphabet: [bool; 256],
}

/// Which ends of its secret a piece has.
#[derive(Clone, Copy, Default)]
struct Edges {
    start: bool,
    end: bool,
}

/// Pieces that overlap in a text.
pub struct Run {
    pub range: Range<usize>,
    edges: Edges,
}

impl Default for Pieces {
    fn default() -> Self {
        Self { all: HashMap::new(), alphabet: [false; 256] }
    }
}

impl Pieces {
    pub fn add(&mut self, secret: &str) {
        let starts: Vec<usize> = secret.char_indices().map(|(start, _)| start).chain([secret.len()]).collect();
        let count = starts.len().saturating_sub(PIECE);
        for index in (0..count).filter(|index| *index < MAX_PIECES || count - index <= MAX_PIECES) {
            let piece = &secret[starts[index]..starts[index + PIECE]];
            if is_layout(piece) {
                continue;
            }
            for byte in piece.bytes() {
                self.alphabet[usize::from(byte)] = true;
            }
            let edges = self.all.entry(piece.as_bytes().into()).or_default();
            edges.start |= index == 0;
            edges.end |= index + 1 == count;
        }
    }

    pub fn locate(&self, text: &[u8]) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        if self.all.is_empty() {
            return runs;
        }
        // Where the latest characters began, and how many in a row are made of the alphabet.
        let (mut starts, mut count) = ([0; PIECE], 0);
        for (index, &byte) in text.iter().enumerate() {
            if !self.alphabet[usize::from(byte)] {
                count = 0;
                continue;
            }
            if !is_continuation(byte) {
                starts[count % PIECE] = index;
                count += 1;
            }
            if count < PIECE {
                continue;
            }
            let range = starts[count % PIECE]..index + 1;
            let Some(&edges) = self.all.get(&text[range.clone()]) else { continue };
            match runs.last_mut() {
                Some(run) if range.start < run.range.end => (run.range.end, run.edges.end) = (range.end, edges.end),
                _ => runs.push(Run { range, edges }),
            }
        }
        runs
    }

    /// Where the end of `text` begins that more text might make a piece.
    pub fn unfinished_from(&self, text: &[u8]) -> usize {
        let ending = text.iter().enumerate().rev().take_while(|(_, byte)| self.alphabet[usize::from(**byte)]);
        let characters = ending.filter(|(_, byte)| !is_continuation(**byte)).take(PIECE - 1);
        characters.last().map_or(text.len(), |(start, _)| start)
    }
}

impl Run {
    /// Whether it is a word that a secret happens to hold, as "password:" is beside "password123". Where the secret
    /// would go on, a sentence does, so nothing was cut there.
    pub fn is_ordinary(&self, text: &[u8]) -> bool {
        let (before, after) = (&text[..self.range.start], &text[self.range.end..]);
        let goes_back = follows_word(before) || before.last().is_some_and(u8::is_ascii_alphabetic);
        let goes_on = precedes_word(after) || matches!(after, [b':' | b',' | b'a'..=b'z', ..]);
        let Edges { start, end } = self.edges;
        is_plain_word(&text[self.range.clone()]) && !(start && end) && (start || goes_back) && (end || goes_on)
    }
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// Line breaks, indentation and rules are in every text, and tell nothing.
fn is_layout(piece: &str) -> bool {
    let is_rule = piece.starts_with(|first: char| !first.is_alphanumeric() && piece.chars().all(|it| it == first));
    is_rule || piece.contains(['\r', '\n']) || piece.matches(' ').count() >= PIECE / 2
}
