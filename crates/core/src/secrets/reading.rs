//! Reads the text out of raw output, and finds the secrets in it.

use std::ops::Range;

use glasstty_vt::{Along, Motion, Piece, Splitter, text_width};

use super::set::{Search, Secrets};
use super::visible::{Map, join_overlapping};

/// A wider gap is read as one of this width.
const WIDEST_GAP: usize = 256;

/// Some raw output, taken apart.
#[derive(Default)]
pub struct Reading {
    /// Without escape sequences.
    pub text: Vec<u8>,
    /// From `text` back to the output.
    pub map: Map,
    /// Where the output has the contents of titles, links and the like.
    pub payloads: Vec<Range<usize>>,
    /// Where a sequence begins that the output ends in.
    pub open_sequence: Option<usize>,
    moves: Vec<Move>,
}

/// A move of the cursor, at an offset in the text.
struct Move {
    offset: usize,
    row: Along,
    column: Along,
}

impl Reading {
    /// `output` must not stop inside a character.
    pub fn new(output: &[u8]) -> Self {
        let (mut reading, mut splitter) = (Self::default(), Splitter::default());
        let last_sequence = splitter.split(output, |piece, range| match piece {
            Piece::Text => reading.map.keep(&mut reading.text, output, range),
            Piece::Payload => reading.payloads.push(range),
            Piece::Motion(Motion::Move { row, column }) => {
                reading.moves.push(Move { offset: reading.text.len(), row, column });
            }
            Piece::Motion(_) => {}
        });
        reading.open_sequence = last_sequence.filter(|_| splitter.in_sequence());
        reading
    }

    /// Without a screen, it cannot always be told whether a move parts two words or only puts the cursor back. So the
    /// text is searched twice: as it is, and with the spaces that its moves may stand for.
    pub fn search(&self, secrets: &Secrets) -> Search {
        let Search { mut found, mut settled } = secrets.search(&self.text);
        if self.moves.is_empty() {
            return Search { found, settled };
        }
        let (spaced, map) = self.with_gaps();
        let second = secrets.search(&spaced);
        found.extend(second.found.into_iter().map(|range| map.original(range)).filter(|range| !range.is_empty()));
        if second.settled < spaced.len() {
            settled = settled.min(map.original(second.settled..second.settled + 1).start);
        }
        Search { found: join_overlapping(found), settled }
    }

    /// The text with spaces where the cursor skips ahead or jumps, and a line break where it leaves its row.
    fn with_gaps(&self) -> (Vec<u8>, Map) {
        let (mut spaced, mut map) = (Vec::with_capacity(self.text.len()), Map::default());
        let (mut cursor, mut copied) = (Cursor::default(), 0);
        for moves in self.moves.chunk_by(|a, b| a.offset == b.offset) {
            let offset = moves[0].offset;
            map.keep(&mut spaced, &self.text, copied..offset);
            cursor.pass(&self.text[copied..offset]);
            copied = offset;

            let from = cursor;
            moves.iter().for_each(|it| cursor.follow(it));
            let (filler, count) = match cursor.column.checked_sub(from.column) {
                _ if cursor.row != from.row && from.knows_row => (b'\n', 1),
                Some(gap) if cursor.row == from.row => (b' ', gap.min(WIDEST_GAP)),
                _ => (b' ', 1),
            };
            map.insert(&mut spaced, offset, std::iter::repeat_n(filler, count));
        }
        map.keep(&mut spaced, &self.text, copied..self.text.len());
        (spaced, map)
    }

    /// What the text shows of secrets that were being entered. The output began at `offset` of the session's.
    pub fn locate_echoes(&self, secrets: &Secrets, offset: u64) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for typing in &secrets.typings {
            let in_output = |place: u64| place.saturating_sub(offset) as usize;
            for run in self.map.runs_from(in_output(typing.echo.start)..in_output(typing.echo.end)) {
                let Ok(text) = str::from_utf8(&self.text[run.clone()]) else { continue };
                found.extend(typing.locate(text).into_iter().map(|it| run.start + it.start..run.start + it.end));
            }
        }
        found
    }
}

/// Where the cursor is, as far as the output itself tells.
#[derive(Clone, Copy, Default)]
struct Cursor {
    row: usize,
    column: usize,
    /// Whether a move has named the row since the last line feed, which may have scrolled.
    knows_row: bool,
}

impl Cursor {
    fn pass(&mut self, mut text: &[u8]) {
        if let Some(last_break) = memchr::memrchr2(b'\n', b'\r', text) {
            self.knows_row &= !text.contains(&b'\n');
            self.column = 0;
            text = &text[last_break + 1..];
        }
        self.column += if text.is_ascii() { text.len() } else { text_width(&String::from_utf8_lossy(text)) };
    }

    fn follow(&mut self, to: &Move) {
        self.knows_row |= matches!(to.row, Along::To(_));
        self.row = to.row.starting_at(self.row);
        self.column = to.column.starting_at(self.column);
    }
}
