//! The crates' errors as Python's usual exceptions.

use std::io;
use std::path::Path;

use pyo3::exceptions::{
    PyBlockingIOError, PyMemoryError, PyOSError, PyOverflowError, PyPermissionError, PyValueError,
};
use pyo3::prelude::*;
use seen_records::Problem;

pyo3::create_exception!(
    seen,
    FormatError,
    PyValueError,
    "Saved bytes are damaged, or hold something else."
);
pyo3::create_exception!(
    seen,
    FullError,
    PyOverflowError,
    "A filter has no room for a key, and still finds all earlier ones.\n\n\
     `accepted` is the number of keys from the start of the batch that went in."
);

pub trait IntoException {
    fn into_exception(self) -> PyErr;
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: IntoException> OrRaise<T> for Result<T, E> {
    #[inline]
    fn or_raise(self) -> PyResult<T> {
        self.map_err(E::into_exception)
    }
}

/// Returns the exception that `open` would raise, with its number and the path.
pub fn os_error(error: io::Error, path: &Path) -> PyErr {
    match error.raw_os_error().filter(|_| cfg!(unix)) {
        Some(number) => {
            let message = error.to_string().replace(&format!(" (os error {number})"), "");
            PyOSError::new_err((number, message, path.as_os_str().to_owned()))
        }
        None => io::Error::new(error.kind(), format!("{}: {error}", path.display())).into(),
    }
}

/// Adds to an exception where in a batch it arose, as in "at key 3".
pub fn at_position(py: Python<'_>, error: PyErr, what: &str, position: usize) -> PyErr {
    _ = error.add_note(py, format!("at {what} {position} of the batch, counting from 0"));
    error
}

impl IntoException for bloom::FormatError {
    fn into_exception(self) -> PyErr {
        match self {
            Self::Io(error) => error.into(),
            Self::OutOfMemory(_) => PyMemoryError::new_err(self.to_string()),
            _ => FormatError::new_err(self.to_string()),
        }
    }
}

impl IntoException for bloom::Error {
    fn into_exception(self) -> PyErr {
        match self {
            Self::Format(error) => error.into_exception(),
            Self::OutOfMemory(_) => PyMemoryError::new_err(self.to_string()),
            Self::Hasher(bloom::HasherError::NotSupplied(_)) => {
                PyValueError::new_err("the filter has a secret; pass it as `secret`")
            }
            _ => PyValueError::new_err(self.to_string()),
        }
    }
}

impl IntoException for scalable_bloom::Error {
    fn into_exception(self) -> PyErr {
        match self {
            Self::Filter(error) => error.into_exception(),
            _ => PyValueError::new_err(self.to_string()),
        }
    }
}

impl IntoException for simhash::Error {
    fn into_exception(self) -> PyErr {
        match self {
            Self::Format(error) => error.into_exception(),
            Self::ModelNeeded => {
                PyValueError::new_err("the scheme weighs by a model; make it with `Scheme(idf=…)`")
            }
            _ => PyValueError::new_err(self.to_string()),
        }
    }
}

impl IntoException for neardup::Error {
    fn into_exception(self) -> PyErr {
        match self {
            Self::Format(error) => error.into_exception(),
            Self::Io(error) => error.into(),
            Self::Scratch { .. } => PyOSError::new_err(self.to_string()),
            Self::Budget { .. } => PyMemoryError::new_err(self.to_string()),
            Self::Busy => PyBlockingIOError::new_err(self.to_string()),
            Self::ReadOnly => PyPermissionError::new_err(self.to_string()),
            _ => PyValueError::new_err(self.to_string()),
        }
    }
}

impl IntoException for seen_passages::Error {
    fn into_exception(self) -> PyErr {
        match self {
            Self::Filter(error) => error.into_exception(),
            Self::NotParagraphs => FormatError::new_err(self.to_string()),
            _ => PyValueError::new_err(self.to_string()),
        }
    }
}

impl IntoException for seen_records::Error {
    fn into_exception(self) -> PyErr {
        match self.problem() {
            Problem::Io(cause) | Problem::Output(cause) => {
                io::Error::new(cause.kind(), self.to_string()).into()
            }
            _ => PyValueError::new_err(self.to_string()),
        }
    }
}
