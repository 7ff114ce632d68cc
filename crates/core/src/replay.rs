//! Plays output again on an emulator of its own. Past frames, traces and the recorder all come from this.

use std::time::Duration;

use glasstty_vt::{Anchor, Checkpoint, Config, Emulator, Frame};

use crate::deadline::Deadline;
use crate::recording::{Origin, Recording};

/// A synchronized update that has not ended by then is shown as it is.
pub const UPDATE_LIMIT: Duration = Duration::from_secs(1);

/// A replay with a deadline looks at the clock after this many bytes. Each few of them may repaint the whole screen.
const TIMED_PORTION: usize = 2048;

/// Something that changed the screen.
#[derive(Clone, Copy)]
pub enum Change<'a> {
    Output(&'a [u8]),
    Resize {
        cols: u16,
        rows: u16,
        anchor: Anchor,
    },
    /// A synchronized update reached its limit.
    UpdateExpired,
}

/// Is given each frame that ends in the middle of a change.
pub type OnFrame<'a, 'f> = Option<&'a mut (dyn FnMut(Frame) + 'f)>;

pub struct Replay {
    emulator: Emulator,
    /// When the open synchronized update began, for a replay that is told the time.
    update_began: Duration,
    now: Duration,
}

impl Replay {
    pub fn new(config: Config) -> Self {
        Self::on(Emulator::new(config))
    }

    fn on(emulator: Emulator) -> Self {
        Self { emulator, update_began: Duration::ZERO, now: Duration::ZERO }
    }

    pub fn play(&mut self, change: Change, on_frame: OnFrame) {
        let update_before = self.emulator.open_update();
        match (change, on_frame) {
            (Change::Output(bytes), None) => self.emulator.write(bytes),
            (Change::Output(bytes), Some(on_frame)) => self.emulator.write_frames(bytes, |_, frame| on_frame(frame)),
            (Change::Resize { cols, rows, anchor }, _) => self.emulator.resize(cols, rows, anchor),
            (Change::UpdateExpired, on_frame) => {
                self.emulator.finish_update();
                if let Some(on_frame) = on_frame {
                    on_frame(self.emulator.frame());
                }
            }
        }
        // The program got its answers long ago.
        self.emulator.take_replies();
        if self.emulator.open_update() != update_before {
            self.update_began = self.now;
        }
    }

    /// Moves the clock on, for output that does not record where updates expired. If one does, this says when.
    pub fn advance_clock(&mut self, now: Duration) -> Option<Duration> {
        self.now = now;
        let limit = self.update_began + UPDATE_LIMIT;
        if self.emulator.open_update().is_none() || now < limit {
            return None;
        }
        self.play(Change::UpdateExpired, None);
        Some(limit)
    }

    /// Says that the output ends here.
    pub fn finish(&mut self) {
        self.emulator.finish();
    }

    pub fn frame(&mut self) -> Frame {
        self.emulator.frame()
    }

    /// Like `frame`, with what an open synchronized update has painted so far.
    pub fn frame_with_update(&mut self) -> Frame {
        if self.emulator.open_update().is_some()
            && let Some(state) = self.emulator.checkpoint()
        {
            let mut copy = state.resume(0);
            copy.finish_update();
            return copy.frame();
        }
        self.frame()
    }

    /// The terminal's whole state, unless it is in the middle of a sequence or of a synchronized update.
    pub fn checkpoint(&mut self) -> Option<Checkpoint> {
        if self.emulator.open_update().is_some() { None } else { self.emulator.checkpoint() }
    }
}

/// A replay of a session's recording, which remembers how far it has come.
pub struct RecordingReplay {
    replay: Replay,
    offset: u64,
    next_resize: u64,
    deadline: Deadline,
}

impl RecordingReplay {
    pub fn new(origin: &Origin, config: &Config) -> Self {
        let replay = match &origin.screen {
            Some(screen) => Replay::on(screen.resume(config.scrollback)),
            None => Replay::new(config.clone()),
        };
        Self { replay, offset: origin.offset, next_resize: origin.resize, deadline: Deadline::default() }
    }

    /// From `deadline` on, the replay skips whatever it is asked to play.
    pub(crate) fn with_deadline(self, deadline: Deadline) -> Self {
        Self { deadline, ..self }
    }

    pub fn is_late(&mut self) -> bool {
        self.deadline.has_passed()
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn frame(&mut self) -> Frame {
        self.replay.frame()
    }

    /// Replays up to the offset `end`.
    pub fn advance(&mut self, recording: &Recording, end: u64, mut on_frame: OnFrame) {
        for resize in recording.resizes(self.next_resize).take_while(|resize| resize.offset <= end) {
            self.play_output(recording, resize.offset, on_frame.as_deref_mut());
            if self.is_late() {
                return;
            }
            self.replay.play(Change::Resize { cols: resize.cols, rows: resize.rows, anchor: resize.anchor }, None);
            self.next_resize = resize.number + 1;
        }
        self.play_output(recording, end, on_frame);
    }

    fn play_output(&mut self, recording: &Recording, end: u64, mut on_frame: OnFrame) {
        for expiry in recording.expiries(self.offset..end) {
            self.play_bytes(recording, expiry, on_frame.as_deref_mut());
            if self.is_late() {
                return;
            }
            self.replay.play(Change::UpdateExpired, on_frame.as_deref_mut());
        }
        self.play_bytes(recording, end, on_frame);
    }

    fn play_bytes(&mut self, recording: &Recording, end: u64, mut on_frame: OnFrame) {
        let portion = if self.deadline.is_set() { TIMED_PORTION } else { usize::MAX };
        for bytes in recording.slices(self.offset..end).flat_map(|bytes| bytes.chunks(portion)) {
            if self.is_late() {
                return;
            }
            self.replay.play(Change::Output(bytes), on_frame.as_deref_mut());
            self.offset += bytes.len() as u64;
        }
    }
}
