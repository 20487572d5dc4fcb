//! Arrow and NumPy arrays, read in place.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type, UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, new_null_array};
use arrow_schema::DataType;
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyException, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3_arrow::{PyArray, PyArrayReader};

use super::{Keys, Value, check_is_batch};

/// The arrays of a batch, one after another.
pub type Arrays = Box<dyn Iterator<Item = PyResult<ArrayRef>>>;

/// Returns the arrays of a batch, or `None` if it has to be iterated.
pub fn arrays_of(batch: &Bound<'_, PyAny>) -> PyResult<Option<Arrays>> {
    check_is_batch(batch)?;
    let py = batch.py();
    if batch.hasattr(intern!(py, "__arrow_c_array__"))? || is_plain_integers(batch)? {
        return Ok(only(batch.extract::<PyArray>()?.into_inner().0));
    }
    if !batch.hasattr(intern!(py, "__arrow_c_stream__"))? || is_polars_objects(batch)? {
        return Ok(None);
    }
    let stream = match batch.extract::<PyArrayReader>() {
        // Iterating a table would give the names of its columns.
        Err(_) if batch.hasattr(intern!(py, "columns"))? => return Err(is_a_table()),
        // Arrow has no type for mixed objects or wide integers, and pandas may lack the pyarrow to export.
        Err(error) if error.is_instance_of::<PyException>(py) => return Ok(None),
        stream => stream?.into_reader()?,
    };
    if stream.field().data_type().is_null() {
        // Polars gives a column without a type a buffer, which Arrow's format does not allow.
        return Ok(only(new_null_array(&DataType::Null, batch.len()?)));
    }
    Ok(Some(Box::new(
        stream.map(|array| array.map_err(|error| PyValueError::new_err(error.to_string()))),
    )))
}

fn is_a_table() -> PyErr {
    PyTypeError::new_err("a batch must be one column, not a table")
}

/// Polars exports a column of Python objects as their addresses, with nothing to tell them from bytes.
fn is_polars_objects(batch: &Bound<'_, PyAny>) -> PyResult<bool> {
    let Some(dtype) = batch.getattr_opt(intern!(batch.py(), "dtype"))? else { return Ok(false) };
    Ok(dtype.str()? == "Object")
}

fn only(array: ArrayRef) -> Option<Arrays> {
    Some(Box::new(std::iter::once(Ok(array))))
}

/// Returns whether a batch is a buffer of integers, one behind another and in the processor's own form.
fn is_plain_integers(batch: &Bound<'_, PyAny>) -> PyResult<bool> {
    let Ok(buffer) = PyUntypedBuffer::get(batch) else { return Ok(false) };
    Ok(matches!(buffer.format().to_bytes(), [code] if b"bBhHiIlLqQ".contains(code))
        && buffer.dimensions() == 1
        && buffer.is_c_contiguous()
        // The buffer of a masked array shows the values that it hides.
        && !batch.hasattr(intern!(batch.py(), "mask"))?)
}

/// Returns the values of some rows.
type Reader<'a, T> = Box<dyn Fn(Range<usize>) -> Vec<T> + Send + Sync + 'a>;

/// The values of an array of strings or of integers. A null has some value of the array's type.
pub enum Column<'a> {
    Strings(Reader<'a, &'a [u8]>),
    Signed(&'a [i64]),
    Unsigned(&'a [u64]),
    /// These are narrow integers, or categories.
    Others(Reader<'a, Value<'a>>),
}

impl<'a> Column<'a> {
    pub fn new(array: &'a dyn Array) -> PyResult<Self> {
        macro_rules! strings {
            ($array:expr) => {{
                let array = $array;
                Self::Strings(Box::new(move |rows| {
                    rows.map(|row| array.value(row).as_ref()).collect()
                }))
            }};
        }
        Ok(match array.data_type() {
            DataType::Utf8 => strings!(array.as_string::<i32>()),
            DataType::LargeUtf8 => strings!(array.as_string::<i64>()),
            DataType::Utf8View => strings!(array.as_string_view()),
            DataType::Binary => strings!(array.as_binary::<i32>()),
            DataType::LargeBinary => strings!(array.as_binary::<i64>()),
            DataType::BinaryView => strings!(array.as_binary_view()),
            DataType::FixedSizeBinary(_) => strings!(array.as_fixed_size_binary()),
            DataType::Int8 => Self::narrow::<Int8Type>(array),
            DataType::Int16 => Self::narrow::<Int16Type>(array),
            DataType::Int32 => Self::narrow::<Int32Type>(array),
            DataType::Int64 => Self::Signed(array.as_primitive::<Int64Type>().values()),
            DataType::UInt8 => Self::narrow::<UInt8Type>(array),
            DataType::UInt16 => Self::narrow::<UInt16Type>(array),
            DataType::UInt32 => Self::narrow::<UInt32Type>(array),
            DataType::UInt64 => Self::Unsigned(array.as_primitive::<UInt64Type>().values()),
            // An empty column, or one of nothing but nulls, often has no better type than this or floats.
            _ if array.logical_null_count() == array.len() => {
                Self::Strings(Box::new(|rows| vec![&[]; rows.len()]))
            }
            DataType::Dictionary(..) => {
                let (dictionary, categories) =
                    (array.as_any_dictionary(), array.as_any_dictionary().values());
                let categories = Self::new(categories)?.values(0..categories.len());
                let indices = dictionary.normalized_keys();
                Self::Others(Box::new(move |rows| {
                    indices[rows].iter().map(|&index| categories[index]).collect()
                }))
            }
            DataType::Struct(_) => return Err(is_a_table()),
            other => {
                let hint = match other.is_floating() {
                    true => "; pandas makes floats of integers among which is a null",
                    false => "",
                };
                let message =
                    format!("an array must hold strings, bytes or integers, not {other}{hint}");
                return Err(PyTypeError::new_err(message));
            }
        })
    }

    fn narrow<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &'a dyn Array) -> Self {
        let integers = array.as_primitive::<T>().values();
        Self::Others(Box::new(|rows| {
            integers[rows].iter().map(|&integer| Value::Signed(integer.into())).collect()
        }))
    }

    /// Gives `visit` some rows as keys, in the form that is quickest to hash.
    pub fn with_rows<T>(&self, rows: Range<usize>, visit: impl FnOnce(Keys<'_>) -> T) -> T {
        match self {
            Self::Strings(read) => visit(Keys::Strings(&read(rows))),
            Self::Signed(integers) => visit(Keys::Signed(&integers[rows])),
            Self::Unsigned(integers) => visit(Keys::Unsigned(&integers[rows])),
            Self::Others(read) => visit(Keys::Values(&read(rows))),
        }
    }

    pub fn values(&self, rows: Range<usize>) -> Vec<Value<'a>> {
        match self {
            Self::Strings(read) => read(rows).into_iter().map(Value::Bytes).collect(),
            Self::Signed(integers) => integers[rows].iter().copied().map(Value::Signed).collect(),
            Self::Unsigned(integers) => {
                integers[rows].iter().copied().map(Value::Unsigned).collect()
            }
            Self::Others(read) => read(rows),
        }
    }
}

/// Returns the rows of an array that are null.
pub fn null_rows(array: &dyn Array) -> impl Iterator<Item = usize> + use<> {
    let nulls = array.logical_nulls().filter(|nulls| nulls.null_count() > 0);
    nulls.into_iter().flat_map(|nulls| (0..nulls.len()).filter(move |&row| nulls.is_null(row)))
}
