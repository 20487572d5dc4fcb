//! Reading the caller's values where they lie, one at a time or in batches.

mod arrays;
mod integers;
mod keys;
mod plain;
mod texts;
mod value;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyString};

use crate::errors::at_position;
use crate::threads::Turns;
pub use arrays::Column;
pub use integers::convert_integers;
pub(crate) use keys::with_keys;
pub use keys::{Keys, for_each_piece};
pub use texts::{Nulls, bytes_of, with_ids, with_texts};
pub use value::Value;

/// Returns the error for an object of the wrong type, as in "each text must be a str, not int".
pub fn wrong_type(expectation: &str, object: &Bound<'_, PyAny>) -> PyErr {
    match object.get_type().name() {
        Ok(name) => PyTypeError::new_err(format!("{expectation}, not {name}")),
        Err(error) => error,
    }
}

/// Refuses what can be iterated, but is never meant as a batch.
pub fn check_is_batch(batch: &Bound<'_, PyAny>) -> PyResult<()> {
    if batch.is_instance_of::<PyString>()
        || batch.is_instance_of::<PyBytes>()
        || batch.is_instance_of::<PyByteArray>()
    {
        return Err(wrong_type("a batch must be a list, an array or another iterable", batch));
    }
    Ok(())
}

/// Converts each object of an iterable. `what` names one of them in an error.
pub fn convert_each<'py, T>(
    batch: &Bound<'py, PyAny>,
    what: &str,
    mut convert: impl FnMut(Bound<'py, PyAny>) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    check_is_batch(batch)?;
    let (py, mut turns) = (batch.py(), Turns::new(batch.py()));
    let convert = |(position, object): (usize, PyResult<_>)| {
        turns.before(position)?;
        convert(object?).map_err(|error| at_position(py, error, what, position))
    };
    batch.try_iter()?.enumerate().map(convert).collect()
}
