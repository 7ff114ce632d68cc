//! UTF-8 decoding, one character at a time.

/// What the bytes at the start of a slice are.
pub(crate) enum Decoded {
    Char(char, usize),
    /// This many bytes stand for one U+FFFD.
    Invalid(usize),
    /// The slice ends inside a character.
    Incomplete,
}

/// Decodes the start of a slice that is not empty.
pub(crate) fn decode(bytes: &[u8]) -> Decoded {
    if let Some((c, len)) = decode_multibyte(bytes) {
        return Decoded::Char(c, len);
    }
    match str::from_utf8(&bytes[..bytes.len().min(4)]) {
        Err(error) if error.valid_up_to() == 0 => error.error_len().map_or(Decoded::Incomplete, Decoded::Invalid),
        _ => Decoded::Char(char::from(bytes[0]), 1),
    }
}

/// The character and its length, if the slice starts with a whole and valid one that is not ASCII.
#[inline(always)]
pub(crate) fn decode_multibyte(bytes: &[u8]) -> Option<(char, usize)> {
    let bits = |byte: u8, mask: u8, shift: u32| u32::from(byte & mask) << shift;
    let (code, least, len) = match *bytes {
        [a @ 0xe0..=0xef, b @ 0x80..=0xbf, c @ 0x80..=0xbf, ..] => {
            (bits(a, 0x0f, 12) | bits(b, 0x3f, 6) | bits(c, 0x3f, 0), 0x800, 3)
        }
        [a @ 0xc2..=0xdf, b @ 0x80..=0xbf, ..] => (bits(a, 0x1f, 6) | bits(b, 0x3f, 0), 0x80, 2),
        [a @ 0xf0..=0xf4, b @ 0x80..=0xbf, c @ 0x80..=0xbf, d @ 0x80..=0xbf, ..] => {
            (bits(a, 0x07, 18) | bits(b, 0x3f, 12) | bits(c, 0x3f, 6) | bits(d, 0x3f, 0), 0x1_0000, 4)
        }
        _ => return None,
    };
    char::from_u32(code).filter(|_| code >= least).map(|c| (c, len))
}
