//! The filter whose keys can be removed.

use std::convert::identity;

use bloom::RemovablePlan;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use super::common::{filter_methods, hasher};
use crate::errors::OrRaise;
use crate::input::{Value, for_each_piece, with_keys};
use crate::threads::Shared;

/// A filter of up to `capacity` keys that can be removed again, at a false-positive rate of `rate`.
///
/// It counts: a key that was added twice is there until it is removed twice. Remove only keys that you
/// added. Any other may be a false positive, and would then take with it the key that it looks like.
/// Past its capacity, a key raises `FullError`. Keys, `seed` and `secret` are those of `BloomFilter`.
#[pyclass(frozen, module = "seen")]
pub struct RemovableFilter(Shared<bloom::RemovableFilter>);

filter_methods!(RemovableFilter, bloom::RemovableFilter, identity);

#[pymethods]
impl RemovableFilter {
    #[new]
    #[pyo3(signature = (capacity, rate, *, seed = 0, secret = None))]
    fn new(capacity: u64, rate: f64, seed: u64, secret: Option<PyBackedBytes>) -> PyResult<Self> {
        let builder =
            bloom::RemovableFilter::builder(RemovablePlan::new(capacity, rate).or_raise()?);
        Ok(Self(Shared::new(builder.hasher(hasher(seed, secret)?).build().or_raise()?)))
    }

    /// How many keys the filter can hold.
    #[getter]
    fn capacity(&self) -> u64 {
        self.0.read().plan().capacity()
    }

    /// Undoes one `add` of a key. Raises `KeyError` if it is not there.
    #[pyo3(signature = (key, /))]
    fn remove(&self, key: &Bound<'_, PyAny>) -> PyResult<()> {
        if self.discard(key)? { Ok(()) } else { Err(PyKeyError::new_err(key.clone().unbind())) }
    }

    /// Undoes one `add` of a key, and returns whether it was there.
    #[pyo3(signature = (key, /))]
    fn discard(&self, key: &Bound<'_, PyAny>) -> PyResult<bool> {
        let key = Value::of(key)?;
        Ok(self.0.write().remove(&key))
    }

    /// Undoes one `add` of each key, and returns how many were there.
    fn discard_many(&self, keys: &Bound<'_, PyAny>) -> PyResult<usize> {
        let mut found = 0;
        for_each_piece(keys, &mut |keys| {
            found += with_keys!(keys => self.0.write().remove_many(keys));
            Ok(())
        })?;
        Ok(found)
    }

    fn __len__(&self) -> usize {
        self.0.read().len() as usize
    }
}
