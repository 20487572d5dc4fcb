//! Batches of texts, all at once.

use arrow_array::{Array, ArrayRef};
use pyo3::exceptions::{PyTypeError, PyUnicodeError};
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::arrays::{Column, arrays_of, null_rows};
use super::{convert_each, wrong_type};
use crate::errors::at_position;
use crate::threads::Turns;

/// What a null or `None` in a batch of texts stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Nulls {
    AreEmpty,
    AreRefused,
}

/// Returns about how much work some texts are, in bytes.
pub fn bytes_of(texts: &[&str]) -> usize {
    texts.iter().map(|text| text.len() + size_of::<&str>()).sum()
}

/// Gives `work` the texts of a batch, which are borrowed from it.
pub fn with_texts<T>(
    batch: &Bound<'_, PyAny>,
    nulls: Nulls,
    work: impl FnOnce(&[&str]) -> PyResult<T>,
) -> PyResult<T> {
    with_strings(batch, "text", nulls, work)
}

/// Gives `work` a batch of ids, which must be strs.
pub fn with_ids<T>(
    batch: &Bound<'_, PyAny>,
    work: impl FnOnce(&[&str]) -> PyResult<T>,
) -> PyResult<T> {
    with_strings(batch, "id", Nulls::AreRefused, work)
}

/// `what` names one of the strings in an error.
fn with_strings<T>(
    batch: &Bound<'_, PyAny>,
    what: &str,
    nulls: Nulls,
    work: impl FnOnce(&[&str]) -> PyResult<T>,
) -> PyResult<T> {
    let py = batch.py();
    if let Some(arrays) = arrays_of(batch)? {
        let (arrays, mut texts) = (arrays.collect::<PyResult<Vec<ArrayRef>>>()?, Vec::new());
        for array in &arrays {
            py.detach(|| append_array(array, what, nulls, &mut texts))
                .map_err(|error| at_position(py, error, what, texts.len()))?;
            py.check_signals()?;
        }
        return work(&texts);
    }
    let objects = convert_each(batch, what, Ok)?;
    let (mut texts, mut turns) = (Vec::with_capacity(objects.len()), Turns::new(py));
    for (position, object) in objects.iter().enumerate() {
        turns.before(position)?;
        texts.push(
            text_of(object, what, nulls).map_err(|error| at_position(py, error, what, position))?,
        );
    }
    work(&texts)
}

fn text_of<'a>(object: &'a Bound<'_, PyAny>, what: &str, nulls: Nulls) -> PyResult<&'a str> {
    match object.cast::<PyString>() {
        Ok(text) => text.to_str(),
        Err(_) if object.is_none() && nulls == Nulls::AreEmpty => Ok(""),
        Err(_) => Err(wrong_type(&format!("each {what} must be a str"), object)),
    }
}

fn append_array<'a>(
    array: &'a dyn Array,
    what: &str,
    nulls: Nulls,
    texts: &mut Vec<&'a str>,
) -> PyResult<()> {
    let refuse = |found| PyTypeError::new_err(format!("each {what} must be a str, not {found}"));
    let (values, mut null_rows) =
        (Column::new(array)?.values(0..array.len()), null_rows(array).peekable());
    for (row, value) in values.into_iter().enumerate() {
        texts.push(match (null_rows.next_if_eq(&row), value.as_bytes()) {
            (Some(_), _) if nulls == Nulls::AreEmpty => "",
            (Some(_), _) => return Err(refuse("null")),
            (None, None) => return Err(refuse("an integer")),
            // Readers of Parquet pass on whatever bytes a column of strings has.
            (None, Some(bytes)) => simdutf8::basic::from_utf8(bytes)
                .map_err(|_| PyUnicodeError::new_err(format!("the {what} is not UTF-8")))?,
        });
    }
    Ok(())
}
