//! The split-block Bloom filter of Apache Parquet.
//!
//! ```
//! use bloom::parquet::{ParquetFilter, Value};
//!
//! let mut filter = ParquetFilter::new(1000, 0.01)?;
//! filter.insert("hello");
//! filter.insert(Value::Int64(7));
//! let filter = ParquetFilter::from_bytes(&filter.to_bytes())?;
//! assert!(filter.contains("hello") && filter.contains(7i64));
//! # Ok::<(), bloom::Error>(())
//! ```

mod header;

use alloc::vec::Vec;
use core::fmt;

use fearless_simd::{Level, dispatch};
use seen_core::memory::{AlignedLines, prefetch};
use twox_hash::XxHash64;

use crate::batch::{pipeline, reset};
use crate::blocked::kernel::{best_level, call_kernel};
use crate::blocked::line::{HalfLine, PlainHalf, from_words, halves, halves_mut};
use crate::math::{Promise, bisect, collision_chance, lanes};
use crate::{Contains, Error, FixedBitSet, Insert};

/// A block of the filter. A value sets one bit in each of its eight words.
type Block = [u32; 8];

const BLOCK_BYTES: usize = size_of::<Block>();
/// The most blocks that a filter may have, since the header gives its length as an i32.
const MAX_BLOCKS: u64 = i32::MAX as u64 / BLOCK_BYTES as u64;
/// The most blocks that Arrow C++ reads.
const MAX_PORTABLE_BLOCKS: u64 = (128 << 20) / BLOCK_BYTES as u64;
/// The lowest rate that can be promised. A block's eight bits all come from 32 bits of hash, and
/// below this rate that begins to show.
const LOWEST_RATE: f64 = 1e-6;
/// The multipliers that the format prescribes, one for each word of a block.
const SALTS: Block = [
    0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31,
];

/// A value of one of Parquet's physical types.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// An `INT32` value. That type also holds 8-bit and 16-bit columns.
    Int32(i32),
    /// An `INT64` value.
    Int64(i64),
    /// A `FLOAT` value. The two zeroes are different values, as are NaNs with different bits.
    Float(f32),
    /// A `DOUBLE` value. The two zeroes are different values, as are NaNs with different bits.
    Double(f64),
    /// A `BYTE_ARRAY` or `FIXED_LEN_BYTE_ARRAY` value, text included.
    Bytes(&'a [u8]),
}

super::values_from!(Value: i32 => Int32, i64 => Int64, f32 => Float, f64 => Double);

impl Value<'_> {
    #[inline(always)]
    fn hash(self) -> u64 {
        match self {
            Self::Int32(value) => XxHash64::oneshot(0, &value.to_le_bytes()),
            Self::Int64(value) => XxHash64::oneshot(0, &value.to_le_bytes()),
            Self::Float(value) => XxHash64::oneshot(0, &value.to_le_bytes()),
            Self::Double(value) => XxHash64::oneshot(0, &value.to_le_bytes()),
            Self::Bytes(bytes) => XxHash64::oneshot(0, bytes),
        }
    }
}

/// A column chunk's filter.
#[derive(Clone)]
pub struct ParquetFilter {
    /// Each holds two blocks, so that none lies across two cache lines.
    lines: AlignedLines,
    blocks: usize,
    level: Level,
}

impl ParquetFilter {
    /// Creates a filter whose expected rate with `capacity` values is at most `rate`, and which
    /// every reader takes: its size is a power of two of at most 128 MiB, as Arrow C++ demands.
    ///
    /// # Errors
    /// Fails if the capacity is 0, the rate is not from 1e-6 to below 1, or 128 MiB are too few.
    pub fn new(capacity: u64, rate: f64) -> Result<Self, Error> {
        let blocks = fewest_blocks(capacity, rate, MAX_PORTABLE_BLOCKS)?;
        Self::with_size_in_bytes(blocks.next_power_of_two() * BLOCK_BYTES as u64)
    }

    /// Creates the smallest filter that the format allows for this promise, which is up to half the
    /// size. Arrow C++, and so pyarrow, refuses it.
    ///
    /// # Errors
    /// Fails if the capacity is 0, the rate is not from 1e-6 to below 1, or the size passes 2 GiB.
    pub fn smallest(capacity: u64, rate: f64) -> Result<Self, Error> {
        Self::with_size_in_bytes(fewest_blocks(capacity, rate, MAX_BLOCKS)? * BLOCK_BYTES as u64)
    }

    /// Creates an empty filter of this many bytes.
    ///
    /// # Errors
    /// Fails unless `bytes` is a positive multiple of 32 below 2 GiB that fits in memory.
    pub fn with_size_in_bytes(bytes: u64) -> Result<Self, Error> {
        let blocks = bytes / BLOCK_BYTES as u64;
        let valid = bytes.is_multiple_of(BLOCK_BYTES as u64) && (1..=MAX_BLOCKS).contains(&blocks);
        Error::check(valid, "size in bytes", "a positive multiple of 32 below 2 GiB", bytes)?;
        let mut lines = AlignedLines::default();
        lines.grow(blocks.div_ceil(2) as usize).ok_or(Error::OutOfMemory(bytes))?;
        Ok(Self { lines, blocks: blocks as usize, level: best_level() })
    }

    /// Returns the size of the filter's bits.
    pub fn size_in_bytes(&self) -> u64 {
        (self.blocks * BLOCK_BYTES) as u64
    }

