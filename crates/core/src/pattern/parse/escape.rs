//! Escapes that stand for one character.

use super::parser::{Parsed, Parser};

const BACKSPACE: u32 = 0x08;

impl Parser<'_> {
    /// The code of the character that follows a backslash. It may be a surrogate.
    pub(super) fn character_escape(&mut self, in_class: bool) -> Parsed<u32> {
        let start = self.rest;
        let letter = self.next()?;
        let code = match letter {
            'b' => Some(BACKSPACE),
            't' => Some(0x09),
            'n' => Some(0x0a),
            'v' => Some(0x0b),
            'f' => Some(0x0c),
            'r' => Some(0x0d),
            'x' => self.hexadecimal_digits(2),
            'u' => self.unicode_escape(self.unicode),
            '0'..='7' => {
                self.rest = start;
                Some(self.octal())
            }
            'c' => {
                let name = self.next().unwrap_or_default();
                if name.is_ascii_alphabetic() || (in_class && (name.is_ascii_digit() || name == '_')) {
                    return Ok(u32::from(name) % 32);
                }
                // Without a control character's name, the backslash and the `c` are both ordinary.
                self.rest = start;
                Some('\\'.into())
            }
            _ => None,
        };
        Ok(code.unwrap_or(letter.into()))
    }

    /// Reads the `name>` of `<name>`.
    pub(super) fn group_name(&mut self) -> Parsed<String> {
        let mut name = String::new();
        while !self.eat(">") {
            let character =
                if self.eat(r"\u") { self.unicode_escape(true).and_then(char::from_u32) } else { self.next().ok() };
            let character = character.filter(|character| !"()[]\\".contains(*character));
            name.push(character.ok_or("a group's name is not valid")?);
        }
        Ok(name)
    }

    /// What follows `\u`. With `whole`, it may be in braces, or be the first of a surrogate pair.
    fn unicode_escape(&mut self, whole: bool) -> Option<u32> {
        if whole && let Some(inside) = self.rest.strip_prefix('{') {
            let (digits, after) = inside.split_once('}')?;
            self.rest = after;
            return hexadecimal(digits).filter(|&code| code <= char::MAX.into());
        }
        let first = self.hexadecimal_digits(4)?;
        let after_first = self.rest;
        if whole
            && self.eat(r"\u")
            && let Some(second) = self.hexadecimal_digits(4)
            && let Some(Ok(pair)) = char::decode_utf16([first as u16, second as u16]).next()
            && pair.len_utf16() == 2
        {
            return Some(pair.into());
        }
        self.rest = after_first;
        Some(first)
    }

    fn hexadecimal_digits(&mut self, count: usize) -> Option<u32> {
        let code = hexadecimal(self.rest.get(..count)?)?;
        self.rest = &self.rest[count..];
        Some(code)
    }

    /// Up to three digits, as long as they fit a byte.
    fn octal(&mut self) -> u32 {
        let mut code = 0;
        for _ in 0..3 {
            match self.rest.chars().next().and_then(|digit| digit.to_digit(8)) {
                Some(digit) if code * 8 + digit <= 0xff => code = code * 8 + digit,
                _ => break,
            }
            self.rest = &self.rest[1..];
        }
        code
    }
}

pub fn hexadecimal(digits: &str) -> Option<u32> {
    // Rust would accept a sign.
    if digits.starts_with('+') { None } else { u32::from_str_radix(digits, 16).ok() }
}
