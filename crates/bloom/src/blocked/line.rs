//! A line: the 64 bytes of a filter that the processor fetches at once, seen as eight lanes.

#[cfg(target_has_atomic = "64")]
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[cfg(target_has_atomic = "64")]
use seen_core::memory::AtomicLine;
pub(crate) use seen_core::memory::{CACHE_LINE as LINE_BYTES, PlainLine};

use crate::math::lanes::LANES;

pub(crate) const LANE_BITS: u32 = u64::BITS;

/// The values of a line's lanes.
pub(crate) type Lanes = [u64; LANES];

/// The values of the eight 32-bit words in half a line.
pub(crate) type Half = [u32; LANES];
pub(crate) type PlainHalf = [u8; LINE_BYTES / 2];

/// A line whose lanes can be read, whether threads share it or not.
pub trait Line {
    /// Returns the values of the line's lanes. A shared line is read one lane at a time.
    fn load(&self) -> Lanes;

    /// Returns one half, where the halves of all these lines are counted from 0.
    fn half(lines: &[Self], half: usize) -> &impl HalfLine
    where
        Self: Sized;
}

/// Half a line, whose words can be read.
pub trait HalfLine {
    fn load(&self) -> Half;
}

// Lines are little-endian in memory as in files, so a view needs no conversion.
impl Line for PlainLine {
    #[inline(always)]
    fn load(&self) -> Lanes {
        swap_on_big_endian(bytemuck::cast(*self))
    }

    #[inline(always)]
    fn half(lines: &[Self], half: usize) -> &impl HalfLine {
        &halves(lines)[half]
    }
}

impl HalfLine for PlainHalf {
    #[inline(always)]
    fn load(&self) -> Half {
        bytemuck::cast::<_, Half>(*self).map(u32::from_le)
    }
}

#[cfg(target_has_atomic = "64")]
impl Line for AtomicLine {
    #[inline(always)]
    fn load(&self) -> Lanes {
        core::array::from_fn(|lane| u64::from_le(self[lane].load(Relaxed)))
    }

    #[inline(always)]
    fn half(lines: &[Self], half: usize) -> &impl HalfLine {
        &lines.as_flattened().as_chunks::<{ LANES / 2 }>().0[half]
    }
}

#[cfg(target_has_atomic = "64")]
impl HalfLine for [AtomicU64; LANES / 2] {
    #[inline(always)]
    fn load(&self) -> Half {
        bytemuck::cast::<_, PlainHalf>(self.each_ref().map(|lane| lane.load(Relaxed))).load()
    }
}

/// Returns the line whose lanes have these values.
#[inline(always)]
pub(crate) fn from_lanes(lanes: Lanes) -> PlainLine {
    bytemuck::cast(swap_on_big_endian(lanes))
}

#[inline(always)]
pub(crate) fn halves(lines: &[PlainLine]) -> &[PlainHalf] {
    bytemuck::cast_slice(lines)
}

#[inline(always)]
pub(crate) fn halves_mut(lines: &mut [PlainLine]) -> &mut [PlainHalf] {
    bytemuck::cast_slice_mut(lines)
}

/// Returns the half line whose words have these values.
#[inline(always)]
pub(crate) fn from_words(words: Half) -> PlainHalf {
    bytemuck::cast(words.map(u32::to_le))
}

#[inline(always)]
fn swap_on_big_endian(lanes: Lanes) -> Lanes {
    if cfg!(target_endian = "big") { lanes.map(u64::swap_bytes) } else { lanes }
}
