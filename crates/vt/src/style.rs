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
            && self.bg.is_none()
                & self.underline_color.is_none()
                & self.underline.is_none()
                & self.attrs.is_empty()
                & self.link.is_none()
    }

    /// Applies the parameters of `csi` from number `from` on. SGR never touches the link.
    #[inline(always)]
    pub(crate) fn apply_sgr(&mut self, csi: &Csi, from: usize) {
        if csi.has_subparams() {
            return self.apply_sgr_with_colons(csi, from);
        }
        let mut params = &csi.params()[from..];
        while let [code, rest @ ..] = params {
            params = self.apply_parameter(*code, rest);
        }
    }

    #[inline(never)]
    fn apply_sgr_with_colons(&mut self, csi: &Csi, from: usize) {
        let mut params = &csi.params()[from..];
        while let [code, rest @ ..] = params {
            let parts = csi.subparams(csi.params().len() - params.len());
            params = &rest[parts.len()..];
            match (*code, parts) {
                (_, []) => params = self.apply_parameter(*code, rest),
                (4, [0, ..]) => self.underline = None,
                (4, [kind @ 1..=5, ..]) => self.underline = Some(Underline::ALL[usize::from(*kind) - 1]),
                // The standard form has a colour space before the channels.
                (_, &[2, _, r, g, b, ..]) => _ = self.apply_parameter(*code, &[2, r, g, b]),
                _ => _ = self.apply_parameter(*code, parts),
            }
        }
    }

    /// Applies one SGR parameter, and returns those of the ones after it that it has not taken for a colour.
    #[inline(always)]
    pub(crate) fn apply_parameter<'a>(&mut self, code: u16, rest: &'a [u16]) -> &'a [u16] {
        match code {
            0 => {
                (self.fg, self.bg, self.underline_color) = (None, None, None);
                (self.underline, self.attrs) = (None, Attrs::empty());
            }
            1 => self.attrs |= Attrs::BOLD,
            2 => self.attrs |= Attrs::DIM,
            3 => self.attrs |= Attrs::ITALIC,
            4 => self.underline = Some(Underline::Single),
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
            38 => return read_color(rest, &mut self.fg),
            48 => return read_color(rest, &mut self.bg),
            58 => return read_color(rest, &mut self.underline_color),
            _ => {}
        }
        rest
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

/// Reads what follows SGR 38, 48 or 58, and returns the parameters after it. A colour out of range changes nothing.
#[inline(always)]
fn read_color<'a>(params: &'a [u16], color: &mut Option<Color>) -> &'a [u16] {
    match *params {
        [5, index, ref rest @ ..] => {
            if let Ok(index) = u8::try_from(index) {
                *color = Some(Color::Indexed(index));
            }
            rest
        }
        [2, r, g, b, ref rest @ ..] => {
            if r | g | b < 256 {
                *color = Some(Color::Rgb(Rgb { r: r as u8, g: g as u8, b: b as u8 }));
            }
            rest
        }
        [] | [2 | 5, ..] => &[],
        [_, ref rest @ ..] => rest,
    }
}
