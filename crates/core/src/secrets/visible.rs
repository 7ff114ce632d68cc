//! Text with parts left out, and the way back to where each byte came from.

use std::ops::Range;

/// What wrapping or quoting may put inside a secret.
pub fn is_filler(character: char) -> bool {
    character.is_ascii_whitespace() || character == '\\' || ('\u{2500}'..='\u{257f}').contains(&character)
}

/// The length of the filler that `bytes` starts with, or zero.
fn filler_length(bytes: &[u8]) -> usize {
    match bytes {
        [0xe2, 0x94 | 0x95, 0x80..=0xbf, ..] => 3,
        [byte, ..] => usize::from(byte.is_ascii() && is_filler(char::from(*byte))),
        [] => 0,
    }
}

/// For each run that was kept: where it starts in the result, and in the original.
#[derive(Default)]
pub struct Map(Vec<(usize, usize)>);

impl Map {
    pub fn keep(&mut self, result: &mut Vec<u8>, original: &[u8], range: Range<usize>) {
        self.0.push((result.len(), range.start));
        result.extend_from_slice(&original[range]);
    }

    fn run_at(&self, offset: usize) -> usize {
        self.0.partition_point(|(start, _)| *start <= offset) - 1
    }

    /// The parts of the original that make up `range`, which is not empty.
    pub fn parts(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        (self.run_at(range.start)..=self.run_at(range.end - 1)).map(move |run| {
            let (start, original) = self.0[run];
            let end = self.0.get(run + 1).map_or(range.end, |(next, _)| range.end.min(*next));
            original + (range.start.max(start) - start)..original + (end - start)
        })
    }

    /// From the first to the last of `parts`.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let locate = |offset| {
            let (start, original) = self.0[self.run_at(offset)];
            original + (offset - start)
        };
        locate(range.start)..locate(range.end - 1) + 1
    }
}

/// Text without its filler.
pub struct Squeezed {
    pub bytes: Vec<u8>,
    pub map: Map,
}

impl Squeezed {
    pub fn new(text: &[u8]) -> Self {
        let (mut bytes, mut map) = (Vec::with_capacity(text.len()), Map::default());
        let (mut run, mut index) = (0, 0);
        while index < text.len() {
            let filler = filler_length(&text[index..]);
            if filler > 0 {
                if index > run {
                    map.keep(&mut bytes, text, run..index);
                }
                run = index + filler;
            }
            index += filler.max(1);
        }
        if run < text.len() {
            map.keep(&mut bytes, text, run..text.len());
        }
        Self { bytes, map }
    }

    /// An offset in `text` after which at least `count` bytes are not filler, if there is one.
    pub fn tail_start(text: &[u8], count: usize) -> usize {
        let solid = text.iter().enumerate().rev().filter(|(_, byte)| byte.is_ascii_alphanumeric());
        solid.map(|(index, _)| index).nth(count).unwrap_or(0)
    }

    /// Whether a single space parts `range` in the original, as between two words and never in a wrapped one.
    pub fn has_word_break(&self, text: &[u8], range: Range<usize>) -> bool {
        let parts: Vec<_> = self.map.parts(range).collect();
        parts.windows(2).any(|pair| &text[pair[0].end..pair[1].start] == b" ")
    }
}
