//! An automaton that finds where a match could start, many times faster than the matcher.
//!
//! It may match too much, because the matcher has the last word, but never too little.

use memchr::memmem::Finder;
use parking_lot::Mutex;
use regex_automata::hybrid::dfa::DFA;
use regex_automata::hybrid::regex::{Cache, Regex};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::{Input, MatchKind};
use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, ClassUnicode, Hir, HirKind, Look, Repetition};

use super::case::Folding;
use super::reading::{FIRST_STAND_IN, Reading};
use super::set;
use super::tree::{Assertion, Node, Tree};

/// These keep the automaton small. More rounds count as any number, and more ranges as all that is not ASCII.
const MAX_ROUNDS: u32 = 64;
const MAX_RANGES: usize = 32;
const MAX_NFA_BYTES: usize = 2 * 1024 * 1024;
const MAX_STATE_BYTES: usize = 2 * 1024 * 1024;

pub struct Prefilter {
    /// Text that every match has in it, or just after it.
    pub required: Option<Finder<'static>>,
    /// Whether every match starts with it.
    pub required_comes_first: bool,
    /// `None` if the expression is too large.
    pub automaton: Option<Automaton>,
}

pub struct Automaton {
    regex: Regex,
    states: Mutex<Cache>,
}

pub struct Candidate {
    /// No match starts before this. It may be inside a character.
    pub start: Option<usize>,
    /// How many bytes were read to learn that.
    pub cost: usize,
}

impl Prefilter {
    pub fn new(tree: &Tree) -> Self {
        let widened = widen_last(&tree.root, tree.reading);
        let literal = longest_literal(&widened);
        let first = if let HirKind::Concat(items) = widened.kind() { &items[0] } else { &widened };
        let required_comes_first = matches!(first.kind(), HirKind::Literal(first) if Some(&*first.0) == literal);
        let required = literal.map(|literal| Finder::new(literal).into_owned());
        Self { required, required_comes_first, automaton: Automaton::new(&widened) }
    }
}

impl Automaton {
    fn new(widened: &Hir) -> Option<Self> {
        let build = |reverse: bool, config: regex_automata::hybrid::dfa::Config| {
            let nfa_config = thompson::Config::new()
                .utf8(false)
                .reverse(reverse)
                .which_captures(WhichCaptures::None)
                .nfa_size_limit(Some(MAX_NFA_BYTES));
            let nfa = thompson::Compiler::new().configure(nfa_config).build_from_hir(widened).ok()?;
            // One that keeps making new states is slower than the matcher, so it stops when its memory is full.
            let config = config.cache_capacity(MAX_STATE_BYTES).minimum_cache_clear_count(Some(0));
            DFA::builder().configure(config).build_from_nfa(nfa).ok()
        };
        let prefixes = regex_automata::util::prefilter::Prefilter::from_hir_prefix(MatchKind::LeftmostFirst, widened);
        let forward = build(false, DFA::config().prefilter(prefixes.filter(|prefixes| prefixes.is_fast())))?;
        let backward = build(true, DFA::config().match_kind(MatchKind::All))?;
        let regex = Regex::builder().build_from_dfas(forward, backward);
        Some(Self { states: Mutex::new(regex.create_cache()), regex })
    }

    /// `None` if its memory filled up.
    pub fn candidate(&self, text: &str, from: usize) -> Option<Candidate> {
        let mut states = self.states.lock();
        let read_before = states.as_parts().0.search_total_len();
        let Ok(found) = self.regex.try_search(&mut states, &Input::new(text).range(from..)) else {
            states.reset(&self.regex);
            return None;
        };
        let cost = states.as_parts().0.search_total_len().saturating_sub(read_before);
        Some(Candidate { start: found.map(|found| found.start()), cost })
    }
}

/// Like `widen`, for a node that nothing follows. There, a lookahead is simply more text.
fn widen_last(node: &Node, reading: Reading) -> Hir {
    match node {
        Node::Lookaround { behind: false, negated: false, body } => widen(body, reading),
        Node::Sequence(items) => {
            let Some((last, others)) = items.split_last() else { return Hir::empty() };
            Hir::concat(others.iter().map(|item| widen(item, reading)).chain([widen_last(last, reading)]).collect())
        }
        _ => widen(node, reading),
    }
}

fn widen(node: &Node, reading: Reading) -> Hir {
    let widen_all = |nodes: &[Node]| nodes.iter().map(|node| widen(node, reading)).collect();
    // Only the start matters, so the automaton may stop at the first end that it comes to.
    let repeat = |body, min, max| Hir::repetition(Repetition { min, max, greedy: false, sub: Box::new(body) });
    match node {
        Node::Character(set) => widen_class(&set.class, reading),
        Node::Sequence(items) => Hir::concat(widen_all(items)),
        Node::Choice(alternatives) => Hir::alternation(widen_all(alternatives)),
        Node::Capture { body, .. } => widen(body, reading),
        Node::Repeat(it) => {
            repeat(widen(&it.body, reading), it.least.min(MAX_ROUNDS), it.most.filter(|&most| most <= MAX_ROUNDS))
        }
        Node::Assertion(Assertion::TextStart) => Hir::look(Look::Start),
        Node::Assertion(Assertion::TextEnd) => Hir::look(Look::End),
        Node::Assertion(Assertion::WordBoundary { negated, folding }) if *folding != Folding::Unicode => {
            Hir::look(if *negated { Look::WordAsciiNegate } else { Look::WordAscii })
        }
        Node::Assertion(_) | Node::Lookaround { .. } => Hir::empty(),
        Node::BackReference(_) => repeat(bytes(0x00, 0xff), 0, None),
    }
}

fn widen_class(class: &ClassUnicode, reading: Reading) -> Hir {
    let mut widened = class.clone();
    if class.ranges().len() > MAX_RANGES {
        widened.union(&set::of_ranges(&[('\u{80}', char::MAX)]));
    }
    let whole = Hir::class(Class::Unicode(widened));
    if reading == Reading::CodeUnits && class.iter().any(|range| range.end() >= FIRST_STAND_IN) {
        let half = Hir::concat(vec![bytes(0x80, 0xff), bytes(0x80, 0xff)]);
        return Hir::alternation(vec![whole, half]);
    }
    whole
}

fn bytes(first: u8, last: u8) -> Hir {
    Hir::class(Class::Bytes(ClassBytes::new([ClassBytesRange::new(first, last)])))
}

fn longest_literal(widened: &Hir) -> Option<&[u8]> {
    match widened.kind() {
        HirKind::Literal(literal) => Some(&literal.0),
        HirKind::Concat(items) => items.iter().filter_map(longest_literal).max_by_key(|literal| literal.len()),
        _ => None,
    }
}
