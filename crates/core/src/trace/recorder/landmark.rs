//! Chooses text to wait for that is likely to be there on every run.

use glasstty_vt::Frame;

use crate::screen::lines;

const MAX_LENGTH: usize = 60;
const MIN_LETTERS: usize = 2;

/// A phrase that `after` shows and `before` does not, as near the cursor as can be. `typed` has only been echoed.
pub fn choose(before: &Frame, after: &Frame, typed: &str) -> Option<String> {
    let old = lines(before).collect::<Vec<_>>().join("\n");
    let mut rows: Vec<_> = lines(after).enumerate().collect();
    rows.sort_by_key(|(y, _)| y.abs_diff(after.cursor().y.into()));
    let last_word = typed.split_whitespace().next_back();
    let is_echo = |phrase: &str| last_word.is_some_and(|word| phrase.ends_with(word));
    let is_new = |phrase: &&str| !old.contains(phrase) && !is_echo(phrase);
    rows.iter().find_map(|(_, row)| phrases(row).filter(is_new).max_by_key(|phrase| phrase.len())).map(String::from)
}

/// The runs of words in a row, between whatever is drawing or may vary.
fn phrases(row: &str) -> impl Iterator<Item = &str> {
    let (mut found, mut start, mut at) = (Vec::new(), 0, 0);
    for word in row.split(' ') {
        let end = at + word.len();
        if is_unsteady(word) || end - start > MAX_LENGTH {
            found.push(&row[start..at]);
            start = end;
        }
        at = row.len().min(end + 1);
    }
    found.push(&row[start..]);
    let pieces = found.into_iter().flat_map(|phrase| phrase.split(is_drawing)).map(str::trim);
    pieces.filter(|phrase| phrase.chars().filter(|character| character.is_alphabetic()).count() >= MIN_LETTERS)
}

/// A gap, a number, a path, or a masked secret.
fn is_unsteady(word: &str) -> bool {
    word.is_empty()
        || word.contains(|character: char| character.is_ascii_digit() || character == '*')
        || word.matches('/').count() > 1
}

/// Borders, bars and spinners.
fn is_drawing(character: char) -> bool {
    matches!(character, '─'..='▟' | '◐'..='◓' | '✢'..='✽' | '\u{2800}'..='⣿')
}
