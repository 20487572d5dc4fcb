//! XXH3, from the library that is quicker at each length. Both give the same values.
//!
//! `xxhash-rust` has short inputs inlined reliably. `twox-hash` picks vector instructions for long ones at
//! run time.

use twox_hash::{XxHash3_64, XxHash3_128};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128_with_seed};

/// XXH3 has loops of its own for longer inputs.
const SHORT: usize = 128;

#[inline(always)]
pub fn hash_64(seed: u64, bytes: &[u8]) -> u64 {
    match (seed, bytes.len()) {
        (0, ..=SHORT) => xxh3_64(bytes),
        (_, ..=SHORT) => xxh3_64_with_seed(bytes, seed),
        _ => long_64(seed, bytes),
    }
}

#[inline(never)]
fn long_64(seed: u64, bytes: &[u8]) -> u64 {
    match seed {
        0 => XxHash3_64::oneshot(bytes),
        _ => XxHash3_64::oneshot_with_seed(seed, bytes),
    }
}

#[inline(never)]
pub fn hash_128(seed: u64, bytes: &[u8]) -> u128 {
    match bytes.len() {
        ..=SHORT => xxh3_128_with_seed(bytes, seed),
        _ => long_128(seed, bytes),
    }
}

#[inline(never)]
fn long_128(seed: u64, bytes: &[u8]) -> u128 {
    XxHash3_128::oneshot_with_seed(seed, bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_libraries_agree_at_every_length() {
        let bytes: [u8; 2 * SHORT] = core::array::from_fn(|index| crate::mix(index as u64) as u8);
        for (seed, len) in [0, 7, u64::MAX]
            .into_iter()
            .flat_map(|seed| (0..=bytes.len()).map(move |len| (seed, len)))
        {
            assert_eq!(hash_64(seed, &bytes[..len]), long_64(seed, &bytes[..len]));
            assert_eq!(hash_128(seed, &bytes[..len]), long_128(seed, &bytes[..len]));
        }
    }
}
