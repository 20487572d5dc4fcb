//! The extension module behind the Python package. It converts values and holds no algorithms.
//!
//! No code here touches Python while it holds a lock. So a thread may wait for a lock with or without
//! the GIL, and neither can deadlock.

#![expect(missing_debug_implementations, reason = "no Rust code uses the classes")]

mod dedup;
mod errors;
mod filters;
mod fingerprints;
mod input;
mod leaks;
mod records;
mod saving;
mod spark;
mod store;
mod threads;
mod trimming;

#[pyo3::pymodule]
mod _seen {
    #[pymodule_export]
    use crate::dedup::{Explanation, deduplicate, explain};
    #[pymodule_export]
    use crate::errors::{FormatError, FullError};
    #[pymodule_export]
    use crate::filters::{BloomFilter, ExpiringBloomFilter, RemovableFilter, ScalableBloomFilter};
    #[pymodule_export]
    use crate::fingerprints::{
        IdfModel, Index, Scheme, cluster, distance, fingerprint, fingerprint_many,
        fingerprint_tokens,
    };
    #[pymodule_export]
    use crate::leaks::{Items, Leak};
    #[pymodule_export]
    use crate::spark::{Worker, step_code};
    #[pymodule_export]
    use crate::store::{Found, Store};
    #[pymodule_export]
    use crate::trimming::Trimmer;

    #[pymodule_export]
    const PART_SEPARATOR: char = neardup::PART_SEPARATOR;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
