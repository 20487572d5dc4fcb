//! What all filters do.

use std::fmt::Display;

use bloom::{KeyHasher, Seed};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::FullError;
use crate::input::{Keys, for_each_piece, with_keys};

/// Returns the hasher that a constructor's arguments ask for.
pub fn hasher(seed: u64, secret: Option<PyBackedBytes>) -> PyResult<KeyHasher> {
    let Some(secret) = secret else { return Ok(KeyHasher::xxh3(Seed::new(seed))) };
    match <[u8; 16]>::try_from(&secret[..]) {
        _ if seed != 0 => Err(PyValueError::new_err("a filter takes a seed or a secret, not both")),
        Ok(secret) => Ok(KeyHasher::keyed(secret)),
        Err(_) => {
            Err(PyValueError::new_err(format!("a secret has 16 bytes, not {}", secret.len())))
        }
    }
}

/// The error of a filter that has no room.
pub trait Refusal: Display + Send {
    /// Returns how many keys of the piece went in.
    fn accepted(&self) -> usize;

    /// Returns the exception that Python raises for it.
    fn to_exception(&self) -> PyErr {
        FullError::new_err(self.to_string())
    }
}

impl Refusal for ! {
    fn accepted(&self) -> usize {
        *self
    }
}

impl Refusal for bloom::FullError {
    fn accepted(&self) -> usize {
        self.accepted()
    }
}

impl Refusal for scalable_bloom::GrowthError {
    fn accepted(&self) -> usize {
        self.accepted()
    }
}

/// Sets the attribute `accepted` if the error is a `FullError`.
#[cold]
pub fn with_accepted(py: Python<'_>, error: PyErr, accepted: usize) -> PyErr {
    if error.is_instance_of::<FullError>(py) {
        _ = error.value(py).setattr("accepted", accepted);
    }
    error
}

