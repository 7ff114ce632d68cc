//! Alternatives, repetitions and groups.

use std::fmt::Write;

use super::escape::hexadecimal;
use super::parser::{Modifiers, Parsed, Parser};
use crate::pattern::reading::{Reading, SURROGATES};
use crate::pattern::set::{self, CharSet};
use crate::pattern::tree::{Assertion, BackReference, Node, Repeat, Tree};

pub fn parse(source: &str, flags: &str) -> Parsed<Tree> {
    let unicode = flags.contains(['u', 'v']);
    let reading = if !unicode && names_code_units(source) { Reading::CodeUnits } else { Reading::CodePoints };
    let source = if reading == Reading::CodeUnits { spell_out_pairs(source) } else { source.to_owned() };
    let mut parser = Parser {
        rest: &source,
        unicode,
        unicode_sets: flags.contains('v'),
        modifiers: Modifiers {
            ignore_case: flags.contains('i'),
            multiline: flags.contains('m'),
            dot_all: flags.contains('s'),
        },
        reading,
        group_names: Vec::new(),
        groups_opened: 0,
        depth: 0,
    };
    parser.find_groups()?;
    parser.rest = &source;
    let root = parser.choice()?;
    if !parser.rest.is_empty() {
        return Err("a `)` closes no group".into());
    }
    Ok(Tree { root, group_names: parser.group_names, reading })
}

/// Whether `source` has an escape from `\uD800` up, which shows that its author thought in UTF-16.
fn names_code_units(source: &str) -> bool {
    let mut escaped = source.split(r"\u").skip(1).filter_map(|after| hexadecimal(after.get(..4)?));
    escaped.any(|unit| unit >= *SURROGATES.start())
}

