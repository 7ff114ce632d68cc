//! Finds the secrets that were typed with corrections, by editing each line as a prompt would.

use std::collections::BTreeSet;

use super::set::Secrets;

/// A longer line is searched in parts, so that an edit in its middle takes little time.
const MAX_LINE: usize = 4096;

#[derive(Default)]
struct Line {
    characters: Vec<Character>,
    cursor: usize,
    was_edited: bool,
}

struct Character {
    value: char,
    /// The number of the write that entered it.
    write: usize,
}

/// The numbers of the writes from the first key of each such secret to its last.
pub fn writes_of_edited_secrets(writes: &[String], secrets: &Secrets) -> BTreeSet<usize> {
    let (mut line, mut found) = (Line::default(), BTreeSet::new());
    if secrets.is_empty() {
        return found;
    }
    for (write, keys) in writes.iter().enumerate() {
        if line.move_or_delete(keys) {
            continue;
        }
        for value in keys.chars() {
            if value == '\n' || line.characters.len() == MAX_LINE {
                std::mem::take(&mut line).search(secrets, &mut found);
            }
            line.enter(Character { value, write });
        }
    }
    line.search(secrets, &mut found);
    found
}

impl Line {
    /// Says whether `key` is an escape sequence, or a control character that moves the cursor.
    fn move_or_delete(&mut self, key: &str) -> bool {
        let end = self.characters.len();
        match key {
            "\x1b[D" | "\x1bOD" | "\x02" => self.cursor = self.cursor.saturating_sub(1),
            "\x1b[C" | "\x1bOC" | "\x06" => self.cursor = end.min(self.cursor + 1),
            "\x1b[H" | "\x1bOH" | "\x01" => self.cursor = 0,
            "\x1b[F" | "\x1bOF" | "\x05" => self.cursor = end,
            "\x1b[3~" if self.cursor < end => _ = self.characters.remove(self.cursor),
            _ if key.starts_with('\x1b') => {}
            _ => return false,
        }
        self.was_edited = true;
        true
    }

    fn enter(&mut self, character: Character) {
        match character.value {
            '\n' => {}
            '\x7f' | '\x08' if self.cursor > 0 => {
                self.cursor -= 1;
                self.characters.remove(self.cursor);
                self.was_edited = true;
            }
            _ => {
                self.characters.insert(self.cursor, character);
                self.cursor += 1;
            }
        }
    }

    fn search(self, secrets: &Secrets, found: &mut BTreeSet<usize>) {
        if !self.was_edited {
            return;
        }
        let (mut text, mut write_of_byte) = (String::new(), Vec::new());
        for Character { value, write } in self.characters {
            text.push(value);
            write_of_byte.resize(text.len(), write);
        }
        for secret in secrets.locate(text.as_bytes()) {
            let writes = &write_of_byte[secret];
            if let (Some(&first), Some(&last)) = (writes.iter().min(), writes.iter().max()) {
                found.extend(first..=last);
            }
        }
    }
}
