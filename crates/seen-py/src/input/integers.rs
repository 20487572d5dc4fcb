//! Batches of integers, all at once.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use super::arrays::{Column, arrays_of, null_rows};
use super::convert_each;
use crate::errors::at_position;

/// Converts each integer of an array, or each object of another batch. `what` names one in an error.
pub fn convert_integers<'py, T>(
    batch: &Bound<'py, PyAny>,
    what: &str,
    from_integer: impl Fn(i128) -> PyResult<T>,
    from_object: impl FnMut(Bound<'py, PyAny>) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    let Some(arrays) = arrays_of(batch)? else { return convert_each(batch, what, from_object) };
    let mut converted = Vec::new();
    for array in arrays {
        let array = array?;
        let first_null = null_rows(&array).next();
        let values = Column::new(&array)?.values(0..array.len());
        for (row, value) in values.into_iter().enumerate() {
            let integer = value.as_integer().filter(|_| first_null != Some(row));
            let integer =
                integer.ok_or_else(|| PyTypeError::new_err(format!("each {what} must be an int")));
            let blame = |error| at_position(batch.py(), error, what, converted.len());
            converted.push(integer.and_then(&from_integer).map_err(blame)?);
        }
    }
    Ok(converted)
}
