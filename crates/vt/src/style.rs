//! How text looks, and the SGR parameters that say so.

use std::sync::Arc;

use crate::csi::Csi;
use crate::{Color, Rgb};

/// A kind of underline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Underline {
    Single,
    Double,
    Curly,
    Dotted,
    Dashed,
}

impl Underline {
    /// In the order of SGR `4:1` to `4:5`.
    const ALL: [Self; 5] = [Self::Single, Self::Double, Self::Curly, Self::Dotted, Self::Dashed];

    pub fn name(self) -> &'static str {
        ["single", "double", "curly", "dotted", "dashed"][self as usize]
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }
}

bitflags::bitflags! {
    /// The parts of a style that are either on or off.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Attrs: u8 {
        const BOLD = 1;
        const DIM = 1 << 1;
        const ITALIC = 1 << 2;
        const BLINK = 1 << 3;
        const INVERSE = 1 << 4;
        const HIDDEN = 1 << 5;
        const STRIKETHROUGH = 1 << 6;
        const OVERLINE = 1 << 7;
    }
}

/// How a cell looks. The default is plain text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Style {
    pub fg: Option<Color>,
    pub bg: Option<Color>,
    pub underline_color: Option<Color>,
    pub underline: Option<Underline>,
    pub attrs: Attrs,
    /// The target of an OSC 8 link.
    pub link: Option<Arc<str>>,
}

pub(crate) static PLAIN: Style = Style::background(None);

impl Style {
    /// The style of an erased cell.
    pub(crate) const fn background(bg: Option<Color>) -> Self {
        Self { fg: None, bg, underline_color: None, underline: None, attrs: Attrs::empty(), link: None }
    }

    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.fg.is_none()
            & self.bg.is_none()
            & self.underline_color.is_none()
            & self.underline.is_none()
            & self.attrs.is_empty()
            & self.link.is_none()
    }

    /// Applies the parameters of `csi` from number `from` on. SGR never touches the link.
    #[inline]
    pub(crate) fn apply_sgr(&mut self, csi: &Csi, from: usize) {
        let params = csi.params();
        let mut i = from;
        while let Some(&code) = params.get(i) {
            let parts = csi.subparams(i);
            i += 1 + parts.len();
            match code {
                0 => {
                    (self.fg, self.bg, self.underline_color) = (None, None, None);
                    (self.underline, self.attrs) = (None, Attrs::empty());
                }
                1 => self.attrs |= Attrs::BOLD,
                2 => self.attrs |= Attrs::DIM,
                3 => self.attrs |= Attrs::ITALIC,
                4 => match parts.first() {
                    Some(0) => self.underline = None,
                    Some(&kind @ 1..=5) => self.underline = Some(Underline::ALL[usize::from(kind) - 1]),
                    _ => self.underline = Some(Underline::Single),
                },
                5 | 6 => self.attrs |= Attrs::BLINK,
                7 => self.attrs |= Attrs::INVERSE,
                8 => self.attrs |= Attrs::HIDDEN,
                9 => self.attrs |= Attrs::STRIKETHROUGH,
                21 => self.underline = Some(Underline::Double),
                22 => self.attrs -= Attrs::BOLD | Attrs::DIM,
                23 => self.attrs -= Attrs::ITALIC,
                24 => self.underline = None,
                25 => self.attrs -= Attrs::BLINK,
                27 => self.attrs -= Attrs::INVERSE,
                28 => self.attrs -= Attrs::HIDDEN,
                29 => self.attrs -= Attrs::STRIKETHROUGH,
                30..=37 => self.fg = Some(Color::Indexed(code as u8 - 30)),
                39 => self.fg = None,
                40..=47 => self.bg = Some(Color::Indexed(code as u8 - 40)),
                49 => self.bg = None,
                53 => self.attrs |= Attrs::OVERLINE,
                55 => self.attrs -= Attrs::OVERLINE,
                59 => self.underline_color = None,
                90..=97 => self.fg = Some(Color::Indexed(code as u8 - 90 + 8)),
                100..=107 => self.bg = Some(Color::Indexed(code as u8 - 100 + 8)),
                38 | 48 | 58 => {
                    let color = match *parts {
                        [] => {
                            let (color, used) = extended_color(&params[i..]);
                            i += used;
                            color
                        }
                        // The standard form has a colour space before the channels.
                        [2, _, r, g, b, ..] => extended_color(&[2, r, g, b]).0,
                        _ => extended_color(parts).0,
                    };
                    match code {
                        _ if color.is_none() => {}
                        38 => self.fg = color,
                        48 => self.bg = color,
                        _ => self.underline_color = color,
                    }
                }
                _ => {}
            }
        }
    }

    /// The SGR parameters that give this style, whatever came before.
    pub(crate) fn to_sgr(&self) -> String {
        let mut sgr = String::from("0");
        for (attr, code) in Attrs::all().iter().zip([";1", ";2", ";3", ";5", ";7", ";8", ";9", ";53"]) {
            if self.attrs.contains(attr) {
                sgr += code;
            }
        }
        match self.underline {
            None => {}
            Some(Underline::Single) => sgr += ";4",
            Some(kind) => sgr += &format!(";4:{}", kind as u8 + 1),
        }
        for (base, color) in [(30, self.fg), (40, self.bg), (50, self.underline_color)] {
            sgr += &match color {
                None => continue,
                Some(Color::Indexed(index @ 0..8)) if base != 50 => format!(";{}", base + index),
                Some(Color::Indexed(index @ 8..16)) if base != 50 => format!(";{}", base + 52 + index),
                Some(Color::Indexed(index)) => format!(";{};5;{index}", base + 8),
                Some(Color::Rgb(Rgb { r, g, b })) => format!(";{};2;{r};{g};{b}", base + 8),
            };
        }
        sgr
    }
}

/// Reads what follows SGR 38, 48 or 58, and says how many parameters that took.
#[inline]
fn extended_color(params: &[u16]) -> (Option<Color>, usize) {
    match *params {
        [5, index, ..] => (u8::try_from(index).ok().map(Color::Indexed), 2),
        [2, r, g, b, ..] => ((r | g | b < 256).then_some(Color::Rgb(Rgb { r: r as u8, g: g as u8, b: b as u8 })), 4),
        [2 | 5, ..] => (None, params.len()),
        _ => (None, 1),
    }
}