/// Writes each character beyond U+FFFF as the escapes of its two halves.
fn spell_out_pairs(source: &str) -> String {
    let mut spelled = String::new();
    let mut is_escaped = false;
    for character in source.chars() {
        if character.len_utf16() == 1 {
            spelled.push(character);
        } else {
            let mut units = [0; 2];
            character.encode_utf16(&mut units);
            let backslash = if is_escaped { "" } else { r"\" };
            let _ = write!(spelled, r"{backslash}u{:04x}\u{:04x}", units[0], units[1]);
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    spelled
}

impl Parser<'_> {
    fn find_groups(&mut self) -> Parsed<()> {
        let mut in_class = false;
        while !self.rest.is_empty() {
            match self.next()? {
                '\\' => drop(self.next()?),
                '[' => in_class = true,
                ']' => in_class = false,
                '(' if in_class || self.eat("?<=") || self.eat("?<!") => {}
                '(' if self.eat("?<") => {
                    let name = self.group_name()?;
                    self.group_names.push(Some(name));
                }
                '(' if !self.eat("?") => self.group_names.push(None),
                _ => {}
            }
        }
        Ok(())
    }

    fn choice(&mut self) -> Parsed<Node> {
        let mut alternatives = vec![self.sequence()?];
        while self.eat("|") {
            alternatives.push(self.sequence()?);
        }
        Ok(if alternatives.len() == 1 { alternatives.remove(0) } else { Node::Choice(alternatives) })
    }

    fn sequence(&mut self) -> Parsed<Node> {
        let mut items = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            let first_group = self.groups_opened;
            let atom = self.atom()?;
            items.push(match self.quantifier() {
                Some((least, most)) => {
                    let greedy = !self.eat("?");
                    let groups = first_group..self.groups_opened;
                    Node::Repeat(Repeat { body: Box::new(atom), least, most, greedy, groups })
                }
                None => atom,
            });
        }
        Ok(if items.len() == 1 { items.remove(0) } else { Node::Sequence(items) })
    }

    /// The least and the most rounds.
    fn quantifier(&mut self) -> Option<(u32, Option<u32>)> {
        for (symbol, bounds) in [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))] {
            if self.eat(symbol) {
                return Some(bounds);
            }
        }
        let start = self.rest;
        if self.eat("{")
            && let Some(least) = self.number()
        {
            let most = if self.eat(",") { self.number() } else { Some(least) };
            if self.eat("}") {
                return Some((least, most.map(|most| most.max(least))));
            }
        }
        // Any other brace is an ordinary character.
        self.rest = start;
        None
    }

    fn atom(&mut self) -> Parsed<Node> {
        let Modifiers { multiline, dot_all, .. } = self.modifiers;
        Ok(match self.next()? {
            '^' => Node::Assertion(if multiline { Assertion::LineStart } else { Assertion::TextStart }),
            '$' => Node::Assertion(if multiline { Assertion::LineEnd } else { Assertion::TextEnd }),
            '.' if dot_all => Node::character(CharSet::new(set::everything())),
            '.' => Node::character(CharSet::new(set::complement(&set::of_characters(&set::LINE_ENDS)))),
            '(' => self.nested(Self::group)?,
            '[' => self.nested(Self::class)?.into_node(self.folding()),
            '\\' => self.escaped_atom()?,
            '*' | '+' | '?' => return Err("there is nothing to repeat".into()),
            literal => self.literal(literal.into()),
        })
    }

    /// What follows a `(`.
    fn group(&mut self) -> Parsed<Node> {
        let outer_modifiers = self.modifiers;
        let lookarounds = [("?=", false, false), ("?!", false, true), ("?<=", true, false), ("?<!", true, true)];
        let node = if let Some((_, behind, negated)) = lookarounds.into_iter().find(|(opening, ..)| self.eat(opening)) {
            Node::Lookaround { behind, negated, body: Box::new(self.choice()?) }
        } else if self.eat("?<") {
            self.group_name()?;
            self.capture()?
        } else if self.eat("?") {
            self.change_modifiers()?;
            self.choice()?
        } else {
            self.capture()?
        };
        self.modifiers = outer_modifiers;
        self.require(")")?;
        Ok(node)
    }

    fn capture(&mut self) -> Parsed<Node> {
        let group = self.groups_opened;
        if group == self.group_names.len() {
            return Err("a class is not closed".into());
        }
        self.groups_opened += 1;
        Ok(Node::Capture { group, body: Box::new(self.choice()?) })
    }

    /// Reads the `i-s:` of `(?i-s:…)`.
    fn change_modifiers(&mut self) -> Parsed<()> {
        let mut is_on = true;
        loop {
            match self.next()? {
                ':' => return Ok(()),
                '-' => is_on = false,
                'i' => self.modifiers.ignore_case = is_on,
                'm' => self.modifiers.multiline = is_on,
                's' => self.modifiers.dot_all = is_on,
                other => return Err(format!("a group cannot start with `?{other}`")),
            }
        }
    }

    /// What follows a backslash outside a class.
    fn escaped_atom(&mut self) -> Parsed<Node> {
        let folding = self.folding();
        for (letter, negated) in [("b", false), ("B", true)] {
            if self.eat(letter) {
                return Ok(Node::Assertion(Assertion::WordBoundary { negated, folding }));
            }
        }
        if let Some(groups) = self.referenced_groups()? {
            return Ok(Node::BackReference(BackReference { groups, folding }));
        }
        if let Some(members) = self.class_escape()? {
            return Ok(members.into_node(folding));
        }
        let code = self.character_escape(false)?;
        Ok(self.literal(code))
    }

    /// Reads the `1` of `\1` or the `k<name>` of `\k<name>`. Without such a group, they mean something else.
    fn referenced_groups(&mut self) -> Parsed<Option<Vec<usize>>> {
        let start = self.rest;
        if !start.starts_with('0')
            && let Some(number) = self.number()
            && number as usize <= self.group_names.len()
        {
            return Ok(Some(vec![number as usize - 1]));
        }
        self.rest = start;
        if self.rest.starts_with("k<") && self.group_names.iter().any(Option::is_some) {
            self.require("k<")?;
            let name = Some(self.group_name()?);
            return Ok(Some((0..self.group_names.len()).filter(|&group| self.group_names[group] == name).collect()));
        }
        Ok(None)
    }

    fn literal(&self, code: u32) -> Node {
        Node::character(CharSet::new(self.range(code, code)))
    }
}
