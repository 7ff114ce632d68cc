//! The true colours behind the default and the indexed ones.

use crate::{Color, Rgb};

/// The colours in use, after any changes that the program has made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Palette {
    pub(crate) indexed: [Rgb; 256],
    /// Foreground, background and cursor, in the order of OSC 10, 11 and 12.
    pub(crate) dynamic: [Rgb; 3],
}

#[rustfmt::skip]
const NAMED: [u32; 16] = [
    0x2b303b, 0xf0616d, 0x6fcf7f, 0xe8c468, 0x5ca7f7, 0xc98bf0, 0x4fc9d6, 0xc8ced9,
    0x737c8c, 0xff8791, 0x93e6a0, 0xf7dc8f, 0x8ac2ff, 0xdfb0ff, 0x80e2ec, 0xffffff,
];

/// After the named colours come xterm's 6x6x6 cube and its ramp of greys.
const INDEXED: [Rgb; 256] = {
    const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let mut colors = [Rgb::hex(0); 256];
    let mut i = 0;
    while i < 256 {
        colors[i] = match i {
            0..16 => Rgb::hex(NAMED[i]),
            16..232 => Rgb { r: LEVELS[(i - 16) / 36], g: LEVELS[(i - 16) / 6 % 6], b: LEVELS[(i - 16) % 6] },
            _ => Rgb::hex(0x01_0101 * (8 + 10 * (i as u32 - 232))),
        };
        i += 1;
    }
    colors
};

impl Palette {
    pub(crate) const FOREGROUND: Rgb = Rgb::hex(0xdde1e8);
    pub(crate) const BACKGROUND: Rgb = Rgb::hex(0x16181d);

    pub(crate) fn new(foreground: Rgb, background: Rgb) -> Self {
        Self { indexed: INDEXED, dynamic: [foreground, background, foreground] }
    }

    pub fn foreground(&self) -> Rgb {
        self.dynamic[0]
    }

    pub fn background(&self) -> Rgb {
        self.dynamic[1]
    }

    pub fn cursor(&self) -> Rgb {
        self.dynamic[2]
    }

    pub fn indexed(&self, index: u8) -> Rgb {
        self.indexed[usize::from(index)]
    }

    pub fn resolve(&self, color: Color) -> Rgb {
        match color {
            Color::Indexed(index) => self.indexed(index),
            Color::Rgb(rgb) => rgb,
        }
    }
}

impl Default for Palette {
    fn default() -> Self {
        Self::new(Self::FOREGROUND, Self::BACKGROUND)
    }
}
