//! Turning a run of Unicode text into cells in bulk.

use crate::cell::Cell;
use crate::row::Row;
use crate::unicode::{Class, Cluster};
use crate::utf8;

/// The most cells that one run makes.
const LEN: usize = 255;

/// Room in which cells are prepared. One more than a run's length, for a tail that is written but not used.
pub(crate) struct Run([Cell; LEN + 1]);

/// The cells for the first `taken` bytes.
pub(crate) struct Filled<'a> {
    pub taken: usize,
    pub cells: &'a [Cell],
    pub cluster: Cluster,
    pub last_char: char,
}

impl Default for Run {
    fn default() -> Self {
        Self([Cell::BLANK; LEN + 1])
    }
}

impl Run {
    /// Makes at most `room` cells, which follow `cluster` and keep their own clusters in `row`. It stops at a control,
    /// a stretch of ASCII, the last few bytes, and anything rare.
    #[inline(always)]
    pub fn fill(
        &mut self,
        bytes: &[u8],
        room: usize,
        template: Cell,
        mut cluster: Cluster,
        row: &mut Row,
    ) -> Option<Filled<'_>> {
        let room = room.min(LEN);
        let (mut at, mut len, mut last_char) = (0, 0, ' ');
        loop {
            if !cluster.may_take_a_base() {
                let before = len;
                (at, len) = self.bases(bytes, at, len, room, template);
                if len > before {
                    last_char = self.0[len - 1 - usize::from(self.0[len - 1].is_tail())].char();
                    cluster = Cluster::new(Class::of(last_char));
                }
            }
            let Some(&window) = bytes[at..].first_chunk() else { break };
            let Some((code, size)) = utf8::decode_multibyte(u32::from_le_bytes(window)) else { break };
            let Some(c) = char::from_u32(code).filter(|c| !c.is_control()) else { break };
            let class = Class::of(c);
            let (start, cell, next) = match cluster.join(class) {
                None => (len, template.with_char(c), Cluster::new(class)),
                Some(_) if len == 0 => break,
                Some(joined) => {
                    let start = len - usize::from(cluster.width());
                    let fits = start + usize::from(joined.width()) <= room;
                    let Some(cell) = fits.then(|| row.extended(self.0[start], c)).flatten() else { break };
                    (start, cell, joined)
                }
            };
            let end = start + usize::from(next.width());
            if end > room {
                break;
            }
            (self.0[start], self.0[start + 1]) = (cell.with_width(next.width()), template);
            if start == len {
                last_char = c;
            }
            (cluster, len, at) = (next, end, at + size);
        }
        (len > 0).then(|| Filled { taken: at, cells: &self.0[..len], cluster, last_char })
    }

    /// Takes characters that cannot join one another, which most are. Returns the new `at` and `len`.
    #[inline(never)]
    fn bases(&mut self, bytes: &[u8], at: usize, mut len: usize, room: usize, template: Cell) -> (usize, usize) {
        let (narrow, wide) = (template.with_code(0).with_width(1), template.with_code(0).with_width(2));
        let last_start = room.min(LEN).saturating_sub(1);
        let mut rest = &bytes[at..];
        while len < last_start
            && let Some(&window) = rest.first_chunk()
        {
            let word = u64::from_le_bytes(window);
            if let byte @ b' '..=b'~' = word as u8 {
                if utf8::is_ascii(word) {
                    break;
                }
                self.0[len] = narrow.with_code(byte.into());
                (rest, len) = (&rest[1..], len + 1);
                continue;
            }
            let Some((code, size)) = utf8::decode_multibyte(word as u32) else { break };
            let class = Class::of_code(code);
            if !class.is_base() {
                break;
            }
            if class.is_wide() {
                (self.0[len], self.0[len + 1]) = (wide.with_code(code), template);
                len += 2;
            } else {
                self.0[len] = narrow.with_code(code);
                len += 1;
            }
            rest = &rest[size..];
        }
        (bytes.len() - rest.len(), len)
    }
}
