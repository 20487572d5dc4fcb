//! The one place that knows whether there are threads. Results never depend on that.

#[cfg(feature = "rayon")]
mod control;

use alloc::vec::Vec;

#[cfg(feature = "rayon")]
use rayon::prelude::*;

use crate::memory::with_capacity;
#[cfg(feature = "rayon")]
pub use control::{on_this_thread, stoppable};

/// Gives up the work of this thread, if that is a job of `stoppable` which is to stop.
///
/// [`map`] calls this now and then. A long loop of another kind should too.
#[inline]
pub fn stop_point() {
    #[cfg(feature = "rayon")]
    control::unwind_if_stopped();
}

/// Returns how many threads share the work.
pub fn threads() -> usize {
    #[cfg(feature = "rayon")]
    if !control::is_alone() {
        return rayon::current_num_threads();
    }
    1
}

/// Maps each item in order, with a scratch value for each thread.
pub fn map<'a, T: Sync, S, U: Send>(
    items: &'a [T],
    scratch: impl Fn() -> S + Sync + Send,
    work: impl Fn(&mut S, &'a T) -> U + Sync + Send,
) -> Vec<U> {
    unzip_indices(items.len(), scratch, |scratch, index| (work(scratch, &items[index]), ())).0
}

/// Maps each index below `len` to a pair, and puts the two halves in vectors of their own.
pub fn unzip_indices<S, A: Send, B: Send>(
    len: usize,
    scratch: impl Fn() -> S + Sync + Send,
    work: impl Fn(&mut S, usize) -> (A, B) + Sync + Send,
) -> (Vec<A>, Vec<B>) {
    const ITEMS_BETWEEN_STOP_POINTS: usize = 16;
    let work = |scratch: &mut S, index: usize| {
        if index.is_multiple_of(ITEMS_BETWEEN_STOP_POINTS) {
            stop_point();
        }
        work(scratch, index)
    };
    let mut results = (with_capacity(len), with_capacity(len));
    #[cfg(feature = "rayon")]
    if !control::is_alone() {
        // The pieces are few and long, because each warms a scratch value of its own.
        const PIECES_PER_THREAD: usize = 8;
        let piece_len = (len / (PIECES_PER_THREAD * threads())).max(1);
        let pieces = (0..len).into_par_iter().with_min_len(piece_len);
        pieces.map_init(scratch, work).unzip_into_vecs(&mut results.0, &mut results.1);
        return results;
    }
    let mut scratch = scratch();
    results.extend((0..len).map(|index| work(&mut scratch, index)));
    results
}
