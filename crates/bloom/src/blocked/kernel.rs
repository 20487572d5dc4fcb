//! The vector code that tests and sets a key's bits within one line.
//!
//! ```text
//! for each lane i in use: bit (byte i of the pattern) mod 64 of lane i of the line
//! ```
//!
//! The loop over lanes is one vector operation, written once here and compiled for each
//! instruction set.

use fearless_simd::prelude::*;
use fearless_simd::{Level, u32x8, u64x4, u64x8};

use super::line::{self, HalfLine, LANE_BITS, Line, PlainHalf, PlainLine};
use crate::math::lanes::{LANES, window};

/// The part of a line in which a key has its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// The key has a bit in this many of the line's lanes.
    Lanes(u8),
    /// The key has a bit in each 32-bit word of one half of the line.
    HalfLine,
}

impl Shape {
    /// Returns how many bits a key sets in its line.
    pub fn bits(self) -> u8 {
        match self {
            Self::Lanes(lanes) => lanes,
            Self::HalfLine => LANES as u8,
        }
    }
}

/// The shape at the usual rates, in which a key has a bit in every lane of its line.
pub(crate) const ALL_LANES: Shape = Shape::Lanes(LANES as u8);
/// The multiplier that turns a hash into a [`Pattern`]. It is odd, so no bits are lost.
pub(crate) const SPREAD: u64 = 0xd134_2543_de82_ef95;

/// A key's bits within a line: the low six bits of each byte pick a bit of that lane.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pattern(u64);

/// A lookup table for the lanes that a key uses, when it uses fewer than all eight.
///
/// Each key's window is rotated by its hash, so that all lanes fill evenly. Of `n` lanes:
///
/// ```text
/// lane i is used if (i + rotation) % 8 < n
/// ```
///
/// Row `n - 1` has a 1 for each of the first `n` lanes, written out twice. Any eight consecutive
/// entries are then a rotation of that window, so one unaligned load stands in for a vector rotate.
static WINDOWS: [[u64; 2 * LANES]; LANES] = {
    let mut windows = [[0; 2 * LANES]; LANES];
    let mut i = 0;
    while i < 2 * LANES * LANES {
        let (row, column) = (i / (2 * LANES), i % (2 * LANES));
        let first_lanes = window(row as u32 + 1, 0);
        windows[row][column] = (first_lanes >> (column % LANES)) as u64 & 1;
        i += 1;
    }
    windows
};

/// Returns a 1 in each of `lanes` consecutive lanes, rotated down from lane 0 by `rotation` lanes.
#[inline(always)]
fn rotated_window<S: Simd>(simd: S, lanes: u8, rotation: usize) -> u64x8<S> {
    // The remainder changes nothing, but spares a bounds check.
    let row = &WINDOWS[usize::from(lanes - 1) % LANES];
    u64x8::from_slice(simd, &row[rotation..rotation + LANES])
}

impl Pattern {
    /// Makes a pattern from one word of a key's hash.
    ///
    /// The word's high bits also chose the line, so keys in one line share them. Multiplying
    /// carries the low bits into every byte, so those keys still differ in all lanes.
    #[inline(always)]
    pub fn new(word: u64) -> Self {
        Self(word.wrapping_mul(SPREAD))
    }

    /// Returns by how many lanes the key's window is rotated, from 0 to 7.
    ///
    /// A lane reads only the low six bits of its byte, so bits 62, 63 and 55 are free for this.
    #[inline(always)]
    fn rotation(self) -> usize {
        let bits_62_and_63 = self.0 >> 62;
        let bit_55_as_four = (self.0 >> 53) & 4;
        (bits_62_and_63 | bit_55_as_four) as usize
    }

    /// Returns, in each lane, the index of the bit that the pattern picks there.
    #[inline(always)]
    fn bit_indices<S: Simd>(self, simd: S) -> u64x8<S> {
        let byte_offsets = u64x8::load_array(simd, [0, 8, 16, 24, 32, 40, 48, 56]);
        (u64x8::splat(simd, self.0) >> byte_offsets) & u64::from(LANE_BITS - 1)
    }

    /// Records which half of its line a key has. A half line reads only five bits of each byte.
    #[inline(always)]
    pub fn in_half(self, half: usize) -> Self {
        Self(self.0 & u64::MAX >> 1 | (half as u64) << 63)
    }

