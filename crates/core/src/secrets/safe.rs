//! Text, output and frames that hold no secret.

use std::fmt;
use std::ops::Deref;

use glasstty_vt::Frame;
use serde::Serialize;
use ts_rs::TS;

/// Text that has been redacted, or that is spelled out in our own source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[ts(type = "string & { readonly isRedacted: true }")]
pub struct SafeText(pub(super) String);

/// Raw output that has been redacted.
pub struct SafeBytes(pub(super) Vec<u8>);

/// A frame whose secrets have been masked.
#[derive(Clone)]
pub struct SafeFrame(pub(super) Frame);

impl SafeText {
    pub fn literal(text: &'static str) -> Self {
        Self(text.into())
    }

    pub fn join(parts: impl IntoIterator<Item = Self>, separator: &'static str) -> Self {
        Self(parts.into_iter().map(String::from).collect::<Vec<_>>().join(separator))
    }

    pub fn push(&mut self, more: &SafeText) {
        self.0 += more;
    }

    pub fn push_literal(&mut self, more: &'static str) {
        self.0 += more;
    }

    /// Its last `length` bytes, or a few less.
    pub fn end(&self, length: usize) -> Self {
        Self(self[self.ceil_char_boundary(self.len().saturating_sub(length))..].into())
    }

    /// Lays the text out anew. `layout` is a plain function, so it has no other data that it could add.
    pub fn reshape(&self, layout: fn(&str) -> String) -> Self {
        Self(layout(self))
    }
}

impl SafeBytes {
    /// `decoder` must have been given no text but what is safe.
    pub(crate) fn decode<D>(&self, decoder: &mut D, decode: fn(&mut D, &[u8]) -> String) -> SafeText {
        SafeText(decode(decoder, &self.0))
    }

    pub(crate) fn into_text(self) -> SafeText {
        SafeText(String::from_utf8(self.0).unwrap_or_else(|broken| String::from_utf8_lossy(broken.as_bytes()).into()))
    }
}

impl SafeFrame {
    /// `layout` is a plain function, so it has no other data that it could add.
    pub fn to_text(&self, layout: fn(&Frame) -> String) -> SafeText {
        SafeText(layout(self))
    }
}

impl Deref for SafeText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Deref for SafeFrame {
    type Target = Frame;

    fn deref(&self) -> &Frame {
        &self.0
    }
}

impl fmt::Display for SafeText {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl From<SafeText> for String {
    fn from(text: SafeText) -> Self {
        text.0
    }
}

impl From<SafeText> for serde_json::Value {
    fn from(text: SafeText) -> Self {
        text.0.into()
    }
}

impl From<SafeBytes> for Vec<u8> {
    fn from(bytes: SafeBytes) -> Self {
        bytes.0
    }
}
