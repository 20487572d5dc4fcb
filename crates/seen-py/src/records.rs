//! Reading files of records, as the command does.

use std::path::PathBuf;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use seen_records::{Encoding, Format, RecordReader};

use crate::errors::IntoException;

/// One value, or a list of them.
#[derive(FromPyObject)]
pub enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

pub type Paths = OneOrMany<PathBuf>;

impl<T> OneOrMany<T> {
    pub fn into_vec(self) -> Vec<T> {
        match self {
            Self::One(value) => vec![value],
            Self::Many(values) => values,
        }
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
            "field" => reader.text_fields = value.extract::<OneOrMany<String>>()?.into_vec(),
            "id" => reader.id_field = value.extract()?,
            "format" => reader.format = Some(Format::named(value.extract()?).ok_or_else(unknown)?),
            "encoding" => {
                reader.encoding = Some(Encoding::named(value.extract()?).ok_or_else(unknown)?);
            }
            "extension" => reader.extensions = value.extract::<OneOrMany<String>>()?.into_vec(),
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
