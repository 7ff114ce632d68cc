//! The forms that a secret takes in URLs and in base64, as in a header for basic authentication.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// The base64 of a shorter secret would be found by chance.
const SHORTEST: usize = 6;
/// What RFC 3986 escapes, and the fewer signs that `encodeURIComponent` does.
const STRICT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const COMPONENT: &AsciiSet = &STRICT.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');

/// Those that differ from the secret itself.
pub fn encodings(secret: &str) -> Vec<String> {
    if secret.len() < SHORTEST {
        return Vec::new();
    }
    let mut forms = Vec::from([STRICT, COMPONENT].map(|escaped| utf8_percent_encode(secret, escaped).to_string()));
    // Base64 takes three bytes at a time, so the secret reads differently after zero, one or two other bytes.
    for bytes_before in 0..3 {
        let bytes = [&[0; 2][..bytes_before], secret.as_bytes()].concat();
        // The digits at either end also depend on the neighbours.
        let own_digits = (bytes_before * 8).div_ceil(6)..bytes.len() * 8 / 6;
        for alphabet in [STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
            forms.push(alphabet.encode(&bytes)[own_digits.clone()].into());
        }
    }
    forms.dedup();
    forms.retain(|form| form != secret);
    forms
}