/// Gives `insert` each piece of a batch, until it refuses one.
pub fn insert_pieces<E: Refusal>(
    batch: &Bound<'_, PyAny>,
    mut insert: impl FnMut(Keys<'_>) -> Result<(), E> + Send,
) -> PyResult<()> {
    let mut accepted = 0;
    let outcome = for_each_piece(batch, &mut |keys| {
        let outcome = insert(keys);
        accepted += outcome.as_ref().map_or_else(E::accepted, |()| with_keys!(keys => keys.len()));
        outcome.map_err(|refusal| refusal.to_exception())
    });
    outcome.map_err(|error| with_accepted(batch.py(), error, accepted))
}

/// Declares the common methods for a class that wraps a `Shared<$filter>`.
///
/// `$as_result` makes a `Result` of what the filter's `insert_many_into` returns.
macro_rules! filter_methods {
    ($class:ident, $filter:ty, $as_result:expr) => {
        const _: () = {
            use std::path::PathBuf;

            use bloom::{FixedBitSet, Insert, Statistics};
            use pyo3::exceptions::PyTypeError;
            use pyo3::pybacked::PyBackedBytes;
            use pyo3::types::{PyList, PyTuple};
            use $crate::errors::OrRaise;
            use $crate::filters::answers::Answers;
            use $crate::filters::common::{Refusal, hasher, insert_pieces, with_accepted};
            use $crate::input::{Value, for_each_piece, with_keys};
            use $crate::saving;

            saving::save_methods!($class, |this| this.0.read());

            #[pymethods]
            impl $class {
                fn __contains__(&self, key: &Bound<'_, PyAny>) -> PyResult<bool> {
                    let key = Value::of(key)?;
                    Ok(self.0.read().contains(&key))
                }

                /// Adds a key, and returns whether it was surely not there yet.
                #[pyo3(signature = (key, /))]
                fn add(&self, key: &Bound<'_, PyAny>) -> PyResult<bool> {
                    let value = Value::of(key)?;
                    let outcome = self.0.write().try_insert(&value);
                    outcome.map_err(|refusal| with_accepted(key.py(), Refusal::to_exception(&refusal), 0))
                }

                /// Adds the keys in order, and returns how many were new.
                ///
                /// If one raises an error, those before it have been added.
                fn update(&self, keys: &Bound<'_, PyAny>) -> PyResult<usize> {
                    let mut new = 0;
                    insert_pieces(keys, |keys| {
                        with_keys!(keys => self.0.write().try_insert_many(keys)).map(|count| new += count)
                    })?;
                    Ok(new)
                }

                /// Adds the keys in order, and returns for each whether it was new.
                fn add_many<'py>(&self, keys: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
                    let mut answers = Answers::default();
                    insert_pieces(keys, |keys| {
                        let mut new = FixedBitSet::new();
                        let outcome = with_keys!(keys => self.0.write().insert_many_into(keys, &mut new));
                        $as_result(outcome).map(|()| answers.push(new))
                    })?;
                    answers.into_list(keys.py())
                }

                /// Returns for each key whether the filter has it.
                fn contains_many<'py>(&self, keys: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
                    let mut answers = Answers::default();
                    for_each_piece(keys, &mut |keys| {
                        answers.push(with_keys!(keys => self.0.read().contains_many(keys)));
                        Ok(())
                    })?;
                    answers.into_list(keys.py())
                }

                /// Removes all keys.
                fn clear(&self) {
                    self.0.write().clear();
                }

                /// Returns a filter with the same keys, and memory of its own.
                fn copy(&self, py: Python<'_>) -> Self {
                    Self(Shared::new(py.detach(|| self.0.read().clone())))
                }

                /// The promised false-positive rate.
                #[getter]
                fn rate(&self) -> f64 {
                    self.0.read().promised_rate()
                }

                /// The size of the filter's bits.
                #[getter]
                fn size_in_bytes(&self) -> u64 {
                    Statistics::size_in_bytes(&*self.0.read())
                }

                /// Returns about how many distinct keys the filter holds.
                fn estimated_count(&self, py: Python<'_>) -> u64 {
                    py.detach(|| self.0.read().estimated_count())
                }

                /// Returns the chance that an absent key passes this very filter now.
                fn false_positive_rate(&self, py: Python<'_>) -> f64 {
                    py.detach(|| self.0.read().false_positive_rate())
                }

                /// Opens what `to_bytes` returned. Raises `FormatError` if it is damaged.
                #[staticmethod]
                #[pyo3(signature = (data, *, secret = None))]
                fn from_bytes(py: Python<'_>, data: PyBackedBytes, secret: Option<PyBackedBytes>) -> PyResult<Self> {
                    let keyed = secret.map(|secret| hasher(0, Some(secret))).transpose()?;
                    let filter = py.detach(|| match keyed {
                        Some(keyed) => <$filter>::from_bytes_with(&data, keyed),
                        None => <$filter>::from_bytes(&data),
                    });
                    Ok(Self(Shared::new(filter.or_raise()?)))
                }

                /// Opens what `save`, Rust or the command wrote. Raises `FormatError` if it is damaged.
                #[staticmethod]
                #[pyo3(signature = (path, *, secret = None))]
                fn load(py: Python<'_>, path: PathBuf, secret: Option<PyBackedBytes>) -> PyResult<Self> {
                    let keyed = secret.map(|secret| hasher(0, Some(secret))).transpose()?;
                    let filter = py.detach(|| {
                        saving::load(&path, |file| match keyed {
                            Some(keyed) => <$filter>::read_from_with(file, keyed),
                            None => <$filter>::read_from(file),
                        })
                    });
                    Ok(Self(Shared::new(filter?)))
                }

                fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyTuple>> {
                    if this.get().0.read().hasher().id().resolve(None).is_err() {
                        return Err(PyTypeError::new_err(
                            "a pickle would give away the filter's secret; use `to_bytes` and `from_bytes`",
                        ));
                    }
                    saving::reduce(this)
                }

                fn __copy__(&self, py: Python<'_>) -> Self {
                    self.copy(py)
                }

                fn __deepcopy__(&self, memo: &Bound<'_, PyAny>) -> Self {
                    self.copy(memo.py())
                }

                fn __bool__(&self) -> bool {
                    !self.0.read().is_empty()
                }

                fn __eq__(&self, other: &Self) -> bool {
                    std::ptr::eq(self, other) || *self.0.read() == *other.0.read()
                }

                fn __repr__(&self) -> String {
                    format!("<seen.{} at a rate of {:e}, in {} bytes>", stringify!($class), self.rate(), self.size_in_bytes())
                }
            }
        };
    };
}
pub(super) use filter_methods;
