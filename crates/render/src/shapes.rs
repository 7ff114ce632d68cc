//! Outlines that fill a cell of 10 by 20 to its edges. No font's lines and blocks would join on our grid.

use glasstty_vt::Underline;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Character(char),
    Underline(Underline),
    Strikethrough,
    Overline,
    BarCursor,
    LowCursor,
}

/// For U+2500 to U+257F, the left, right, upper and lower arm: none, light, heavy or double.
const ARMS: &str = "\
    1100 2200 0011 0022 1100 2200 0011 0022 1100 2200 0011 0022 0101 0201 0102 0202 \
    1001 2001 1002 2002 0110 0210 0120 0220 1010 2010 1020 2020 0111 0211 0121 0112 \
    0122 0221 0212 0222 1011 2011 1021 1012 1022 2021 2012 2022 1101 2101 1201 2201 \
    1102 2102 1202 2202 1110 2110 1210 2210 1120 2120 1220 2220 1111 2111 1211 2211 \
    1121 1112 1122 2121 1221 2112 1212 2221 2212 2122 1222 2222 1100 2200 0011 0022 \
    3300 0033 0301 0103 0303 3001 1003 3003 0310 0130 0330 3010 1030 3030 0311 0133 \
    0333 3011 1033 3033 3301 1103 3303 3310 1130 3330 3311 1133 3333 0101 1001 1010 \
    0110 0000 0000 0000 1000 0010 0100 0001 2000 0020 0200 0002 1200 0012 2100 0021";
const NONE: u8 = 0;
const HEAVY: u8 = 2;
const DOUBLE: u8 = 3;
/// From the middle of a double line to the middle of each stroke.
const SPREAD: f32 = 2.0;
/// For U+2596 to U+259F, a bit for each quarter in reading order.
const QUADRANTS: [u8; 10] = [4, 8, 1, 13, 9, 7, 11, 2, 6, 14];

impl Shape {
    /// For box drawing, blocks, braille, Powerline's separators and two marks that CLIs use and few fonts have.
    pub fn of(text: &str) -> Option<Self> {
        let character = text.parse().ok()?;
        matches!(character, '─'..='▟' | '⠁'..='⣿' | '\u{e0b0}'..='\u{e0b4}' | '\u{e0b6}' | '⎿' | '⏺')
            .then_some(Self::Character(character))
    }

    pub fn opacity(self) -> f32 {
        match self {
            Self::Character('░') => 0.25,
            Self::Character('▒') => 0.5,
            Self::Character('▓') => 0.75,
            _ => 1.0,
        }
    }

    /// As SVG path data, to be filled.
    pub fn path(self) -> String {
        match self {
            Self::Character(character) => character_path(character),
            Self::Underline(Underline::Single) => rect(0.0, 17.0, 10.0, 1.0),
            Self::Underline(Underline::Double) => rect(0.0, 16.0, 10.0, 1.0) + &rect(0.0, 18.0, 10.0, 1.0),
            Self::Underline(Underline::Curly) => {
                "M0 17Q2.5 14.5 5 17Q7.5 19.5 10 17V18.3Q7.5 20.8 5 18.3Q2.5 15.8 0 18.3Z".into()
            }
            Self::Underline(Underline::Dotted) => {
                (0..5u8).map(|dot| rect(f32::from(2 * dot), 17.0, 1.0, 1.0)).collect()
            }
            Self::Underline(Underline::Dashed) => rect(2.0, 17.0, 6.0, 1.0),
            Self::Strikethrough => rect(0.0, 10.0, 10.0, 1.0),
            Self::Overline => rect(0.0, 0.0, 10.0, 1.0),
            Self::BarCursor => rect(0.0, 0.0, 2.0, 20.0),
            Self::LowCursor => rect(0.0, 18.0, 10.0, 2.0),
        }
    }
}

fn rect(x: f32, y: f32, width: f32, height: f32) -> String {
    format!("M{x} {y}h{width}v{height}h-{width}Z")
}

