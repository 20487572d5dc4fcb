//! Reading files of records, as the command does.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use seen_records::{Encoding, Format, RecordReader};

use crate::errors::IntoException;
use crate::input::convert_each;

/// Returns one str or path, or each of an iterable. `what` names one of them in an error.
pub fn one_or_many<'py, T: FromPyObjectOwned<'py>>(
    given: &Bound<'py, PyAny>,
    what: &str,
) -> PyResult<Vec<T>> {
    let convert = |value: Bound<'py, PyAny>| value.extract::<T>().map_err(Into::into);
    match convert(given.clone()) {
        Ok(value) => Ok(vec![value]),
        Err(error) if given.try_iter().is_err() => Err(error),
        Err(_) => convert_each(given, what, convert),
    }
}

/// An exception that can pass through the reader.
pub struct Raised(pub PyErr);

impl<E: IntoException> From<E> for Raised {
    fn from(error: E) -> Self {
        Self(error.into_exception())
    }
}

impl From<Raised> for PyErr {
    fn from(Raised(error): Raised) -> Self {
        error
    }
}

/// Returns the reader that keyword arguments ask for. They are named as the command's options are.
pub fn reader(options: Option<&Bound<'_, PyDict>>) -> PyResult<RecordReader> {
    let mut reader = RecordReader::default();
    for (name, value) in options.into_iter().flatten() {
        let unknown = || PyValueError::new_err(format!("there is no {name} called {value:?}"));
        match name.extract()? {
            "field" => reader.text_fields = one_or_many(&value, "field")?,
            "id" => reader.id_field = value.extract()?,
            "format" => reader.format = Some(Format::named(value.extract()?).ok_or_else(unknown)?),
            "encoding" => {
                reader.encoding = Some(Encoding::named(value.extract()?).ok_or_else(unknown)?);
            }
            "extension" => reader.extensions = one_or_many(&value, "extension")?,
            "skip_lines" => reader.title_lines = value.extract()?,
            "header" => reader.has_header = value.extract()?,
            "quoting" => reader.quoting = value.extract()?,
            "strip_html" => reader.strip_html = value.extract()?,
            "max_record_size" => reader.max_record_bytes = value.extract()?,
            _ => return Err(PyTypeError::new_err(format!("unexpected keyword argument {name:?}"))),
        }
    }
    Ok(reader)
}
