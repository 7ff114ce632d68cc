//! A parsed control sequence.

/// The same as vte's limit, so that both ways of parsing agree.
const MAX_PARAMS: usize = 32;

/// `CSI`, a private marker, parameters, an intermediate byte and a final byte. A missing parameter is zero.
#[derive(Clone, Default)]
pub(crate) struct Csi {
    values: [u16; MAX_PARAMS],
    len: usize,
    /// Bit `i` is set if a colon follows value `i`.
    colons: u64,
    /// Zero if there is none.
    pub marker: u8,
    /// Zero if there is none.
    pub intermediate: u8,
    pub action: u8,
}

impl Csi {
    /// Reads the bytes after `ESC [`, and returns their number, if they are a whole sequence of the usual form.
    /// Anything else is left to vte.
    #[inline(always)]
    pub fn read(&mut self, bytes: &[u8]) -> Option<usize> {
        self.marker = bytes.first().copied().filter(|byte| matches!(byte, b'<'..=b'?')).unwrap_or(0);
        let mut rest = if self.marker == 0 { bytes } else { &bytes[1..] };
        let (mut len, mut colons) = (0, 0);
        let mut byte = loop {
            let (value, byte, after) = number(rest)?;
            *self.values.get_mut(len)? = value;
            rest = after;
            match byte {
                b';' => {}
                b':' => colons |= 1 << len,
                _ => break byte,
            }
            len += 1;
        };
        self.intermediate = 0;
        if !matches!(byte, b'@'..=b'~') {
            let [action @ b'@'..=b'~', after @ ..] = rest else { return None };
            self.intermediate = Some(byte).filter(|byte| matches!(byte, b' '..=b'/'))?;
            (byte, rest) = (*action, after);
        }
        (self.len, self.colons, self.action) = (len + 1, colons, byte);
        Some(bytes.len() - rest.len())
    }

    /// The sequence that vte found, unless it has more intermediate bytes than any that we know.
    pub fn from_vte(params: &vte::Params, collected: &[u8], action: char) -> Option<Self> {
        let (marker, intermediate) = match *collected {
            [] => (0, 0),
            [marker @ b'<'..=b'?'] => (marker, 0),
            [intermediate] => (0, intermediate),
            [marker @ b'<'..=b'?', intermediate] => (marker, intermediate),
            _ => return None,
        };
        let mut csi = Self { marker, intermediate, action: action as u8, ..Self::default() };
        for group in params {
            csi.values.get_mut(csi.len..csi.len + group.len())?.copy_from_slice(group);
            csi.colons |= ((1 << (group.len() - 1)) - 1) << csi.len;
            csi.len += group.len();
        }
        Some(csi)
    }

    #[inline]
    pub fn params(&self) -> &[u16] {
        &self.values[..self.len]
    }

    /// The values that colons attach to parameter `i`.
    #[inline]
    pub fn subparams(&self, i: usize) -> &[u16] {
        &self.values[i + 1..][..(self.colons >> i).trailing_ones() as usize]
    }

    pub fn has_subparams(&self) -> bool {
        self.colons != 0
    }

    #[inline]
    pub fn get(&self, i: usize) -> u16 {
        self.params().get(i).copied().unwrap_or(0)
    }

    /// Parameter `i`, or `default` if it is missing or zero.
    #[inline]
    pub fn or(&self, i: usize, default: usize) -> usize {
        match self.get(i) {
            0 => default,
            value => usize::from(value),
        }
    }

    /// Parameter `i` as a count, which is at least one.
    #[inline]
    pub fn count(&self, i: usize) -> usize {
        self.or(i, 1)
    }

    /// Parameter `i` as a position, counted from zero.
    #[inline]
    pub fn position(&self, i: usize) -> usize {
        self.count(i) - 1
    }
}

/// Reads up to four digits. Returns their value, the byte after them, and what follows that.
#[inline(always)]
fn number(mut bytes: &[u8]) -> Option<(u16, u8, &[u8])> {
    let mut value = 0;
    for _ in 0..=4 {
        let (&byte, rest) = bytes.split_first()?;
        if !byte.is_ascii_digit() {
            return Some((value as u16, byte, rest));
        }
        (value, bytes) = (value * 10 + u32::from(byte - b'0'), rest);
    }
    None
}
