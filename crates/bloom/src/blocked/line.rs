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

/// A line whose lanes can be read, whether threads share it or not.
pub trait Line {
    /// Returns the values of the line's lanes. A shared line is read one lane at a time.
    fn load(&self) -> Lanes;
}

// Lines are little-endian in memory as in files, so a view needs no conversion.
impl Line for PlainLine {
    #[inline(always)]
    fn load(&self) -> Lanes {
        swap_on_big_endian(bytemuck::cast(*self))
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
fn swap_on_big_endian(lanes: Lanes) -> Lanes {
    if cfg!(target_endian = "big") { lanes.map(u64::swap_bytes) } else { lanes }
}
