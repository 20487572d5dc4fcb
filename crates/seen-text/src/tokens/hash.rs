//! Hashing a token's spelling. A store of `neardup` keeps sketches made of these hashes, so a change
//! needs a new version of those.

use hashkit::KeyHasher;

/// A spelling of up to this many bytes is hashed as one integer.
pub(super) const SHORT: usize = 16;

#[inline]
pub(super) fn of_spelling(spelling: &[u8]) -> u64 {
    match spelling.len() {
        ..=SHORT => of_short(pack(spelling.iter().copied())),
        _ => KeyHasher::DEFAULT.hash_to_width(spelling, false).low(),
    }
}

/// Packs the bytes of a short spelling into an integer, the first as the least significant.
#[inline(always)]
pub(super) fn pack(bytes: impl DoubleEndedIterator<Item = u8>) -> u128 {
    bytes.rfold(0, |packed, byte| packed << 8 | u128::from(byte))
}

/// Hashes a packed spelling by one folded multiplication.
#[inline(always)]
pub(super) fn of_short(packed: u128) -> u64 {
    // Each constant has a byte that UTF-8 never uses, so neither factor can be zero.
    let low = packed as u64 ^ 0xfb58_476d_1ce4_e5b9;
    let high = (packed >> 64) as u64 ^ 0x94d0_f9bb_1331_11eb;
    let product = u128::from(low) * u128::from(high);
    product as u64 ^ (product >> 64) as u64
}

/// Hashes the first `len` of these bytes, which must be ASCII letters or digits, as their spelling would be.
#[inline(always)]
pub(super) fn of_ascii_word(bytes: &[u8; SHORT], len: usize) -> u64 {
    // Digits have this bit already.
    const LOWER_CASE_BITS: u128 = u128::from_le_bytes([0x20; SHORT]);
    // A table is quicker than shifting 128 bits by a variable amount.
    const FIRST_BYTES: [u128; SHORT + 1] = {
        let (mut masks, mut len) = ([0; SHORT + 1], 1);
        while len <= SHORT {
            masks[len] = masks[len - 1] << 8 | 0xff;
            len += 1;
        }
        masks
    };
    of_short((u128::from_le_bytes(*bytes) | LOWER_CASE_BITS) & FIRST_BYTES[len])
}
