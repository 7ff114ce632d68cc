//! Bytes to a screen, and keys to bytes. No I/O and no clock.

#![forbid(unsafe_code)]
