//! What the person did, as the things that a test does.

use std::time::Duration;

use glasstty_vt::Frame;

use super::keys::{self, Gesture};
use super::landmark::{self, Landmark};
use crate::replay::RecordingReplay;
use crate::trace::capture::Capture;

/// Output that comes this long after a key may come after the program has been at rest, so it needs a wait.
const LATE: Duration = Duration::from_millis(100);

/// One thing that the test does.
pub enum Act {
    Wait(Landmark),
    Gesture(Gesture),
    Password { text: String, entered: bool },
    Click(u16, u16),
    Resize(u16, u16),
}

/// What the person did, with waits for what they had seen by then.
pub fn acts(capture: &Capture) -> Vec<Act> {
    let Capture { recording, journal, config, secrets, .. } = capture;
    let mut replay = RecordingReplay::new(&recording.origin(0), config);
    let mut script = Script { acts: Vec::new(), seen: replay.frame(), has_secrets: !secrets.is_empty() };
    let mut frame_at = |offset| {
        replay.advance(recording, offset, None);
        Frame::clone(&secrets.mask(&replay.frame()))
    };
    let (mut resizes, mut ticks) = (recording.resizes(0).peekable(), recording.ticks().peekable());
    let (mut size, mut last_key, mut input) = ((config.cols, config.rows), Duration::ZERO, String::new());
    for write in journal.writes().map(Some).chain([None]) {
        let (at, offset) = write.map_or((Duration::MAX, recording.end()), |(event, _)| (event.at, event.offset));
        while let Some(resize) = resizes.next_if(|resize| resize.at <= at) {
            if std::mem::replace(&mut size, (resize.cols, resize.rows)) != size {
                script.wait_for(frame_at(resize.offset.saturating_sub(1)), false);
                script.acts.push(Act::Resize(resize.cols, resize.rows));
            }
        }
        let Some((_, sent)) = write else { break };
        input += &sent.text();
        if keys::is_unfinished(&input) {
            continue;
        }
        let mut rest = input.as_str();
        while !rest.is_empty() {
            let (gesture, length) = keys::next(rest);
            rest = &rest[length..];
            let Some(gesture) = gesture.filter(|gesture| !is_hover(gesture)) else { continue };
            let last_output = std::iter::from_fn(|| ticks.next_if(|tick| tick.offset < offset)).last();
            let late = last_output.is_some_and(|tick| tick.at > last_key + LATE);
            if !script.extend(&gesture, sent.password, late) {
                script.wait_for(frame_at(offset), late);
                script.start(gesture, sent.password);
            }
            last_key = at;
        }
        input.clear();
    }
    let late = ticks.last().is_some_and(|tick| tick.at > last_key + LATE);
    script.wait_for(frame_at(recording.end()), late);
    script.acts
}

fn is_hover(gesture: &Gesture) -> bool {
    matches!(gesture, Gesture::Mouse { code, .. } if code & 0b110_0011 == 0b010_0011)
}

struct Script {
    acts: Vec<Act>,
    /// The screen when a wait was last considered.
    seen: Frame,
    has_secrets: bool,
}

impl Script {
    fn wait_for(&mut self, frame: Frame, late: bool) {
        let typed = match self.acts.last() {
            Some(Act::Gesture(Gesture::Type(text) | Gesture::Paste(text))) => text,
            _ => "",
        };
        self.acts.extend(landmark::choose(&self.seen, &frame, typed, late).map(Act::Wait));
        self.seen = frame;
    }

    /// Joins the gesture to the last act, if they are one thing. `late` output may need a wait between them.
    fn extend(&mut self, gesture: &Gesture, password: bool, late: bool) -> bool {
        let Some(last) = self.acts.last_mut() else { return false };
        match (&mut *last, gesture) {
            (Act::Password { text, entered: entered @ false }, _) if password => match gesture {
                Gesture::Type(more) | Gesture::Paste(more) => *text += more,
                _ if gesture.is("backspace") => _ = text.pop(),
                _ if gesture.is("ctrl+u") => text.clear(),
                _ if gesture.is("enter") => *entered = true,
                _ => return false,
            },
            // A wait or a correction would cut a secret into parts that no one recognises.
            (Act::Gesture(Gesture::Type(text)), Gesture::Type(more)) if !password && (!late || self.has_secrets) => {
                *text += more;
            }
            (Act::Gesture(Gesture::Type(text)), _) if self.has_secrets && gesture.is("backspace") => {
                return text.pop().is_some();
            }
            (Act::Gesture(Gesture::Press(keys)), Gesture::Press(key)) if !late && keys.ends_with(key) => {
                keys.extend_from_slice(key);
            }
            (Act::Gesture(press), &Gesture::Mouse { code: 0, x, y, released: true })
                if *press == (Gesture::Mouse { code: 0, x, y, released: false }) =>
            {
                *last = Act::Click(x, y);
            }
            _ => return false,
        }
        true
    }

    fn start(&mut self, gesture: Gesture, password: bool) {
        match (self.acts.last_mut(), gesture) {
            (_, Gesture::Type(text) | Gesture::Paste(text)) if password => {
                self.acts.push(Act::Password { text, entered: false });
            }
            (Some(Act::Gesture(Gesture::Type(text))), Gesture::Type(more)) => *text += &more,
            (Some(Act::Gesture(Gesture::Press(keys))), Gesture::Press(more)) => keys.extend(more),
            (_, gesture) => self.acts.push(Act::Gesture(gesture)),
        }
    }
}
