//! Help with large tables that are read at random: prefetching, huge pages and aligned lines.

mod lines;

use alloc::vec::Vec;

pub use lines::{AlignedLines, CACHE_LINE, PlainLine};
#[cfg(target_has_atomic = "64")]
pub use lines::{AtomicLine, AtomicLines};

/// Starts loading `value` into the cache.
#[inline(always)]
pub fn prefetch<T>(value: *const T) {
    branches::prefetch_read_data::<T, 0>(value);
}

/// Starts loading `value` into the cache, and taking it from other cores.
#[inline(always)]
pub fn prefetch_for_writing<T>(value: *const T) {
    branches::prefetch_write_data::<T, 0>(value);
}

/// Returns `len` zeroes, or `None` if the system refuses the memory.
///
/// The system supplies each page when it is first touched.
pub fn try_zeroed<T: bytemuck::Zeroable>(len: usize) -> Option<Vec<T>> {
    bytemuck::try_zeroed_vec(len).ok().inspect(|values| prefer_huge_pages(values.as_slice()))
}

/// Returns `len` zeroes, for a length that follows from data already in memory.
///
/// # Panics
/// Panics if the system refuses the memory, where [`try_zeroed`] returns `None`.
pub fn zeroed<T: bytemuck::Zeroable>(len: usize) -> Vec<T> {
    try_zeroed(len).expect("out of memory")
}

/// Returns an empty vector with room for `len` values, in huge pages if it is large.
pub fn with_capacity<T>(len: usize) -> Vec<T> {
    let values = Vec::with_capacity(len);
    prefer_huge_pages(core::ptr::slice_from_raw_parts(values.as_ptr(), len));
    values
}

/// Lengthens `values` to `len` with zeroes, or returns `None` if the system refuses the memory. It
/// reserves no more than `len`, and leaves a longer vector as it is.
pub fn try_grow<T: bytemuck::Zeroable + Clone>(values: &mut Vec<T>, len: usize) -> Option<()> {
    if values.is_empty() {
        *values = try_zeroed(len)?;
    } else if len > values.len() {
        values.try_reserve_exact(len - values.len()).ok()?;
        prefer_huge_pages(core::ptr::slice_from_raw_parts(values.as_ptr(), len));
        values.resize(len, T::zeroed());
    }
    Some(())
}

/// Asks for huge pages behind `capacity` values from `start`. Call it when a large buffer has grown.
pub fn advise_growth<T>(start: *const T, capacity: usize) {
    prefer_huge_pages(core::ptr::slice_from_raw_parts(start, capacity));
}

/// Asks Linux for huge pages. With small ones, nearly every random read misses the TLB too.
#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
#[expect(unsafe_code, reason = "two system calls")]
fn prefer_huge_pages<T>(values: *const [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let len = values.len() * size_of::<T>();
    if len < 2 * HUGE_PAGE {
        return;
    }
    // SAFETY: sysconf reads a constant.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    // Rounding outwards keeps the allocator's mapping in one piece, so it can still grow in place.
    let before = values.addr() % page;
    let start = values.cast::<u8>().wrapping_sub(before).cast_mut();
    // SAFETY: this advice changes neither the contents of a page nor its protection. If it fails,
    // the pages stay small.
    unsafe { libc::madvise(start.cast(), before + len, libc::MADV_HUGEPAGE) };
}

#[cfg(not(all(feature = "std", target_os = "linux", not(miri))))]
fn prefer_huge_pages<T>(_: *const [T]) {}
