//! A session's secrets, which grow as it is used.

use std::sync::Arc;

use parking_lot::Mutex;

use super::set::{Secrets, TELLING_PART};

/// A shorter start is as likely to be a word.
pub(crate) const TELLING_START: usize = 3;
/// Only this much typing is remembered.
const MAX_TYPED: usize = 4096;

pub struct SecretStore(Mutex<State>);

struct State {
    current: Arc<Secrets>,
    for_stream: Arc<Secrets>,
    typed: String,
}

impl SecretStore {
    pub(crate) fn new(secrets: Secrets) -> Self {
        let current = Arc::new(secrets);
        Self(Mutex::new(State { for_stream: current.clone(), current, typed: String::new() }))
    }

    pub fn current(&self) -> Arc<Secrets> {
        self.0.lock().current.clone()
    }

    /// With the short starts of those that were typed key by key: a prompt that repaints puts each in the stream.
    pub fn for_stream(&self) -> Arc<Secrets> {
        self.0.lock().for_stream.clone()
    }

    pub(crate) fn add(&self, secret: &str) {
        let mut state = self.0.lock();
        Arc::make_mut(&mut state.current).add(secret);
        Arc::make_mut(&mut state.for_stream).add(secret);
    }

    /// `shown` is the latest output. A start that is in it already, as "password" is in a prompt, tells nothing.
    pub(crate) fn note_typing(&self, text: &str, shown: &str) {
        let State { current, for_stream, typed } = &mut *self.0.lock();
        let known = typed.len();
        *typed += text;
        for range in current.locate(typed.as_bytes()).into_iter().filter(|range| range.end > known) {
            let (secret, for_stream) = (&typed[range], Arc::make_mut(for_stream));
            for (end, _) in secret.char_indices().take(TELLING_PART).skip(TELLING_START) {
                if !shown.contains(&secret[..end]) {
                    for_stream.add(&secret[..end]);
                }
            }
            for_stream.add_parts(secret);
            Arc::make_mut(current).add_parts(secret);
        }
        typed.drain(..typed.floor_char_boundary(typed.len().saturating_sub(MAX_TYPED)));
    }
}