    /// Adds a value, and returns whether it was surely not there yet.
    #[inline(always)]
    pub fn insert<'a>(&mut self, value: impl Into<Value<'a>>) -> bool {
        let (hash, level) = (value.into().hash(), self.level);
        let block = self.block_mut(hash);
        call_kernel!(level, _simd => add(block, hash))
    }

    /// Returns true for every value that was inserted, and for others at the false-positive rate.
    #[inline(always)]
    pub fn contains<'a>(&self, value: impl Into<Value<'a>>) -> bool {
        let hash = value.into().hash();
        let block = self.block(hash);
        call_kernel!(self.level, _simd => covers(block.load(), mask(hash)))
    }

    /// Inserts the values in order, and returns how many were new.
    pub fn insert_many<'a>(&mut self, values: &[impl Copy + Into<Value<'a>>]) -> usize {
        let mut count = 0;
        dispatch!(self.level, _ => pipeline(
            self,
            values,
            #[inline(always)] |filter, &value| filter.hash_and_prefetch(value.into()),
            #[inline(always)] |filter, hash| add(filter.block_mut(hash), hash),
            |_, new| count += new.count(),
        ));
        count
    }

    /// Looks up each value, and returns a set in which bit `i` is the answer for `values[i]`.
    pub fn contains_many<'a>(&self, values: &[impl Copy + Into<Value<'a>>]) -> FixedBitSet {
        Contains::contains_many(self, values)
    }

    #[inline(always)]
    fn hash_and_prefetch(&self, value: Value<'_>) -> u64 {
        let hash = value.hash();
        prefetch(self.block(hash));
        hash
    }

    #[inline(always)]
    fn block(&self, hash: u64) -> &PlainHalf {
        &halves(self.lines.lines())[self.block_index(hash)]
    }

    #[inline(always)]
    fn block_mut(&mut self, hash: u64) -> &mut PlainHalf {
        let index = self.block_index(hash);
        &mut halves_mut(self.lines.lines_mut())[index]
    }

    /// Returns the index of a value's block.
    ///
    /// The hash's high half is read as a fraction of 2^32, and scaled to the number of blocks.
    #[inline(always)]
    fn block_index(&self, hash: u64) -> usize {
        (((hash >> 32) * self.blocks as u64) >> 32) as usize
    }

    fn block_bytes(&self) -> &[u8] {
        halves(self.lines.lines())[..self.blocks].as_flattened()
    }

    /// Returns the Thrift header and the blocks, as they lie in a Parquet file.
    pub fn to_bytes(&self) -> Vec<u8> {
        [&header::write(self.size_in_bytes()), self.block_bytes()].concat()
    }

    /// Opens the header and the blocks at the front of `bytes`, which may run on, since a file need
    /// not say where a filter ends. The format has no checksum.
    ///
    /// # Errors
    /// Fails if the header names another algorithm, hash or compression, or the bytes end early.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let blocks = header::blocks_behind(bytes)?;
        let mut filter = Self::with_size_in_bytes(blocks.len() as u64)?;
        filter.lines.lines_mut().as_flattened_mut()[..blocks.len()].copy_from_slice(blocks);
        Ok(filter)
    }
}

/// Returns the fewest blocks, up to `most`, that keep a promise.
fn fewest_blocks(capacity: u64, rate: f64, most: u64) -> Result<u64, Error> {
    let promise = Promise::new(capacity, rate)?;
    let expected = |blocks| {
        lanes::rate(capacity, blocks, u32::BITS, 8) + collision_chance(capacity, 32) / blocks as f64
    };
    let blocks = bisect(most, |blocks| expected(blocks) <= rate);
    blocks.filter(|_| rate >= LOWEST_RATE).ok_or(promise.unattainable())
}

/// Returns a value's bit in each word of its block.
///
/// The hash's low half is multiplied by the word's salt, and the top five bits pick one of 32.
#[inline(always)]
fn mask(hash: u64) -> Block {
    core::array::from_fn(|i| {
        let bit_index = (hash as u32).wrapping_mul(SALTS[i]) >> 27;
        1 << bit_index
    })
}

/// Returns whether all the bits of `mask` are set in `block`. It has no branch, so it vectorises.
#[inline(always)]
fn covers(block: Block, mask: Block) -> bool {
    (0..mask.len()).fold(0, |missing, i| missing | (mask[i] & !block[i])) == 0
}

/// Sets a value's bits in its block, and returns whether any was clear.
#[inline(always)]
fn add(block: &mut PlainHalf, hash: u64) -> bool {
    let (before, mask) = (block.load(), mask(hash));
    *block = from_words(core::array::from_fn(|i| before[i] | mask[i]));
    !covers(before, mask)
}

impl PartialEq for ParquetFilter {
    fn eq(&self, other: &Self) -> bool {
        self.block_bytes() == other.block_bytes()
    }
}

impl Eq for ParquetFilter {}

impl fmt::Debug for ParquetFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParquetFilter").field("size_in_bytes", &self.size_in_bytes()).finish()
    }
}

impl<'a, K: Copy + Into<Value<'a>>> Contains<K> for ParquetFilter {
    fn contains(&self, key: &K) -> bool {
        self.contains(*key)
    }

    fn contains_many_into(&self, keys: &[K], found: &mut FixedBitSet) {
        reset(found, keys);
        dispatch!(self.level, _ => pipeline(
            &mut (),
            keys,
            #[inline(always)] |(), &value| self.hash_and_prefetch(value.into()),
            #[inline(always)] |(), hash| covers(self.block(hash).load(), mask(hash)),
            |start, answers| answers.record(start, found),
        ));
    }
}

impl<'a, K: Copy + Into<Value<'a>>> Insert<K> for ParquetFilter {
    type Error = !;

    fn try_insert(&mut self, key: &K) -> Result<bool, !> {
        Ok(self.insert(*key))
    }

    fn try_insert_many(&mut self, keys: &[K]) -> Result<usize, !> {
        Ok(self.insert_many(keys))
    }
}
