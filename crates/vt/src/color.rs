//! Colours, as a program names them.

use std::fmt;

/// A true colour. It displays as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rgb {
    pub r: u8,
    pub g: u8,
    pub b: u8,
}

impl Rgb {
    pub(crate) const fn hex(value: u32) -> Self {
        let [_, r, g, b] = value.to_be_bytes();
        Self { r, g, b }
    }

    /// Reads `#rgb`, `#rrggbb` or X11's `rgb:r/g/b`, with one to four digits for each channel.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let (r, g, b) = if let Some(digits) = text.strip_prefix('#') {
            let (r, rest) = digits.split_at_checked(digits.len() / 3).filter(|_| digits.len() % 3 == 0)?;
            let (g, b) = rest.split_at_checked(r.len())?;
            (r, g, b)
        } else {
            let (r, rest) = text.strip_prefix("rgb:")?.split_once('/')?;
            let (g, b) = rest.split_once('/')?;
            (r, g, b)
        };
        Some(Self { r: channel(r)?, g: channel(g)?, b: channel(b)? })
    }

    /// The form in which a terminal reports a colour.
    pub(crate) fn to_x11(self) -> String {
        let Self { r, g, b } = self;
        format!("rgb:{r:02x}{r:02x}/{g:02x}{g:02x}/{b:02x}{b:02x}")
    }

    pub(crate) fn is_dark(self) -> bool {
        299 * u32::from(self.r) + 587 * u32::from(self.g) + 114 * u32::from(self.b) < 128_000
    }
}

fn channel(digits: &str) -> Option<u8> {
    if digits.len() > 4 || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    let value = u8::from_str_radix(&digits[..digits.len().min(2)], 16).ok()?;
    Some(if digits.len() == 1 { value * 0x11 } else { value })
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.r, self.g, self.b)
    }
}

/// An entry of the palette, or a true colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Color {
    Indexed(u8),
    Rgb(Rgb),
}

#[rustfmt::skip]
const NAMES: [&str; 16] = [
    "black", "red", "green", "yellow", "blue", "magenta", "cyan", "white",
    "blackBright", "redBright", "greenBright", "yellowBright", "blueBright", "magentaBright", "cyanBright", "whiteBright",
];

impl Color {
    /// Chalk's name for one of the first 16 colours.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Indexed(index) => NAMES.get(usize::from(index)).copied(),
            Self::Rgb(_) => None,
        }
    }

    /// The colour that chalk calls `name`, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        let mut names = (0..).zip(NAMES).chain([(8, "gray"), (8, "grey")]);
        names.find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|(index, _)| Self::Indexed(index))
    }
}
