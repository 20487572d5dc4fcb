//! The filter of a fixed size.

use bloom::Plan;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use super::common::{filter_methods, hasher};
use crate::errors::OrRaise;
use crate::threads::Shared;

/// A Bloom filter whose false-positive rate is at most `rate` with up to `capacity` keys.
///
/// A key is a str, bytes or an int, and a str is the same key as its UTF-8. Filters of one capacity,
/// rate and seed combine with `|` and `&`. For keys that an adversary picks,
/// give a `secret` of 16 random bytes, without which the filter's files do not open.
#[pyclass(frozen, module = "seen")]
pub struct BloomFilter(Shared<bloom::BloomFilter>);

filter_methods!(BloomFilter, bloom::BloomFilter, Ok::<(), !>);

// Whatever locks two filters keeps the GIL, so that no two such calls can wait for each other.
#[pymethods]
impl BloomFilter {
    #[new]
    #[pyo3(signature = (capacity, rate, *, seed = 0, secret = None))]
    fn new(capacity: u64, rate: f64, seed: u64, secret: Option<PyBackedBytes>) -> PyResult<Self> {
        let builder = bloom::BloomFilter::builder(Plan::new(capacity, rate).or_raise()?);
        Ok(Self(Shared::new(builder.hasher(hasher(seed, secret)?).build().or_raise()?)))
    }

    /// How many keys the promised rate covers.
    #[getter]
    fn capacity(&self) -> u64 {
        self.0.read().plan().capacity()
    }

    /// Returns whether the filter surely holds more keys than its capacity, and so breaks its promise.
    fn is_overfull(&self, py: Python<'_>) -> bool {
        py.detach(|| self.0.read().is_overfull())
    }

    fn __ior__(&self, other: &Self) -> PyResult<()> {
        if std::ptr::eq(self, other) {
            return Ok(());
        }
        self.0.write().union_with(&other.0.read()).or_raise()
    }

    fn __iand__(&self, other: &Self) -> PyResult<()> {
        if std::ptr::eq(self, other) {
            return Ok(());
        }
        self.0.write().intersect_with(&other.0.read()).or_raise()
    }

    fn __or__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        let union = self.copy(py);
        union.__ior__(other).map(|()| union)
    }

    fn __and__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        let intersection = self.copy(py);
        intersection.__iand__(other).map(|()| intersection)
    }

    /// Returns whether `other` finds every key that this filter finds.
    fn issubset(&self, other: &Self) -> PyResult<bool> {
        Ok(std::ptr::eq(self, other) || self.0.read().is_subset(&other.0.read()).or_raise()?)
    }
}
