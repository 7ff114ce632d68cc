//! The output as a stream of text.

pub(crate) mod decoder;
pub(crate) mod escapes;
mod expect;
mod handover;
mod holds;
mod scan;
mod tap;
mod view;

use std::sync::Arc;

use parking_lot::Mutex;

pub use expect::{Excerpt, ExpectOptions, Expectation, Match, Step};
pub(crate) use holds::Holds;
pub use scan::Pattern;
pub use tap::Tap;

use crate::{Error, Kind, Result, Session};
use decoder::Decoder;
use view::View;

type SharedView = Arc<Mutex<View>>;

/// What `expect` has not consumed. It is made on first use, so other sessions pay nothing for it.
#[derive(Default)]
pub(crate) struct Buffer(Mutex<Option<SharedView>>);

impl Session {
    /// All the output since `mark`.
    pub fn output(&self, raw: bool, mark: u64) -> Result<String> {
        let (eof, recording) = (self.eof(), self.recording());
        // More may still be there for a tap, but the answer must not depend on that.
        let dropped = recording.end().saturating_sub(recording.limit() as u64);
        if mark < dropped {
            let message = format!(
                "the recording has dropped the first {} bytes, because it keeps only maxBuffer ({}). \
                 Raise maxBuffer, pass a later mark as `since`, or follow the output with onOutput or log",
                dropped,
                recording.limit()
            );
            return Err(Error::new(Kind::Other, message).with_code("ERR_OUTPUT_DROPPED"));
        }
        let (mut decoder, mut text) = (Decoder::at(&recording, mark, raw), String::new());
        recording.slices(mark..recording.end()).for_each(|bytes| decoder.push(bytes, &mut text));
        if eof {
            decoder.finish(&mut text);
        }
        Ok(text)
    }

    pub fn buffer(&self) -> String {
        let view = self.buffer_view(None);
        let mut view = view.lock();
        self.decode_into(&mut view);
        view.trim(self.state.lock().recording.limit());
        view.unconsumed().to_owned()
    }

    /// Whether output has been consumed since the last line was sent, so that no prompt is still owed.
    pub fn caught_up(&self) -> bool {
        self.state.lock().caught_up
    }

    pub fn clear_buffer(&self) {
        self.drain();
        self.state.lock().caught_up = true;
        let recording = self.recording();
        *self.buffer.0.lock() = Some(Arc::new(Mutex::new(View::new(&recording, recording.end(), false))));
    }

    /// The buffer, in the kind of view that is asked for. `None` takes it as it is.
    fn buffer_view(&self, raw: Option<bool>) -> SharedView {
        let mut buffer = self.buffer.0.lock();
        if let Some(view) = buffer.as_ref().filter(|view| raw.is_none_or(|raw| view.lock().raw == raw)) {
            return view.clone();
        }
        let recording = self.recording();
        let offset = buffer.as_ref().map_or(0, |other| other.lock().consumed_offset(&recording));
        buffer.insert(Arc::new(Mutex::new(View::new(&recording, offset, raw.unwrap_or(false))))).clone()
    }

    /// Brings `view` up to date.
    fn decode_into(&self, view: &mut View) {
        /// Copying this little is cheaper than sharing the recording, whose last segment the reader would then copy.
        const COPY_UP_TO: u64 = 1024 * 1024;
        let state = self.state.lock();
        if view.offset < state.recording.start() {
            view.skip_to(&state.recording);
        }
        let (eof, fresh) = (state.eof, view.offset..state.recording.end());
        if fresh.end - fresh.start <= COPY_UP_TO {
            let bytes = state.recording.bytes(fresh);
            drop(state);
            view.extend(&bytes);
        } else {
            let recording = state.recording.clone();
            drop(state);
            recording.slices(fresh).for_each(|bytes| view.extend(bytes));
        }
        if eof {
            view.finish();
        }
    }
}
