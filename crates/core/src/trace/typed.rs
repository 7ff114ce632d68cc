//! Secrets that were sent to the program, which may show them a part at a time.

use std::ops::Range;

use glasstty_vt::{Attrs, Frame};

use crate::journal::Events;
use crate::screen::{Blanks, ScreenText};
use crate::secrets::{Secrets, TELLING_START};
use crate::session::Session;

pub(super) struct Typed {
    pub text: String,
    /// The numbers of its first and last write.
    pub first: usize,
    pub last: usize,
    /// How much of its start the screen showed anyway, as a prompt "password" does of "password1".
    innocent: usize,
}

/// The secrets, with what was entered at password prompts and the parts of what was typed.
pub fn secrets_for_pictures(session: &Session) -> Secrets {
    let journal = session.journal().events();
    let (secrets, _) = widen(&session.secrets().current(), &journal);
    secrets
}

/// Adds the passwords and the telling parts, and says where secrets were typed.
pub(super) fn widen(given: &Secrets, journal: &Events) -> (Secrets, Vec<Typed>) {
    let mut secrets = with_passwords(given, journal);
    let typed = if secrets.is_empty() { Vec::new() } else { find(&secrets, journal) };
    typed.iter().for_each(|secret| secrets.add_parts(&secret.text));
    (secrets, typed)
}

pub(super) fn with_passwords(given: &Secrets, journal: &Events) -> Secrets {
    let mut secrets = given.clone();
    journal.passwords().iter().for_each(|password| secrets.add(password));
    secrets
}

fn find(secrets: &Secrets, journal: &Events) -> Vec<Typed> {
    let (mut entered, mut ends) = (String::new(), Vec::new());
    for (_, sent) in journal.writes() {
        // A program gets a password only when it is whole.
        entered += &if sent.password { "\n".into() } else { sent.text().replace('\r', "\n") };
        ends.push(entered.len());
    }
    let write_at = |offset| ends.partition_point(|&end| end <= offset);
    let typed = |range: Range<usize>| Typed {
        first: write_at(range.start),
        last: write_at(range.end - 1),
        text: entered[range].into(),
        innocent: 0,
    };
    secrets.locate(entered.as_bytes()).into_iter().map(typed).collect()
}

pub(super) fn text_of(frame: &Frame) -> ScreenText<'_> {
    ScreenText::new(frame, 0..frame.rows() as isize, 0..frame.cols(), Blanks::None)
}

impl Typed {
    /// Takes the frame from just before the first key.
    pub fn begin(&mut self, frame: &Frame) {
        self.innocent = self.starts(&text_of(frame).text).map(|start| start.len()).max().unwrap_or(0);
    }

    /// Each word of `text` that begins as the secret does, as far as they agree.
    fn starts<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        let initial = &self.text[..self.text.ceil_char_boundary(1)];
        let words = text.match_indices(initial).filter(|(at, _)| !text[..*at].ends_with(char::is_alphanumeric));
        words.map(|(at, _)| {
            let agreeing = text[at..].chars().zip(self.text.chars()).take_while(|(shown, typed)| shown == typed);
            at..at + agreeing.map(|(shown, _)| shown.len_utf8()).sum::<usize>()
        })
    }

    /// The cells that show the secret's start: a program may lag behind the keys, and a user may delete some.
    pub fn cells(&self, frame: &Frame, screen: &ScreenText) -> Vec<(isize, Range<u16>)> {
        let cursor = frame.cursor();
        let is_cursor = |y: isize, x: u16| {
            (cursor.x, cursor.y as isize) == (x, y) || frame.line(y).cell(x).style.attrs.contains(Attrs::INVERSE)
        };
        let mut cells = Vec::new();
        for start in self.starts(&screen.text) {
            let goes_on = screen.text[start.end..].starts_with(|next: char| next.is_alphanumeric() || next == ':');
            let found = screen.cells(start.clone());
            let at_cursor = found.last().is_some_and(|(y, columns)| is_cursor(*y, columns.end));
            if !goes_on && (at_cursor || start.len() >= TELLING_START.max(self.innocent + 1)) {
                cells.extend(found);
            }
        }
        cells
    }
}
