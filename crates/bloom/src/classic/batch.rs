//! Testing and setting the bits of many keys at once, with their bytes fetched ahead.

use alloc::vec::Vec;
use core::ops::Range;

use fixedbitset::FixedBitSet;
use seen_core::memory::prefetch;

use super::bits::{Bits, SCREENED};
use crate::batch::reset;

/// The positions of this many keys are fetched together.
const KEYS: usize = 64;
/// A filter of up to this many bits stays in the nearer caches, where fetching ahead only costs time.
const CACHED_BITS: u64 = 8 << 20;

impl Bits {
    /// Makes bit `i` of `found` say whether all the positions of `keys[i]` are set.
    ///
    /// The keys are screened by their first positions, so that the rest are fetched for few absent ones.
    pub fn contains_each<'k, K, P: Iterator<Item = u64>>(
        &self,
        keys: &'k [K],
        positions: impl Fn(&'k K) -> P,
        found: &mut FixedBitSet,
    ) {
        reset(found, keys);
        if self.len() <= CACHED_BITS {
            return (0..)
                .zip(keys)
                .for_each(|(index, key)| found.set(index, self.contains(positions(key))));
        }
        let (mut first, mut rest, mut unread) =
            (Fetched::default(), Fetched::default(), Vec::new());
        for (start, keys) in (0..).step_by(KEYS).zip(keys.chunks(KEYS)) {
            unread.extend(keys.iter().map(&positions));
            for (index, positions) in (start..).zip(&mut unread) {
                first.push(self, index, positions.take(SCREENED));
            }
            for ((index, screened), positions) in first.iter().zip(unread.drain(..)) {
                if self.contains(screened) {
                    rest.push(self, index, positions);
                }
            }
            rest.iter().for_each(|(index, positions)| found.set(index, self.contains(positions)));
            first.clear();
            rest.clear();
        }
    }

    /// Sets the positions of each key in order, and returns for how many any was clear.
    pub fn count_new<'k, K, P: Iterator<Item = u64>>(
        &mut self,
        keys: &'k [K],
        positions: impl Fn(&'k K) -> P,
    ) -> usize {
        let mut count = 0;
        self.insert_each(keys, positions, |_, is_new| count += usize::from(is_new));
        count
    }

    /// Sets the positions of each key in order. `report` gets its index, and whether any was clear.
    pub fn insert_each<'k, K, P: Iterator<Item = u64>>(
        &mut self,
        keys: &'k [K],
        positions: impl Fn(&'k K) -> P,
        mut report: impl FnMut(usize, bool),
    ) {
        if self.len() <= CACHED_BITS {
            return (0..)
                .zip(keys)
                .for_each(|(index, key)| report(index, self.insert(positions(key))));
        }
        let mut fetched = Fetched::default();
        for (start, keys) in (0..).step_by(KEYS).zip(keys.chunks(KEYS)) {
            (start..).zip(keys).for_each(|(index, key)| fetched.push(self, index, positions(key)));
            fetched.iter().for_each(|(index, positions)| report(index, self.insert(positions)));
            fetched.clear();
        }
    }
}

/// Some keys' positions, whose bits are on their way.
#[derive(Default)]
struct Fetched {
    positions: Vec<u64>,
    /// Each key's index in its batch, and where its positions stand.
    keys: Vec<(usize, Range<usize>)>,
}

impl Fetched {
    #[inline(always)]
    fn push(&mut self, bits: &Bits, index: usize, positions: impl Iterator<Item = u64>) {
        let (bytes, start) = (bits.0.as_slice().as_ptr(), self.positions.len());
        for position in positions {
            prefetch(bytes.wrapping_byte_add(position as usize / 8));
            self.positions.push(position);
        }
        self.keys.push((index, start..self.positions.len()));
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = (usize, impl Iterator<Item = u64>)> {
        self.keys
            .iter()
            .map(|(index, range)| (*index, self.positions[range.clone()].iter().copied()))
    }

    fn clear(&mut self) {
        self.positions.clear();
        self.keys.clear();
    }
}
