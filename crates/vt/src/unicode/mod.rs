//! Grapheme clusters and their widths, worked out one character at a time. The widths are those of npm's
//! `string-width` 8, by which Node programs lay out their screens.

mod kind;

use kind::kinds::*;
use kind::{INVISIBLE, KIND, TABLE_LEN, WIDE};

static TABLE: &[u8; TABLE_LEN] = include_bytes!(concat!(env!("OUT_DIR"), "/table.bin"));
/// The first character and the entry of each range above the table.
static RANGES: &[(u32, u8)] = include!(concat!(env!("OUT_DIR"), "/ranges.rs"));

/// For each kind of character, the kinds that may continue a cluster which ends with it.
const FOLLOWERS: [u32; 32] = {
    const fn set(kinds: &[u8]) -> u32 {
        match kinds {
            [] => 0,
            [first, rest @ ..] => 1 << *first | set(rest),
        }
    }
    let marks = set(&[EXTEND, LINKER, SPACING_MARK, JOINER, KEYCAP_MARK, EMOJI_SELECTOR, SKIN_TONE]);
    let mut table = [marks; 32];
    table[CONTROL as usize] = 0;
    table[EXTEND as usize] |= set(&[CONSONANT]);
    table[LINKER as usize] |= set(&[CONSONANT]);
    table[JOINER as usize] |= set(&[CONSONANT, PICTOGRAPH, EMOJI, PERSON]);
    table[REGIONAL as usize] |= set(&[REGIONAL]);
    table[HANGUL_L as usize] |= set(&[HANGUL_V]);
    table[HANGUL_V as usize] |= set(&[HANGUL_V, HANGUL_T]);
    table[HANGUL_LV as usize] |= set(&[HANGUL_V, HANGUL_T]);
    table[HANGUL_T as usize] |= set(&[HANGUL_T]);
    table[HANGUL_LVT as usize] |= set(&[HANGUL_T]);
    table
};

/// A character's kind and width.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Class(u8);

impl Class {
    #[inline]
    pub fn of(c: char) -> Self {
        Self::of_code(c.into())
    }

    /// A number that is no character counts as a control.
    #[inline(always)]
    pub fn of_code(code: u32) -> Self {
        TABLE.get(code as usize).map_or_else(|| Self::above_table(code), |&entry| Self(entry))
    }

    #[cold]
    fn above_table(code: u32) -> Self {
        Self(RANGES[RANGES.partition_point(|&(first, _)| first <= code) - 1].1)
    }

    /// Whether the character has a cell of its own after any other base.
    #[inline(always)]
    pub fn is_base(self) -> bool {
        self.0 & (KIND | INVISIBLE) & !HANGUL_LVT == 0
    }

    /// The width of the character on its own.
    #[inline]
    pub fn width(self) -> u8 {
        u8::from(self.0 & INVISIBLE == 0) + u8::from(self.is_wide())
    }

    #[inline(always)]
    pub fn is_wide(self) -> bool {
        self.0 & WIDE != 0
    }

    #[inline]
    fn kind(self) -> u8 {
        self.0 & KIND
    }

    #[inline]
    fn may_precede(self, next: Class) -> bool {
        FOLLOWERS[usize::from(self.kind())] >> next.kind() & 1 != 0
    }
}

/// What the text of one cell means for the character that follows it.
///
/// A cell is at most two columns wide, so the rest of a wider cluster starts a cell of its own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cluster {
    first: Class,
    last: Class,
    width: u8,
    flags: u8,
}

impl Cluster {
    /// Nothing that has a width continues this one.
    pub const CLOSED: Self = Self { first: Class(CONTROL), last: Class(CONTROL), width: 0, flags: 0 };

    const SEVERAL: u8 = 1;
    const LINKED: u8 = 2;

    #[inline]
    pub fn new(class: Class) -> Self {
        Self { first: class, last: class, width: class.width(), flags: 0 }
    }

    /// The state after a cell's text.
    pub fn of(text: &str) -> Self {
        let mut classes = text.chars().map(Class::of);
        let first = classes.next().map_or(Self::CLOSED, Self::new);
        classes.fold(first, |cluster, class| cluster.join(class).unwrap_or(cluster))
    }

    #[inline]
    pub fn width(self) -> u8 {
        self.width
    }

    #[inline]
    pub fn may_take_a_base(self) -> bool {
        FOLLOWERS[usize::from(self.last.kind())] & ((1 << HANGUL_L) - 1) != 0
    }

    /// The cluster with the next character in it, or `None` if that character starts a new cell.
    #[inline(always)]
    pub fn join(self, next: Class) -> Option<Self> {
        if self.last.may_precede(next) {
            self.continue_with(next).or_else(|| self.absorb(next))
        } else {
            self.absorb(next)
        }
    }

    /// A character of no width has no cell of its own, so it stays with the one before it and ends that cluster.
    #[inline]
    fn absorb(self, next: Class) -> Option<Self> {
        (next.width() == 0).then_some(Self { first: Class(CONTROL), last: Class(CONTROL), ..self })
    }

    #[inline(always)]
    fn continue_with(self, next: Class) -> Option<Self> {
        let first = self.first.kind();
        let alone = self.flags & Self::SEVERAL == 0;
        let emoji = matches!(first, EMOJI | PERSON);
        let (width, flags) = match next.kind() {
            EMOJI_SELECTOR if alone && emoji => (2, 0),
            KEYCAP_MARK if first == KEYCAP => (2, 0),
            SKIN_TONE if self.last.kind() == PERSON => (2, 0),
            PICTOGRAPH | EMOJI | PERSON if emoji || first == PICTOGRAPH => (2, 0),
            REGIONAL if alone => (2, 0),
            PICTOGRAPH | EMOJI | PERSON | REGIONAL => return None,
            // Jamo that do not make one syllable stand side by side.
            HANGUL_V | HANGUL_T if matches!(first, HANGUL_V | HANGUL_T) => return None,
            HANGUL_V | HANGUL_T if first == HANGUL_L && self.last.kind() == next.kind() => return None,
            CONSONANT if self.flags & Self::LINKED == 0 => return None,
            LINKER if first == CONSONANT => (self.width + next.width(), Self::LINKED),
            LINKER | SPACING_MARK => (self.width + next.width(), 0),
            _ => (self.width, 0),
        };
        let kept = if matches!(next.kind(), CONSONANT | SPACING_MARK) { !Self::LINKED } else { !0 };
        (width <= 2).then_some(Self {
            first: self.first,
            last: next,
            width,
            flags: self.flags & kept | flags | Self::SEVERAL,
        })
    }
}

fn clusters(mut text: &str) -> impl Iterator<Item = (&str, u8)> {
    std::iter::from_fn(move || {
        let mut chars = text.char_indices();
        let (_, first) = chars.next()?;
        let mut cluster = Cluster::new(Class::of(first));
        let mut end = text.len();
        for (at, c) in chars {
            match cluster.join(Class::of(c)) {
                Some(joined) if !c.is_control() && !first.is_control() => cluster = joined,
                _ => {
                    end = at;
                    break;
                }
            }
        }
        let (head, rest) = text.split_at(end);
        text = rest;
        Some((head, cluster.width))
    })
}

/// Splits text as the emulator splits it into cells. Each control character is a piece of its own.
pub fn graphemes(text: &str) -> impl Iterator<Item = &str> {
    clusters(text).map(|(cluster, _)| cluster)
}

/// The number of columns that text takes. Control characters take none.
pub fn text_width(text: &str) -> usize {
    clusters(text).map(|(_, width)| usize::from(width)).sum()
}
