//! The formulas of the textbooks, for comparison and teaching.
//!
//! They assume a huge filter and a fractional number of hashes, so a filter sized by them misses
//! its rate a little: 1.004% for 1%. [`Plan`](crate::Plan) and [`ClassicPlan`](crate::ClassicPlan)
//! do not.

use core::f64::consts::LN_2;

use super::Promise;
use crate::Error;

/// Returns the number of bits m that hold n = `capacity` keys at the rate p.
///
/// ```text
/// m = ⌈−n ln p / (ln 2)²⌉
/// ```
///
/// # Errors
/// Fails if the capacity is 0, the rate is not between 0 and 1, or the result overflows.
pub fn bits(capacity: u64, rate: f64) -> Result<u64, Error> {
    let promise = Promise::new(capacity, rate)?;
    let bits = libm::ceil(promise.textbook_bits());
    if bits < u64::MAX as f64 { Ok(bits as u64) } else { Err(promise.unattainable()) }
}

/// Returns the number of hashes k that reaches the rate p in the least space.
///
/// ```text
/// k = ⌈log₂(1/p)⌉
/// ```
///
/// # Errors
/// Fails if the rate is not between 0 and 1.
pub fn hashes(rate: f64) -> Result<u32, Error> {
    Promise::new(1, rate).map(|_| libm::ceil(-libm::log2(rate)) as u32)
}

/// Returns the number of keys n that m = `bits` bits hold at the rate p.
///
/// ```text
/// n = ⌊m (ln 2)² / −ln p⌋
/// ```
///
/// # Errors
/// Fails if the rate is not between 0 and 1.
pub fn capacity(bits: u64, rate: f64) -> Result<u64, Error> {
    Promise::new(1, rate).map(|_| (bits as f64 * LN_2 * LN_2 / -libm::log(rate)) as u64)
}

/// Returns the false-positive rate p of m bits that hold n keys with k hashes each.
///
/// An absent key passes if all its k bits happen to be set. A filter without bits or without hashes
/// passes everything.
///
/// ```text
/// p = (1 − e^(−kn/m))^k
/// ```
pub fn rate(bits: u64, hashes: u32, keys: u64) -> f64 {
    let hashes = f64::from(hashes);
    match bits {
        0 => 1.0,
        _ => libm::pow(-libm::expm1(-hashes * keys as f64 / bits as f64), hashes),
    }
}
