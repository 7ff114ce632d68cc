//! Finding and decoding text in bytes.

/// What the bytes at the start of a slice are.
pub(crate) enum Decoded {
    Char(char, usize),
    /// This many bytes stand for one U+FFFD.
    Invalid(usize),
    /// The slice ends inside a character.
    Incomplete,
}

/// Decodes the start of a slice.
pub(crate) fn decode(bytes: &[u8]) -> Decoded {
    let bytes = &bytes[..bytes.len().min(4)];
    match bytes.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next()) {
        Some(c) => Decoded::Char(c, c.len_utf8()),
        None => str::from_utf8(bytes)
            .err()
            .and_then(|error| error.error_len())
            .map_or(Decoded::Incomplete, Decoded::Invalid),
    }
}

/// The number and the length of the character at the start of four bytes in little-endian order, unless it is ASCII
/// or malformed. The number may be a surrogate or too large.
#[inline(always)]
pub(crate) fn decode_multibyte(word: u32) -> Option<(u32, usize)> {
    if word & 0x00c0_c0f0 == 0x0080_80e0 {
        let code = (word & 0x0f) << 12 | (word & 0x3f00) >> 2 | word >> 16 & 0x3f;
        (code >= 0x800).then_some((code, 3))
    } else if word & 0xc0e0 == 0x80c0 {
        let code = (word & 0x1f) << 6 | word >> 8 & 0x3f;
        (code >= 0x80).then_some((code, 2))
    } else if word & 0xc0c0_c0f8 == 0x8080_80f0 {
        let code = (word & 0x07) << 18 | (word & 0x3f00) << 4 | word >> 10 & 0xfc0 | word >> 24 & 0x3f;
        (code >= 0x1_0000).then_some((code, 4))
    } else {
        None
    }
}

#[inline(always)]
pub(crate) fn is_ascii(word: u64) -> bool {
    word & (ONES * 0x80) == 0
}

const ONES: u64 = u64::from_ne_bytes([1; 8]);

/// The number of printable ASCII characters at the start, up to `most`, found eight at a time.
#[inline(always)]
pub(crate) fn printable_prefix(bytes: &[u8], most: usize) -> usize {
    let mut len = 0;
    while let Some(chunk) = bytes[len..].first_chunk() {
        let word = u64::from_le_bytes(*chunk);
        // A byte's top bit ends up set if it is below a space or above a tilde. Carries only reach later bytes.
        let stops = (word.wrapping_sub(ONES * 0x20) | word.wrapping_add(ONES)) & (ONES * 0x80);
        if stops != 0 {
            return most.min(len + stops.trailing_zeros() as usize / 8);
        }
        len += 8;
        if len >= most {
            return most;
        }
    }
    most.min(len + bytes[len..].iter().take_while(|byte| matches!(byte, b' '..=b'~')).count())
}

/// How many bytes at the end are the start of a character whose end has not come.
pub fn incomplete_tail(bytes: &[u8]) -> usize {
    let is_incomplete = |&length: &usize| matches!(decode(&bytes[bytes.len() - length..]), Decoded::Incomplete);
    (1..=bytes.len().min(3)).find(is_incomplete).unwrap_or(0)
}
