//! Lends a session to a real terminal, for `interact`, and takes it back.

use std::sync::Arc;

use glasstty_vt::Frame;

use super::Tap;
use crate::Session;

/// The modes that change what a terminal sends: cursor keys, the mouse, focus and paste.
const INPUT_MODES: [u16; 11] = [1, 9, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 2004];

impl Session {
    /// Returns what brings the real terminal up to date, and a tap for exactly what follows.
    ///
    /// Replaying the raw output would be simpler, but the real terminal would answer its old queries again.
    pub fn hand_over(self: &Arc<Self>) -> (String, Tap) {
        let _reading = self.source.lock();
        self.input.replies.mute(true);
        let catch_up = match self.frame() {
            Ok(frame) if frame.alt_screen() => format!("\x1b[?1049h{}{}", frame.to_ansi(), set_modes(&frame, 'h')),
            Ok(frame) => self.buffer().replace('\n', "\r\n") + &set_modes(&frame, 'h'),
            Err(_) => self.buffer(),
        };
        self.look();
        (catch_up, Tap::new(self, false))
    }

    /// Returns what undoes the program's modes on the real terminal. What the person saw counts as consumed.
    pub fn take_back(&self) -> String {
        self.input.replies.mute(false);
        self.clear_buffer();
        let Ok(frame) = self.frame() else { return String::new() };
        let keyboard = if frame.keyboard_flags() == 0 { "" } else { "\x1b[=0u" };
        let screen = if frame.alt_screen() { "\x1b[r\x1b[?1049l" } else { "" };
        format!("{}{keyboard}{screen}\x1b>\x1b[>4m\x1b[0m\x1b[?25h", set_modes(&frame, 'l'))
    }
}

fn set_modes(frame: &Frame, verb: char) -> String {
    frame.modes().filter(|mode| INPUT_MODES.contains(mode)).map(|mode| format!("\x1b[?{mode}{verb}")).collect()
}
