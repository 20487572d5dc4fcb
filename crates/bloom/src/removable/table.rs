//! The buckets of a cuckoo filter: four tags each, packed bit to bit.
//!
//! A bucket is read as one, two or four *words* of 64 bits, each with as many whole tags as fit. All
//! the tags of a word are compared at once, by the usual test for a zero among packed numbers:
//!
//! ```text
//! (x − the lowest bit of each tag) & !x & the highest bit of each tag
//! ```
//!
//! That is zero if no tag of x is, and otherwise its lowest set bit lies in the first tag that is.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use seen_core::envelope::{FormatError, Reader};
use seen_core::memory::{prefetch, try_grow, try_zeroed};

use super::plan::{RemovablePlan, SLOTS};
use crate::Error;

/// The tag of a slot that holds no key.
pub(super) const EMPTY: u64 = 0;
/// These bytes after the last bucket let a word be read from anywhere in it.
const PADDING: usize = size_of::<u64>();

/// The place of a tag, as the index of its lowest bit in the table.
#[derive(Clone, Copy)]
pub(super) struct Slot(u64);

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Table {
    bytes: Vec<u8>,
    tag_bits: u64,
    bucket_bits: u64,
    /// The number of words in a bucket.
    words: u64,
    /// The number of bits in a word that belong to its tags.
    word_bits: u64,
    lowest_bits: u64,
    highest_bits: u64,
}

impl Table {
    pub fn empty(plan: &RemovablePlan) -> Result<Self, Error> {
        let size = plan.size_in_bytes();
        let bytes = usize::try_from(size + PADDING as u64).ok().and_then(try_zeroed);
        Ok(Self::new(bytes.ok_or(Error::OutOfMemory(size))?, plan))
    }

    pub fn read(plan: &RemovablePlan, reader: &mut Reader<'_>) -> Result<Self, FormatError> {
        let mut bytes = Vec::new();
        reader.read_growing(plan.size_in_bytes(), &mut bytes, |bytes, len| {
            try_grow(bytes, len + PADDING).map(|()| &mut bytes[..])
        })?;
        Ok(Self::new(bytes, plan))
    }

    fn new(bytes: Vec<u8>, plan: &RemovablePlan) -> Self {
        // A word starts at any bit of a byte that a multiple of its length can, and must end in time.
        let (tag_bits, words) = (
            u64::from(plan.tag_bits),
            match plan.tag_bits {
                ..=16 => 1,
                17..=30 => 2,
                _ => 4,
            },
        );
        let tags_in_word = u64::from(SLOTS) / words;
        let lowest_bits = (0..tags_in_word).map(|tag| 1 << (tag * tag_bits)).sum::<u64>();
        let highest_bits = lowest_bits << (tag_bits - 1);
        Self {
            bytes,
            tag_bits,
            bucket_bits: u64::from(SLOTS) * tag_bits,
            words,
            word_bits: tags_in_word * tag_bits,
            lowest_bits,
            highest_bits,
        }
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.bytes.len() - PADDING]
    }

    pub fn clear(&mut self) {
        self.bytes.fill(0);
    }

    /// Returns one of a bucket's four slots.
    #[inline(always)]
    pub fn slot(&self, bucket: u64, index: u64) -> Slot {
        Slot(bucket * self.bucket_bits + index * self.tag_bits)
    }

    /// Starts to fetch all that is read of a bucket, which may reach into a second cache line.
    #[inline(always)]
    pub fn prefetch(&self, bucket: u64) {
        let start = self.bytes.as_ptr().wrapping_add((self.slot(bucket, 0).0 / 8) as usize);
        prefetch(start);
        prefetch(start.wrapping_add(8 * self.words as usize - 1));
    }

    /// Returns the eight bytes that start with the one that has this bit.
    #[inline(always)]
    fn load(&self, bit: u64) -> u64 {
        let start = (bit / 8) as usize;
        u64::from_le_bytes(self.bytes[start..start + 8].try_into().expect("eight bytes"))
    }

    /// Returns a word that is not zero if `tag` is among the tags from this bit on. Its lowest set
    /// bit is then the last bit of the first such tag.
    #[inline(always)]
    fn matches(&self, start: u64, tag: u64) -> u64 {
        let differences = (self.load(start) >> (start % 8)) ^ (tag * self.lowest_bits);
        differences.wrapping_sub(self.lowest_bits) & !differences & self.highest_bits
    }

    /// Returns where one word of each bucket starts, and its [`matches`](Self::matches). No branch
    /// depends on the first, so both are fetched at once.
    #[inline(always)]
    fn matches_in(&self, buckets: [u64; 2], word: u64, tag: u64) -> [(u64, u64); 2] {
        let [first, second] =
            buckets.map(|bucket| bucket * self.bucket_bits + word * self.word_bits);
        [(first, self.matches(first, tag)), (second, self.matches(second, tag))]
    }

    /// Returns whether either bucket has the tag.
    #[inline(always)]
    pub fn contains(&self, buckets: [u64; 2], tag: u64) -> bool {
        let in_word = |word| {
            let [first, second] = self.matches_in(buckets, word, tag);
            first.1 | second.1
        };
        (1..self.words).fold(in_word(0), |any, word| any | in_word(word)) != 0
    }

    /// Returns a slot of either bucket that has the tag. Of empty slots, it prefers one of the emptier
    /// bucket, which spares most moves.
    #[inline(always)]
    pub fn find(&self, buckets: [u64; 2], tag: u64) -> Option<Slot> {
        let in_word = |word| {
            let [first, second] = self.matches_in(buckets, word, tag);
            let (start, matches) = select_unpredictable(first.1 >= second.1, first, second);
            (matches != 0)
                .then(|| Slot(start + u64::from(matches.trailing_zeros()) + 1 - self.tag_bits))
        };
        in_word(0).or_else(|| (1..self.words).find_map(in_word))
    }

    #[inline(always)]
    pub fn get(&self, Slot(bit): Slot) -> u64 {
        (self.load(bit) >> (bit % 8)) & ((1 << self.tag_bits) - 1)
    }

    /// Changes a slot that holds one of two tags to hold the other.
    #[inline(always)]
    pub fn exchange(&mut self, Slot(bit): Slot, [a, b]: [u64; 2]) {
        let word = self.load(bit) ^ (a ^ b) << (bit % 8);
        let start = (bit / 8) as usize;
        self.bytes[start..start + 8].copy_from_slice(&word.to_le_bytes());
    }
}
