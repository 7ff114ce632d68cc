//! The recording as text, decoded as far as someone has asked, with a place up to which it is consumed.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::decoder::Decoder;
use crate::recording::Recording;
use crate::secrets::CONTEXT;

/// How many bytes of output lie between two bookmarks.
const STRIDE: usize = 32 * 1024;

/// Positions count bytes of text from the start of the view; offsets count bytes of the recording.
pub(super) struct View {
    pub raw: bool,
    decoder: Decoder,
    text: String,
    /// The position of `text[0]`.
    base: u64,
    pub consumed: u64,
    pub offset: u64,
    /// Unconsumed text was dropped.
    pub truncated: bool,
    /// The offset of the first byte that it decoded, until it drops text.
    pub first_offset: Option<u64>,
    pub eof: bool,
    bookmarks: VecDeque<Bookmark>,
    /// Filled in, and replaced with a new one, when text is next dropped.
    pub dropped: Arc<OnceLock<DroppedText>>,
}

pub(super) type SharedView = Arc<Mutex<View>>;

/// Text that a view has dropped, kept for the excerpts that still refer to it.
pub(super) struct DroppedText {
    /// The position of `text[0]`.
    pub base: u64,
    pub text: String,
}

/// A position in the text with its offset in the recording, from which decoding can start again.
struct Bookmark {
    position: u64,
    offset: u64,
    decoder: Decoder,
}

impl View {
    pub fn new(recording: &Recording, offset: u64, raw: bool) -> Self {
        let (start, truncated) = (offset.max(recording.start()), offset < recording.start());
        let decoder = Decoder::at(recording, start, raw);
        Self {
            raw,
            decoder,
            text: String::new(),
            base: 0,
            consumed: 0,
            offset: start,
            truncated,
            first_offset: Some(start),
            eof: false,
            bookmarks: VecDeque::new(),
            dropped: Arc::default(),
        }
    }

    pub fn end(&self) -> u64 {
        self.base + self.text.len() as u64
    }

    pub fn unconsumed(&self) -> &str {
        self.slice(self.consumed..self.end())
    }

    /// What is still kept of `range`.
    pub fn slice(&self, range: Range<u64>) -> &str {
        let index = |position: u64| position.saturating_sub(self.base) as usize;
        &self.text[index(range.start)..index(range.end)]
    }

    /// Decodes `bytes`, which follow what was decoded before.
    pub fn extend(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(STRIDE) {
            if self.bookmarks.back().is_none_or(|last| self.offset - last.offset >= STRIDE as u64) {
                self.bookmarks.push_back(Bookmark {
                    position: self.end(),
                    offset: self.offset,
                    decoder: self.decoder.clone(),
                });
            }
            self.decoder.push(piece, &mut self.text);
            self.offset += piece.len() as u64;
        }
    }

    pub fn finish(&mut self) {
        self.eof = true;
        self.decoder.finish(&mut self.text);
    }

    /// Goes on from `recording`'s start, after output was dropped before it was decoded.
    pub fn skip_to(&mut self, recording: &Recording) {
        let end = self.end();
        self.drop_text(self.text.len());
        *self = Self { base: end, consumed: end, ..Self::new(recording, self.offset, self.raw) };
    }

    /// Keeps at least the last `limit` bytes of text. Trimming is rare, so that its cost stays linear.
    pub fn trim(&mut self, limit: usize) {
        if self.text.len() <= limit + limit / 2 {
            return;
        }
        let cut = self.text.floor_char_boundary(self.text.len() - limit);
        self.drop_text(cut);
        self.truncated |= self.consumed < self.base;
        self.consumed = self.consumed.max(self.base);
        while self.bookmarks.get(1).is_some_and(|next| next.position <= self.base) {
            self.bookmarks.pop_front();
        }
    }

    fn drop_text(&mut self, length: usize) {
        let kept = self.text[length..].to_owned();
        let text = std::mem::replace(&mut self.text, kept);
        let _ = std::mem::take(&mut self.dropped).set(DroppedText { base: self.base, text });
        self.base += length as u64;
        self.first_offset = None;
    }

    /// Up to `CONTEXT` bytes before `position`, consumed or not.
    pub fn context_before(&self, position: u64) -> &str {
        let earlier = self.slice(self.base..position);
        &earlier[earlier.floor_char_boundary(earlier.len().saturating_sub(CONTEXT))..]
    }

    pub fn consume(&mut self, position: u64) {
        (self.consumed, self.truncated) = (position, false);
    }

    /// The offset of the first byte that has not been consumed, for going on in the other kind of view.
    pub fn consumed_offset(&self, recording: &Recording) -> u64 {
        let Some(bookmark) =
            self.bookmarks.iter().rfind(|bookmark| bookmark.position < self.consumed).or(self.bookmarks.front())
        else {
            return self.offset;
        };
        let (mut decoder, mut text, mut offset) = (bookmark.decoder.clone(), String::new(), bookmark.offset);
        for byte in recording.slices(offset..self.offset).flatten() {
            if bookmark.position + text.len() as u64 >= self.consumed {
                break;
            }
            decoder.push(&[*byte], &mut text);
            offset += 1;
        }
        offset
    }
}