    /// Returns the key's bits as a mask for half a line. Word i reads byte i / 2 + 4 · (i mod 2).
    #[inline(always)]
    fn half_mask<S: Simd>(self, simd: S) -> u32x8<S> {
        let low_half_first =
            if cfg!(target_endian = "big") { self.0.rotate_left(32) } else { self.0 };
        let bytes: u32x8<S> = u64x4::splat(simd, low_half_first).bitcast();
        let byte_offsets = u32x8::load_array(simd, [0, 0, 8, 8, 16, 16, 24, 24]);
        u32x8::splat(simd, 1) << ((bytes >> byte_offsets) & (u32::BITS - 1))
    }

    /// Returns whether all the pattern's bits are set in half a line.
    #[inline(always)]
    pub fn is_in_half<S: Simd>(self, simd: S, half: &impl HalfLine) -> bool {
        (self.half_mask(simd) & !u32x8::load_array(simd, half.load())).simd_eq(0).all_true()
    }

    /// Sets the pattern's bits in half a line, and returns whether any was clear.
    #[inline(always)]
    pub fn add_to_half<S: Simd>(self, simd: S, half: &mut PlainHalf) -> bool {
        let before = *half;
        *half = line::from_words(
            (u32x8::load_array(simd, before.load()) | self.half_mask(simd)).to_array(),
        );
        !self.is_in_half(simd, &before)
    }

    /// Returns the key's bits as a mask for a line.
    #[inline(always)]
    pub fn mask<S: Simd>(self, simd: S, shape: Shape) -> u64x8<S> {
        match shape {
            ALL_LANES => u64x8::splat(simd, 1) << self.bit_indices(simd),
            Shape::Lanes(lanes) => {
                rotated_window(simd, lanes, self.rotation()) << self.bit_indices(simd)
            }
            Shape::HalfLine => {
                let mut halves = [[0; _]; 2];
                halves[(self.0 >> 63) as usize] = line::from_words(self.half_mask(simd).to_array());
                u64x8::load_array(simd, bytemuck::cast::<[PlainHalf; 2], PlainLine>(halves).load())
            }
        }
    }

    /// Returns whether all the pattern's bits are set in `line`.
    #[inline(always)]
    pub fn is_in<S: Simd>(self, simd: S, shape: Shape, line: &impl Line) -> bool {
        covers(line, self.mask(simd, shape))
    }

    /// Sets the pattern's bits in `line`, and returns whether any was clear.
    #[inline(always)]
    pub fn add_to<S: Simd>(self, simd: S, shape: Shape, line: &mut PlainLine) -> bool {
        let (before, mask) = (*line, self.mask(simd, shape));
        let after = u64x8::load_array(simd, before.load()) | mask;
        *line = line::from_lanes(after.to_array());
        !covers(&before, mask)
    }
}

/// Returns whether all the bits of `mask` are set in `line`.
#[inline(always)]
pub(crate) fn covers<S: Simd>(line: &impl Line, mask: u64x8<S>) -> bool {
    let missing = mask & !u64x8::load_array(mask.simd, line.load());
    // Folding the halves together first leaves half as many lanes to compare.
    let (low, high) = missing.split();
    (low | high).simd_eq(0).all_true()
}

/// Does the work of `dispatch!` for a kernel that lasts a nanosecond.
///
/// What the kernel captures is moved, so that a line and a pattern travel in registers. The code
/// for old processors stays out of callers' loops.
macro_rules! call_kernel {
    ($level:expr, $simd:ident => $kernel:expr) => {
        match $level {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx2($simd) => {
                fearless_simd::Simd::vectorize($simd, #[inline(always)] move || $kernel)
            }
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx512($simd) => {
                fearless_simd::Simd::vectorize($simd, #[inline(always)] move || $kernel)
            }
            _ => $crate::blocked::kernel::call_on_other_level($level, move |level| {
                dispatch!(level, $simd => $kernel)
            }),
        }
    };
}
pub(crate) use call_kernel;

/// Runs a kernel at a level for which `call_kernel!` has no arm of its own.
///
/// On x86 that means an old processor, so the call is cold. Elsewhere it is the only path.
#[cfg_attr(any(target_arch = "x86", target_arch = "x86_64"), cold, inline(never))]
#[cfg_attr(not(any(target_arch = "x86", target_arch = "x86_64")), inline(always))]
pub(crate) fn call_on_other_level(level: Level, kernel: impl FnOnce(Level) -> bool) -> bool {
    kernel(level)
}

/// Returns the best instruction set of this processor or, without `std`, of the compilation target.
#[inline]
pub(crate) fn best_level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}
