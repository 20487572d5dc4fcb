//! Working on eight bytes of folded text as one integer: SIMD within a register (SWAR).
//!
//! The integers are little-endian, so the first byte of the text is the lowest.

/// Returns the eight bytes that start at offset `at`.
#[inline(always)]
pub(super) fn load(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(*bytes[at..].first_chunk().expect("folded text is padded"))
}

/// Returns the first `len` of eight bytes, with the others cleared. `len` must be under 8.
#[inline(always)]
pub(super) fn first_bytes(eight: u64, len: usize) -> u64 {
    eight & !(u64::MAX << (8 * len))
}

/// Returns the bytes before the first space, with the others cleared, or `None` without a space.
#[inline(always)]
pub(super) fn before_first_space(eight: u64) -> Option<u64> {
    let spaces = mark_spaces(eight);
    if spaces == 0 {
        return None;
    }
    // Subtracting 1 flips the lowest set bit and all below it. That bit is the top one of the
    // space, so this covers the word and its space.
    let through_space = spaces ^ (spaces - 1);
    Some(eight & (through_space >> 8))
}

/// Returns a mask whose lowest set bit is the top bit of the first space, or zero without a space.
///
/// The space is the only byte of folded text below 0x21. So it alone has its top bit clear, and
/// gains it when 0x21 is subtracted. The borrow may mark later bytes too, but never earlier ones.
#[inline(always)]
fn mark_spaces(eight: u64) -> u64 {
    eight.wrapping_sub(splat(b' ' + 1)) & !eight & splat(0x80)
}

/// Returns eight copies of `byte`.
#[inline(always)]
const fn splat(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}
