//! Classes: `[a-z]`, `\d`, `\p{L}`, and the nesting, operators and strings that the `v` flag adds.

use std::collections::BTreeSet;

use regex_syntax::hir::ClassUnicode;

use super::parser::{Parsed, Parser};
use crate::pattern::case::Folding;
use crate::pattern::property;
use crate::pattern::set::{self, CharSet};
use crate::pattern::tree::Node;

/// What a class matches, with case already taken into account.
pub struct Members {
    characters: ClassUnicode,
    /// Those that are not one character long, each character as its representative.
    strings: BTreeSet<Vec<char>>,
}

enum Item {
    /// The code of one character, which may begin or end a range.
    Single(u32),
    Many(Members),
}

impl Parser<'_> {
    /// What follows a `[`.
    pub(super) fn class(&mut self) -> Parsed<Members> {
        let negated = self.eat("^");
        let mut members = Members::from(ClassUnicode::empty());
        while !self.eat("]") {
            if self.unicode_sets && self.eat("&&") {
                members.intersect(&self.range_or_item()?);
            } else if self.unicode_sets && self.eat("--") {
                members.subtract(&self.range_or_item()?);
            } else {
                members.add(self.range_or_item()?);
            }
        }
        Ok(if negated { set::complement(&members.characters).into() } else { members })
    }

    fn range_or_item(&mut self) -> Parsed<Members> {
        let first = self.item()?;
        let is_other_dash = self.rest.starts_with("-]") || (self.unicode_sets && self.rest.starts_with("--"));
        if is_other_dash || !self.eat("-") {
            return Ok(self.members_of(first));
        }
        match (first, self.item()?) {
            (Item::Single(first), Item::Single(last)) => Ok(self.range(first, last).into()),
            // In `[\d-x]` the dash is an ordinary character.
            (first, last) => {
                let mut members = self.members_of(first);
                members.add(set::of_characters(&['-']).into());
                members.add(self.members_of(last));
                Ok(members)
            }
        }
    }

    fn item(&mut self) -> Parsed<Item> {
        if self.unicode_sets && self.eat("[") {
            return Ok(Item::Many(self.nested(Self::class)?));
        }
        if self.unicode_sets && self.eat(r"\q{") {
            return Ok(Item::Many(self.quoted_strings()?));
        }
        if !self.eat(r"\") {
            return Ok(Item::Single(self.next()?.into()));
        }
        match self.class_escape()? {
            Some(members) => Ok(Item::Many(members)),
            None => Ok(Item::Single(self.character_escape(true)?)),
        }
    }

    fn members_of(&self, item: Item) -> Members {
        match item {
            Item::Single(code) => self.range(code, code).into(),
            Item::Many(members) => members,
        }
    }

    /// Reads the `ab|c}` of `\q{ab|c}`.
    fn quoted_strings(&mut self) -> Parsed<Members> {
        let mut strings = Vec::new();
        loop {
            let mut codes = Vec::new();
            while !self.rest.starts_with(['|', '}']) {
                codes.push(if self.eat(r"\") { self.character_escape(true)? } else { self.next()?.into() });
            }
            // One with a lone surrogate is in no text.
            strings.extend(codes.into_iter().map(char::from_u32).collect::<Option<String>>());
            if self.next()? == '}' {
                return Ok(Members::of_strings(&strings, self.folding()));
            }
        }
    }

    /// What follows a backslash, if it stands for a class.
    pub(super) fn class_escape(&mut self) -> Parsed<Option<Members>> {
        let start = self.rest;
        let letter = self.next()?;
        let negated = letter.is_ascii_uppercase();
        let class = match letter {
            'd' | 'D' => set::digits(),
            's' | 'S' => set::white_space(),
            'w' | 'W' => self.folding().close(set::word_characters()),
            'p' | 'P' if self.unicode => return self.property(negated).map(Some),
            _ => {
                self.rest = start;
                return Ok(None);
            }
        };
        Ok(Some(if negated { set::complement(&class) } else { class }.into()))
    }

    /// Reads the `{name}` of `\p{name}`.
    fn property(&mut self, negated: bool) -> Parsed<Members> {
        self.require("{")?;
        let (name, after) = self.rest.split_once('}').ok_or("a `}` is missing")?;
        self.rest = after;
        let folding = self.folding();
        let Some(class) = property::characters(name) else {
            let strings = property::strings(name).ok_or_else(|| format!("the property {name} is unknown"))?;
            return Ok(Members::of_strings(&strings, folding));
        };
        // `u` negates before it ignores case, and `v` after.
        let class = match (negated, self.unicode_sets) {
            (false, _) => folding.close(class),
            (true, false) => folding.close(set::complement(&class)),
            (true, true) => set::complement(&folding.close(class)),
        };
        Ok(class.into())
    }
}

impl From<ClassUnicode> for Members {
    fn from(characters: ClassUnicode) -> Self {
        Self { characters, strings: BTreeSet::new() }
    }
}

impl Members {
    fn of_strings(all: &[String], folding: Folding) -> Self {
        let (mut singles, mut strings) = (Vec::new(), BTreeSet::new());
        for string in all {
            let characters: Vec<char> = string.chars().map(|character| folding.representative(character)).collect();
            if let [single] = characters[..] {
                singles.push(single);
            } else {
                strings.insert(characters);
            }
        }
        Self { characters: folding.close(set::of_characters(&singles)), strings }
    }

    fn add(&mut self, other: Self) {
        self.characters.union(&other.characters);
        self.strings.extend(other.strings);
    }

    fn intersect(&mut self, other: &Self) {
        self.characters.intersect(&other.characters);
        self.strings.retain(|string| other.strings.contains(string));
    }

    fn subtract(&mut self, other: &Self) {
        self.characters.difference(&other.characters);
        self.strings.retain(|string| !other.strings.contains(string));
    }

    /// The longest member that fits is tried first.
    pub fn into_node(self, folding: Folding) -> Node {
        let single = Node::character(CharSet::new(self.characters));
        if self.strings.is_empty() {
            return single;
        }
        let mut strings = Vec::from_iter(self.strings);
        strings.sort_by_key(|string| std::cmp::Reverse(string.len()));
        let spell = |character: &char| Node::character(CharSet::new(folding.close(set::of_characters(&[*character]))));
        let mut alternatives: Vec<Node> =
            strings.iter().map(|string| Node::Sequence(string.iter().map(spell).collect())).collect();
        alternatives.insert(strings.partition_point(|string| !string.is_empty()), single);
        Node::Choice(alternatives)
    }
}
