//! The hashes of tokens and of their runs, as `docs/formats.md` specifies them.

use hashkit::{KeyHasher, mix};

/// Returns the hash of a token of any length.
///
/// Up to seven bytes are hashed as an integer, which needs no branch on the length.
#[inline(always)]
pub(super) fn hash_token(token: &[u8]) -> u64 {
    match token {
        // As integers, "a\0" and "a" would be equal.
        [.., 0] => hash_bytes(token),
        _ if token.len() < 8 => {
            let little_endian = token.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
            hash_short(little_endian)
        }
        _ => hash_bytes(token),
    }
}

/// Returns the hash of a token of up to seven bytes, given as the integer that they spell.
#[inline(always)]
pub(super) fn hash_short(little_endian: u64) -> u64 {
    KeyHasher::DEFAULT.hash_to_width(&little_endian, false).low()
}

/// Returns the hash of a token that cannot be hashed as an integer.
#[inline(always)]
pub(super) fn hash_bytes(bytes: &[u8]) -> u64 {
    KeyHasher::DEFAULT.hash_to_width(bytes, false).low()
}

/// Returns the hash of two hashes in a row. The rotation makes "a b" differ from "b a".
#[inline(always)]
pub(super) fn hash_pair(first: u64, second: u64) -> u64 {
    mix(first.rotate_left(1) ^ second)
}