fn character_path(character: char) -> String {
    const RISING: &str = "M9.4 0H10V1.2L0.6 20H0V18.8Z";
    const FALLING: &str = "M0 0H0.6L10 18.8V20H9.4L0 1.2Z";
    let after = |first: char| (u32::from(character) - u32::from(first)) as u8;
    match character {
        '╭' => "M4 20V14Q4 9 9 9H10V10H9Q5 10 5 14V20Z".into(),
        '╮' => "M5 20V14Q5 9 0 9V10Q4 10 4 14V20Z".into(),
        '╯' => "M5 0V5Q5 10 0 10V9Q4 9 4 5V0Z".into(),
        '╰' => "M4 0V5Q4 10 9 10H10V9H9Q5 9 5 5V0Z".into(),
        '╱' => RISING.into(),
        '╲' => FALLING.into(),
        '╳' => [RISING, FALLING].concat(),
        '┄'..='┇' => dashes(3, after('┄')),
        '┈'..='┋' => dashes(4, after('┈')),
        '╌'..='╏' => dashes(2, after('╌')),
        '─'..='╿' => lines(std::array::from_fn(|arm| ARMS.as_bytes()[5 * usize::from(after('─')) + arm] - b'0')),
        '▀' => rect(0.0, 0.0, 10.0, 10.0),
        '▁'..='█' => {
            let height = 2.5 * f32::from(after('▀'));
            rect(0.0, 20.0 - height, 10.0, height)
        }
        '▉'..='▏' => rect(0.0, 0.0, 10.0 - 1.25 * f32::from(after('█')), 20.0),
        '▐' => rect(5.0, 0.0, 5.0, 20.0),
        '░'..='▓' => rect(0.0, 0.0, 10.0, 20.0),
        '▔' => rect(0.0, 0.0, 10.0, 2.5),
        '▕' => rect(8.75, 0.0, 1.25, 20.0),
        '▖'..='▟' => bits(QUADRANTS[usize::from(after('▖'))])
            .map(|quarter| rect(f32::from(quarter % 2 * 5), f32::from(quarter / 2 * 10), 5.0, 10.0))
            .collect(),
        '⠁'..='⣿' => bits(after('\u{2800}')).map(braille_dot).collect(),
        '\u{e0b0}' => "M0 0L10 10L0 20Z".into(),
        '\u{e0b1}' => "M0 0L10 10L0 20V18.6L8.6 10L0 1.4Z".into(),
        '\u{e0b2}' => "M10 0L0 10L10 20Z".into(),
        '\u{e0b3}' => "M10 0L0 10L10 20V18.6L1.4 10L10 1.4Z".into(),
        '\u{e0b4}' => "M0 0C13 0 13 20 0 20Z".into(),
        '\u{e0b6}' => "M10 0C-3 0 -3 20 10 20Z".into(),
        '⎿' => "M4 0H5V14H10V15H4Z".into(),
        '⏺' => disc(5.0, 10.0, 4.0),
        _ => String::new(),
    }
}

fn bits(set: u8) -> impl Iterator<Item = u8> {
    (0..8).filter(move |bit| set >> bit & 1 == 1)
}

/// Six dots go down the two columns, and the last two are the bottom row.
fn braille_dot(dot: u8) -> String {
    let (column, row) = if dot < 6 { (dot / 3, dot % 3) } else { (dot - 6, 3) };
    disc(2.5 + f32::from(5 * column), 2.5 + f32::from(5 * row), 1.5)
}

fn disc(x: f32, y: f32, radius: f32) -> String {
    let (left, right, top, bottom) = (x - radius, x + radius, y - radius * 1.34, y + radius * 1.34);
    format!(
        "M{left} {y}C{left} {top:.2} {right} {top:.2} {right} {y}C{right} {bottom:.2} {left} {bottom:.2} {left} {y}Z"
    )
}

/// The four variants are light and heavy across, then light and heavy down.
fn dashes(count: u8, variant: u8) -> String {
    let axis = if variant < 2 { Axis::ACROSS } else { Axis::DOWN };
    let step = axis.length / f32::from(count);
    let dash = |index| axis.bar((f32::from(index) + 0.2) * step, (f32::from(index) + 0.8) * step, 0.0, 1 + variant % 2);
    (0..count).map(dash).collect()
}

#[derive(Clone, Copy)]
struct Axis {
    vertical: bool,
    length: f32,
}

impl Axis {
    const ACROSS: Self = Self { vertical: false, length: 10.0 };
    const DOWN: Self = Self { vertical: true, length: 20.0 };

    /// Half a pixel off the middle, so that a light line covers whole pixels.
    fn centre(self) -> f32 {
        self.length / 2.0 - 0.5
    }

    /// A stroke between two places on this axis, `aside` from its middle.
    fn bar(self, from: f32, to: f32, aside: f32, weight: u8) -> String {
        let (start, length, half) = (from.min(to), (to - from).abs(), half_width(weight));
        if self.vertical {
            rect(Self::ACROSS.centre() + aside - half, start, 2.0 * half, length)
        } else {
            rect(start, Self::DOWN.centre() + aside - half, length, 2.0 * half)
        }
    }
}

fn half_width(weight: u8) -> f32 {
    if weight == HEAVY { 1.5 } else { 0.5 }
}

/// Each arm runs from its edge to the stroke that it meets.
fn lines([left, right, up, down]: [u8; 4]) -> String {
    let mut path = String::new();
    for (axis, edge, weight, opposite, sides) in [
        (Axis::ACROSS, 0.0, left, right, [up, down]),
        (Axis::ACROSS, Axis::ACROSS.length, right, left, [up, down]),
        (Axis::DOWN, 0.0, up, down, [left, right]),
        (Axis::DOWN, Axis::DOWN.length, down, up, [left, right]),
    ] {
        let inward = (axis.centre() - edge).signum();
        let mut stroke = |aside, past_centre: f32| {
            let end = axis.centre() + inward * (past_centre + half_width(sides[0]).max(half_width(sides[1])));
            path += &axis.bar(edge, end, aside, weight);
        };
        let turns = if opposite == NONE && sides.contains(&DOUBLE) { SPREAD } else { 0.0 };
        match weight {
            NONE => {}
            DOUBLE => {
                for (aside, side) in [-SPREAD, SPREAD].into_iter().zip(sides) {
                    stroke(aside, if side == DOUBLE { -SPREAD } else { turns });
                }
            }
            _ => stroke(0.0, if sides == [DOUBLE; 2] { -turns } else { turns }),
        }
    }
    path
}
