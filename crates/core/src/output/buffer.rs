//! What `expect` has not consumed.

use std::sync::Arc;

use parking_lot::Mutex;

use super::store::Output;
use super::view::{SharedView, View};
use crate::recording::Recording;

/// Copying this little is cheaper than sharing the recording, whose last segment the reader would then copy.
const COPY_UP_TO: u64 = 1024 * 1024;

pub struct Buffer {
    /// Made on first use, so that sessions without `expect` pay nothing for it.
    view: Mutex<Option<SharedView>>,
    output: Arc<Output>,
}

/// The output that a view has not decoded yet.
enum Fresh {
    Copied(Vec<u8>),
    Shared(Recording),
}

impl Buffer {
    pub(crate) fn new(output: Arc<Output>) -> Self {
        Self { view: Mutex::new(None), output }
    }

    pub fn text(&self) -> String {
        let view = self.view(None);
        let mut view = view.lock();
        self.bring_up_to_date(&mut view);
        view.trim(self.limit());
        view.unconsumed().to_owned()
    }

    pub(crate) fn clear(&self) {
        self.output.note_consumed();
        let view = self.output.with_recording(|recording| View::new(recording, recording.end(), false));
        *self.view.lock() = Some(Arc::new(Mutex::new(view)));
    }

    pub(super) fn output(&self) -> &Arc<Output> {
        &self.output
    }

    /// The session's `maxBuffer`.
    pub(super) fn limit(&self) -> usize {
        self.output.with_recording(Recording::limit)
    }

    /// The buffer, raw or not as asked. `None` takes it as it is.
    pub(super) fn view(&self, raw: Option<bool>) -> SharedView {
        let mut current = self.view.lock();
        if let Some(view) = &*current
            && raw.is_none_or(|raw| view.lock().raw == raw)
        {
            return view.clone();
        }
        let recording = self.output.recording();
        let offset = current.as_ref().map_or(0, |other| other.lock().consumed_offset(&recording));
        let view = View::new(&recording, offset, raw.unwrap_or(false));
        current.insert(Arc::new(Mutex::new(view))).clone()
    }

    pub(super) fn bring_up_to_date(&self, view: &mut View) {
        let eof = self.output.eof();
        let fresh = self.output.with_recording(|recording| {
            if view.offset < recording.start() {
                view.skip_to(recording);
            }
            if recording.end() - view.offset <= COPY_UP_TO {
                Fresh::Copied(recording.bytes(view.offset..recording.end()))
            } else {
                Fresh::Shared(recording.clone())
            }
        });
        match fresh {
            Fresh::Copied(bytes) => view.extend(&bytes),
            Fresh::Shared(recording) => {
                for bytes in recording.slices(view.offset..recording.end()) {
                    view.extend(bytes);
                }
            }
        }
        if eof {
            view.finish();
        }
    }
}
