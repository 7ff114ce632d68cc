//! Chooses text to wait for that is likely to be there on every run.

use glasstty_vt::Frame;

use crate::screen::lines;

const MAX_LENGTH: usize = 60;
const MIN_LETTERS: usize = 2;

pub struct Landmark {
    pub text: String,
    /// Its row and the screen's width, if the text alone would not do.
    pub row: Option<(usize, u16)>,
}

/// A phrase that `after` shows and `before` does not, as near the cursor as can be. `typed` has only been echoed.
///
/// Failing that, `late` output is known by what is new on its row, such as a prompt that comes again.
pub fn choose(before: &Frame, after: &Frame, typed: &str, late: bool) -> Option<Landmark> {
    let old: Vec<_> = lines(before).collect();
    let mut rows: Vec<_> = lines(after).enumerate().collect();
    rows.sort_by_key(|(y, _)| y.abs_diff(after.cursor().y.into()));
    let is_echo = |phrase: &str| typed.split_whitespace().any(|word| phrase.ends_with(word));
    let nearest = |suits: &dyn Fn(usize, &str) -> bool| {
        rows.iter().find_map(|(y, row)| {
            let suitable = phrases(row).filter(|phrase| !is_echo(phrase) && suits(*y, phrase));
            Some((*y, suitable.max_by_key(|phrase| phrase.len())?.to_owned()))
        })
    };
    let has_words = |phrase: &str| phrase.matches(char::is_alphabetic).count() >= MIN_LETTERS;
    if let Some((_, text)) = nearest(&|_, phrase| has_words(phrase) && !old.iter().any(|row| row.contains(phrase))) {
        return Some(Landmark { text, row: None });
    }
    let (y, text) = nearest(&|y, phrase| late && old.get(y).is_none_or(|row| !row.contains(phrase)))?;
    Some(Landmark { text, row: Some((y, after.cols())) })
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
    pieces.filter(|phrase| !phrase.is_empty())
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
