//! The text on a screen that comes closest to what was sought.

use glasstty_vt::{Frame, text_width};

/// Only the start of a longer text is compared.
const MAX_LENGTH: usize = 100;

pub struct Nearest {
    pub text: String,
    pub x: usize,
    pub y: usize,
}

/// `None` if nothing has even half of `sought`. Case is ignored.
pub fn nearest(frame: &Frame, sought: &str) -> Option<Nearest> {
    let sought: Vec<char> = sought.chars().take(MAX_LENGTH).collect();
    let candidates = super::frame::lines(frame).enumerate().filter_map(|(y, line)| {
        let line: Vec<char> = line.chars().collect();
        let (edits, start, end) = closest_part(&line, &sought)?;
        let x = text_width(&line[..start].iter().collect::<String>());
        Some((edits, Nearest { text: line[start..end].iter().collect(), x, y }))
    });
    candidates
        .filter(|(edits, _)| *edits * 2 < sought.len())
        .min_by_key(|(edits, _)| *edits)
        .map(|(_, nearest)| nearest)
}

/// Edit distance where the match may start anywhere (Sellers' algorithm). Gives the edits and the part.
fn closest_part(line: &[char], sought: &[char]) -> Option<(usize, usize, usize)> {
    let mut column: Vec<(usize, usize)> = (0..=sought.len()).map(|edits| (edits, 0)).collect();
    let ends = line.iter().enumerate().map(|(index, character)| {
        let mut diagonal = std::mem::replace(&mut column[0], (0, index + 1));
        for (row, wanted) in sought.iter().enumerate() {
            let differs = usize::from(!wanted.to_lowercase().eq(character.to_lowercase()));
            let choices = [(diagonal, differs), (column[row], 1), (column[row + 1], 1)]
                .map(|((edits, start), cost)| (edits + cost, start));
            diagonal = std::mem::replace(&mut column[row + 1], choices[0].min(choices[1]).min(choices[2]));
        }
        let (edits, start) = column[sought.len()];
        (edits, start, index + 1)
    });
    ends.min_by_key(|&(edits, start, end)| (edits, (end - start).abs_diff(sought.len())))
}
