//! The one place that knows whether there are threads. For the `seen` crates only.

/// Maps each item in order, with a scratch value for each thread.
pub fn map<T: Sync, S, U: Send>(
    items: &[T],
    scratch: impl Fn() -> S + Sync + Send,
    work: impl Fn(&mut S, &T) -> U + Sync + Send,
) -> Vec<U> {
    #[cfg(feature = "rayon")]
    {
        use rayon::prelude::*;
        // Few, long pieces, because each warms a scratch value of its own.
        let piece = items.len() / (8 * rayon::current_num_threads());
        items.par_iter().with_min_len(piece.max(1)).map_init(scratch, work).collect()
    }
    #[cfg(not(feature = "rayon"))]
    {
        let mut scratch = scratch();
        items.iter().map(|item| work(&mut scratch, item)).collect()
    }
}
