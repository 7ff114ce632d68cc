//! Lends a session to a real terminal, for `interact`, and takes it back.

use glasstty_vt::Frame;

use crate::output::Tap;
use crate::session::Session;

/// The modes that change what a terminal sends: cursor keys, the mouse, focus and paste.
const INPUT_MODES: [u16; 11] = [1, 9, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 2004];

/// Returns what brings the real terminal up to date, and a tap for exactly what follows.
///
/// Replaying the raw output would be simpler, but the real terminal would answer its old queries again.
pub fn hand_over(session: &Session) -> (String, Tap) {
    let output = session.output();
    session.reader().while_paused(|| {
        output.mute_replies(true);
        let catch_up = match output.frame() {
            Ok(frame) if frame.alt_screen() => format!("\x1b[?1049h{}{}", frame.to_ansi(), set_modes(&frame, 'h')),
            Ok(frame) => session.buffer().text().replace('\n', "\r\n") + &set_modes(&frame, 'h'),
            Err(_) => session.buffer().text(),
        };
        output.note_observed();
        (catch_up, session.tap())
    })
}

/// Returns what undoes the program's modes on the real terminal. What the person saw counts as consumed.
pub fn take_back(session: &Session) -> String {
    session.output().mute_replies(false);
    session.clear_buffer();
    let Ok(frame) = session.output().frame() else { return String::new() };
    let keyboard = if frame.keyboard_flags() == 0 { "" } else { "\x1b[=0u" };
    let screen = if frame.alt_screen() { "\x1b[r\x1b[?1049l" } else { "" };
    format!("{}{keyboard}{screen}\x1b>\x1b[>4m\x1b[0m\x1b[?25h", set_modes(&frame, 'l'))
}

fn set_modes(frame: &Frame, verb: char) -> String {
    frame.modes().filter(|mode| INPUT_MODES.contains(mode)).map(|mode| format!("\x1b[?{mode}{verb}")).collect()
}
