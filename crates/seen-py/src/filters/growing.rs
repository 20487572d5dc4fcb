//! The filters that grow, and that expire.

use std::convert::identity;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use scalable_bloom::Builder;

use super::common::{filter_methods, hasher};
use crate::errors::OrRaise;
use crate::threads::Shared;

fn configure<G>(
    mut builder: Builder<G>,
    first_capacity: Option<u64>,
    memory_limit: Option<u64>,
    hasher: bloom::KeyHasher,
) -> Builder<G> {
    if let Some(keys) = first_capacity {
        builder = builder.first_capacity(keys);
    }
    builder.memory_limit(memory_limit.unwrap_or(u64::MAX)).hasher(hasher)
}

/// A Bloom filter that grows with its keys, and keeps a false-positive rate of at most `rate`.
///
/// A good guess at `first_capacity` saves time and memory. Past `memory_limit` bytes, a new key raises
/// `FullError`. Keys, `seed` and `secret` are those of `BloomFilter`.
#[pyclass(frozen, module = "seen")]
pub struct ScalableBloomFilter(Shared<scalable_bloom::ScalableBloomFilter>);

filter_methods!(ScalableBloomFilter, scalable_bloom::ScalableBloomFilter, identity);

#[pymethods]
impl ScalableBloomFilter {
    #[new]
    #[pyo3(signature = (rate, *, first_capacity = None, memory_limit = None, seed = 0, secret = None))]
    fn new(
        rate: f64,
        first_capacity: Option<u64>,
        memory_limit: Option<u64>,
        seed: u64,
        secret: Option<PyBackedBytes>,
    ) -> PyResult<Self> {
        let builder = scalable_bloom::ScalableBloomFilter::builder(rate);
        let builder = configure(builder, first_capacity, memory_limit, hasher(seed, secret)?);
        Ok(Self(Shared::new(builder.build().or_raise()?)))
    }
}

/// A growing Bloom filter that forgets, for questions such as "seen in the last 30 days?".
///
/// `rotate` starts the next generation. A key stays for this many `generations`, counting the one in
/// which it was last added. The other arguments are those of `ScalableBloomFilter`.
#[pyclass(frozen, module = "seen")]
pub struct ExpiringBloomFilter(Shared<scalable_bloom::ExpiringBloomFilter>);

filter_methods!(ExpiringBloomFilter, scalable_bloom::ExpiringBloomFilter, identity);

#[pymethods]
impl ExpiringBloomFilter {
    #[new]
    #[pyo3(signature = (generations, rate, *, first_capacity = None, memory_limit = None, seed = 0, secret = None))]
    fn new(
        generations: u32,
        rate: f64,
        first_capacity: Option<u64>,
        memory_limit: Option<u64>,
        seed: u64,
        secret: Option<PyBackedBytes>,
    ) -> PyResult<Self> {
        let builder = scalable_bloom::ExpiringBloomFilter::builder(generations, rate);
        let builder = configure(builder, first_capacity, memory_limit, hasher(seed, secret)?);
        Ok(Self(Shared::new(builder.build().or_raise()?)))
    }

    /// The number of generations for which a key stays.
    #[getter]
    fn generations(&self) -> u32 {
        self.0.read().generations()
    }

    /// Starts a new generation, and forgets the keys that only the oldest one had.
    fn rotate(&self) {
        self.0.write().rotate();
    }
}
