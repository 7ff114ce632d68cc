//! What cannot be seen from JavaScript. test/regexp.test.mjs compares the meaning with the runtime's.

use std::ops::Range;
use std::sync::Arc;

use proptest::prelude::*;

use super::compiled::Compiled;
use super::prefilter::Prefilter;
use super::program::Program;
use super::{Budget, GaveUp, Needle, Next, Regex, parse};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "a", "b", "K", "é", "日", "😀", ".", r"\d", r"\w", r"\W", r"\s", r"\b", r"\B", r"\n", r"\x61", r"\x", r"\c", "[ab]",
    "[^a]", "[^]", "[]", "[", "]", "-", "--", "&&", r"\q{", "^", "$", "|", "|", "*", "+", "?", "*?", "{2}", "{1,}", "{0,2}",
    "{3,1}", "{", "}", "(", "(", "(?:", "(?i:", "(?<n>", "(?<", "(?=", "(?!", "(?<=", "(?<!", ")", ")", ")*", ")+", ")?",
    r"\1", r"\k<n>", r"\0", r"\ud83d", r"\ude00", r"\u{", r"\p{L}", r"\P{", r"\", "(a*)", "(|a)", "(a|ab)", "(?:a??)",
];
const FLAGS: &[&str] = &["", "i", "m", "s", "u", "iu", "v", "iv", "y"];

type Matches = Vec<(Range<usize>, Vec<Option<String>>)>;

fn all_matches(regex: &Regex, text: &str, overlapping: bool) -> Result<Matches, GaveUp> {
    let mut all = Vec::new();
    Needle::Regex(regex.clone()).each_match(text, &mut Budget::for_call(), |hit| {
        all.push((hit.range.clone(), hit.captures(text).captures));
        if overlapping { Next::Past(hit.range.start) } else { Next::After }
    })?;
    Ok(all)
}

fn compile(source: &str, flags: &str) -> Result<Regex, String> {
    Compiled::new(source, flags).map(|compiled| Regex(Arc::new(compiled)))
}

/// The same expression, by plain backtracking: with counters, no junctions and no prefilter.
fn unaided(source: &str, flags: &str) -> Regex {
    let mut compiled = Compiled::new(source, flags).unwrap();
    compiled.program = Program::with_room(&parse::parse(source, flags).unwrap(), 0);
    compiled.program.junctions.fill(None);
    compiled.prefilter = Prefilter { required: None, required_comes_first: false, automaton: None };
    Regex(Arc::new(compiled))
}

proptest! {
    #![proptest_config(crate::seeded(30_000))]

    #[test]
    fn any_source_is_refused_or_runs_and_no_shortcut_changes_a_match(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 1..8),
        flags in prop::sample::select(FLAGS),
        text in "[aaabkK1 \\]{\n\ré日😀\u{212A}\u{2028}-]{0,12}",
        overlapping: bool,
    ) {
        let source = pieces.concat();
        if let Ok(regex) = compile(&source, flags) {
            let expected = all_matches(&unaided(&source, flags), &text, overlapping).unwrap();
            prop_assert_eq!(all_matches(&regex, &text, overlapping).unwrap(), expected, "{}", regex.0);
        }
    }
}

/// The budget is linear in the text, so a search that is not would give up.
#[test]
fn finding_every_match_takes_linear_steps() {
    let text = "a".repeat(100_000);
    let counts = [("a[^]*b|a", 100_000), ("(a+)+b|a", 100_000), ("(a*)*b|a{2}", 50_000), (r"^(a|aa)+\n^", 0)];
    for (source, count) in counts {
        let regex = compile(source, "m").unwrap();
        assert_eq!(all_matches(&regex, &text, false).unwrap().len(), count, "{source}");
    }
}

#[test]
fn the_deepest_nesting_fits_a_small_stack() {
    let search = || {
        for (opening, closing) in [("(", ")?"), ("(?:b|", ")+"), ("(?=", ")"), ("[", "]")] {
            let nested = |depth| format!("{}a{}", opening.repeat(depth), closing.repeat(depth));
            let regex = compile(&nested(256), "v").unwrap();
            assert!(regex.find("a", &mut Budget::for_call()).unwrap().is_some());
            assert!(compile(&nested(257), "v").is_err_and(|message| message.contains("nested")));
        }
    };
    std::thread::Builder::new().stack_size(1024 * 1024).spawn(search).unwrap().join().unwrap();
}
