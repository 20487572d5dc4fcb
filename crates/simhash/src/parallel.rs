//! The one place that knows whether there are threads. For the `seen` crates only.

use hashkit::memory::with_capacity;
#[cfg(feature = "rayon")]
use rayon::prelude::*;

/// Maps each item in order, with a scratch value for each thread.
pub fn map<T: Sync, S, U: Send>(
    items: &[T],
    scratch: impl Fn() -> S + Sync + Send,
    work: impl Fn(&mut S, &T) -> U + Sync + Send,
) -> Vec<U> {
    map_unzipped(items, scratch, |scratch, item| (work(scratch, item), ())).0
}

/// Does what [`map`] does, and puts the two halves of each result in vectors of their own.
pub fn map_unzipped<T: Sync, S, A: Send, B: Send>(
    items: &[T],
    scratch: impl Fn() -> S + Sync + Send,
    work: impl Fn(&mut S, &T) -> (A, B) + Sync + Send,
) -> (Vec<A>, Vec<B>) {
    let mut results = (with_capacity(items.len()), with_capacity(items.len()));
    #[cfg(feature = "rayon")]
    {
        // The pieces are few and long, because each warms a scratch value of its own.
        let piece = items.len() / (8 * rayon::current_num_threads());
        let mapped = items.par_iter().with_min_len(piece.max(1)).map_init(scratch, work);
        mapped.unzip_into_vecs(&mut results.0, &mut results.1);
    }
    #[cfg(not(feature = "rayon"))]
    {
        let mut scratch = scratch();
        results.extend(items.iter().map(|item| work(&mut scratch, item)));
    }
    results
}
