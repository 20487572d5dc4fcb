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

use alloc::vec::Vec;
use core::convert::Infallible;
use core::fmt;

use fearless_simd::dispatch;
use twox_hash::XxHash64;

use crate::blocked::kernel::best_level;
use crate::math::{Promise, hash_floor, lanes, least};
use crate::{Contains, Error, FormatError, Insert};

type Block = [u32; 8];

const BLOCK_BYTES: usize = size_of::<Block>();
/// The header gives the length as an i32.
const MAX_BLOCKS: u64 = i32::MAX as u64 / BLOCK_BYTES as u64;
/// A block's eight bits all come from 32 bits of hash. Below this rate that begins to show.
const LOWEST_RATE: f64 = 1e-6;
const SALTS: Block = [
    0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31,
];
/// In Thrift's compact protocol: field 1, an i32.
const LENGTH_FIELD: u8 = 0x15;
/// Three unions, each set to its first member: split blocks, XXH64, uncompressed. Then the end.
const HEADER_END: [u8; 13] = [0x1c, 0x1c, 0, 0, 0x1c, 0x1c, 0, 0, 0x1c, 0x1c, 0, 0, 0];

/// A value of one of Parquet's physical types.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// `INT32`, which also holds 8-bit and 16-bit columns.
    Int32(i32),
    /// `INT64`.
    Int64(i64),
    /// `FLOAT`. The two zeroes are different values, as are NaNs with different bits.
    Float(f32),
    /// `DOUBLE`, likewise.
    Double(f64),
    /// `BYTE_ARRAY` and `FIXED_LEN_BYTE_ARRAY`, text included.
    Bytes(&'a [u8]),
}

super::values_from!(Value: i32 => Int32, i64 => Int64, f32 => Float, f64 => Double);

impl Value<'_> {
    #[inline]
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
#[derive(Clone, PartialEq, Eq)]
pub struct ParquetFilter {
    blocks: Vec<Block>,
}

impl ParquetFilter {
    /// The smallest empty filter whose expected rate with `capacity` values is at most `rate`.
    ///
    /// Its size is a multiple of 32 bytes, as the format allows. For a reader that insists on a
    /// power of two, round [`size_in_bytes`](Self::size_in_bytes) up for [`with_size_in_bytes`](Self::with_size_in_bytes).
    ///
    /// # Errors
    /// If the capacity is 0, the rate is not from 1e-6 to below 1, or the size passes 2 GiB.
    pub fn new(capacity: u64, rate: f64) -> Result<Self, Error> {
        let promise = Promise::new(capacity, rate)?;
        let expected = |blocks| {
            lanes::rate(capacity, blocks, u32::BITS, 8) + hash_floor(capacity, 32) / blocks as f64
        };
        let blocks =
            least(MAX_BLOCKS, |blocks| expected(blocks) <= rate).filter(|_| rate >= LOWEST_RATE);
        Self::with_size_in_bytes(blocks.ok_or(promise.unattainable())? * BLOCK_BYTES as u64)
    }

    /// An empty filter of this many bytes.
    ///
    /// # Errors
    /// Unless that is a positive multiple of 32 below 2 GiB that fits in memory.
    pub fn with_size_in_bytes(bytes: u64) -> Result<Self, Error> {
        let blocks = bytes / BLOCK_BYTES as u64;
        let valid = bytes.is_multiple_of(BLOCK_BYTES as u64) && (1..=MAX_BLOCKS).contains(&blocks);
        Error::check(valid, "size in bytes", "a positive multiple of 32 below 2 GiB", bytes)?;
        let blocks =
            seen_core::memory::try_zeroed(blocks as usize).ok_or(Error::OutOfMemory(bytes))?;
        Ok(Self { blocks })
    }

    /// The size of its bits.
    pub fn size_in_bytes(&self) -> u64 {
        (self.blocks.len() * BLOCK_BYTES) as u64
    }

    /// Adds a value. True if it was surely not there yet.
    #[inline]
    pub fn insert<'a>(&mut self, value: impl Into<Value<'a>>) -> bool {
        let hash = value.into().hash();
        let index = self.block_index(hash);
        let block = &mut self.blocks[index];
        dispatch!(best_level(), _ => {
            let (before, mask) = (*block, mask(hash));
            *block = core::array::from_fn(|i| before[i] | mask[i]);
            !covers(&before, mask)
        })
    }

    /// True for every value that was inserted, and for others at the false-positive rate.
    #[inline]
    pub fn contains<'a>(&self, value: impl Into<Value<'a>>) -> bool {
        let hash = value.into().hash();
        let block = &self.blocks[self.block_index(hash)];
        dispatch!(best_level(), _ => covers(block, mask(hash)))
    }

    #[inline]
    fn block_index(&self, hash: u64) -> usize {
        (((hash >> 32) * self.blocks.len() as u64) >> 32) as usize
    }

    /// The Thrift header and the blocks, as they lie in a Parquet file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = alloc::vec![LENGTH_FIELD];
        let mut zigzag = self.size_in_bytes() << 1;
        while zigzag >= 0x80 {
            bytes.push(zigzag as u8 | 0x80);
            zigzag >>= 7;
        }
        bytes.push(zigzag as u8);
        bytes.extend(HEADER_END);
        bytes.extend(self.blocks.as_flattened().iter().flat_map(|word| word.to_le_bytes()));
        bytes
    }

    /// Opens a header and its blocks. The format has no checksum.
    ///
    /// # Errors
    /// If the header names another algorithm, hash or compression, or the length is wrong.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let bad_header = || {
            FormatError::Invalid("Parquet filter header (only split blocks with XXH64 are current)")
        };
        let rest = bytes.strip_prefix(&[LENGTH_FIELD]).ok_or_else(bad_header)?;
        let last = rest.iter().take(5).position(|&byte| byte < 0x80).ok_or_else(bad_header)?;
        let (varint, rest) = rest.split_at(last + 1);
        let body = rest.strip_prefix(&HEADER_END).ok_or_else(bad_header)?;
        let zigzag = varint.iter().rfold(0, |value, byte| value << 7 | u64::from(byte & 0x7f));
        FormatError::check(zigzag == 2 * body.len() as u64, "length in the Parquet filter header")?;

        let mut filter = Self::with_size_in_bytes(body.len() as u64)?;
        for (word, bytes) in filter.blocks.as_flattened_mut().iter_mut().zip(body.as_chunks().0) {
            *word = u32::from_le_bytes(*bytes);
        }
        Ok(filter)
    }
}

#[inline(always)]
fn mask(hash: u64) -> Block {
    core::array::from_fn(|i| 1 << ((hash as u32).wrapping_mul(SALTS[i]) >> 27))
}

#[inline(always)]
fn covers(block: &Block, mask: Block) -> bool {
    (0..mask.len()).fold(0, |missing, i| missing | mask[i] & !block[i]) == 0
}

impl fmt::Debug for ParquetFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParquetFilter").field("size_in_bytes", &self.size_in_bytes()).finish()
    }
}

impl<'a, K: Copy + Into<Value<'a>>> Contains<K> for ParquetFilter {
    fn contains(&self, key: &K) -> bool {
        self.contains(*key)
    }
}

impl<'a, K: Copy + Into<Value<'a>>> Insert<K> for ParquetFilter {
    type Error = Infallible;

    fn try_insert(&mut self, key: &K) -> Result<bool, Infallible> {
        Ok(self.insert(*key))
    }
}
