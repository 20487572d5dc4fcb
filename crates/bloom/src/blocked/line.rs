//! A line: the 64 bytes of a filter that the processor fetches at once, seen as eight lanes.

#[cfg(target_has_atomic = "64")]
use core::sync::atomic::Ordering::Relaxed;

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

    /// Returns the words of one half, where the halves of all these lines are counted from 0.
    #[inline(always)]
    fn load_half(lines: &[Self], half: usize) -> Half
    where
        Self: Sized,
    {
        load_half(&halves(&[from_lanes(lines[half / 2].load())])[half % 2])
    }
}

// Lines are little-endian in memory as in files, so a view needs no conversion.
impl Line for PlainLine {
    #[inline(always)]
    fn load(&self) -> Lanes {
        swap_on_big_endian(bytemuck::cast(*self))
    }

    #[inline(always)]
    fn load_half(lines: &[Self], half: usize) -> Half {
        load_half(&halves(lines)[half])
    }
}

#[cfg(target_has_atomic = "64")]
impl Line for AtomicLine {
    #[inline(always)]
    fn load(&self) -> Lanes {
        core::array::from_fn(|lane| u64::from_le(self[lane].load(Relaxed)))
    }
}

/// Returns the line whose lanes have these values.
#[inline(always)]
pub(crate) fn from_lanes(lanes: Lanes) -> PlainLine {
    bytemuck::cast(swap_on_big_endian(lanes))
}

#[inline(always)]
fn halves(lines: &[PlainLine]) -> &[PlainHalf] {
    bytemuck::cast_slice(lines)
}

#[inline(always)]
pub(crate) fn halves_mut(lines: &mut [PlainLine]) -> &mut [PlainHalf] {
    bytemuck::cast_slice_mut(lines)
}

#[inline(always)]
pub(crate) fn load_half(half: &PlainHalf) -> Half {
    bytemuck::cast::<_, Half>(*half).map(u32::from_le)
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
