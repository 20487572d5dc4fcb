//! Saving values in files, and opening them again.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use seen_core::envelope::{self, FormatError, Save};

use crate::errors::{IntoException, OrRaise, os_error};

/// Replaces a file. Whatever happens, it is then the whole old one or the whole new one.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> PyResult<()>) -> PyResult<()> {
    let blame = |error| os_error(error, path);
    // A link stays a link, and a device is no file to replace.
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    if target.exists() && !target.is_file() {
        return write(&mut File::create(target).map_err(blame)?);
    }
    let mut file = AtomicWriteFile::open(target).map_err(blame)?;
    write(&mut file)?;
    file.commit().map_err(blame)
}

pub fn save(value: &impl Save, path: &Path) -> PyResult<()> {
    replace(path, |file| {
        envelope::write_to(value, BufWriter::new(file)).map_err(|error| os_error(error, path))
    })
}

/// Reads a file that holds one value and nothing else.
pub fn load<T, E: IntoException>(
    path: &Path,
    read: impl FnOnce(&mut dyn Read) -> Result<T, E>,
) -> PyResult<T> {
    let mut file = BufReader::new(File::open(path).map_err(|error| os_error(error, path))?);
    let value = read(&mut file).or_raise()?;
    match file.fill_buf()? {
        [] => Ok(value),
        _ => Err(FormatError::TrailingBytes.into_exception()),
    }
}

/// Returns what pickles an object by its `to_bytes` and `from_bytes`.
pub fn reduce<'py>(object: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyTuple>> {
    let (open, bytes) =
        (object.get_type().getattr("from_bytes")?, object.call_method0("to_bytes")?);
    (open, (bytes,)).into_pyobject(object.py())
}

/// Declares `to_bytes` and `save` for a class, given how to reach its saved value.
macro_rules! save_methods {
    ($class:ty, |$this:ident| $value:expr) => {
        #[pymethods]
        impl $class {
            /// Returns the bytes that `save` writes. They are the same on every platform.
            fn to_bytes(&self, py: Python<'_>) -> Vec<u8> {
                let $this = self;
                py.detach(|| $value.to_bytes())
            }

            /// Replaces the file at `path` atomically. The Rust crates read the same files.
            fn save(&self, py: Python<'_>, path: std::path::PathBuf) -> PyResult<()> {
                let $this = self;
                py.detach(|| $crate::saving::save(&*$value, &path))
            }
        }
    };
}
pub(crate) use save_methods;

/// Declares `from_bytes`, `load` and pickling for a class that is made from one Rust value.
macro_rules! open_methods {
    ($class:ty, $value:ty) => {
        #[pymethods]
        impl $class {
            /// Opens what `to_bytes` returned. Raises `FormatError` if it is damaged.
            #[staticmethod]
            fn from_bytes(py: Python<'_>, data: pyo3::pybacked::PyBackedBytes) -> PyResult<Self> {
                py.detach(|| <$value>::from_bytes(&data)).map(Self::from).or_raise()
            }

            /// Opens what `save` wrote. Raises `FormatError` if it is damaged.
            #[staticmethod]
            fn load(py: Python<'_>, path: std::path::PathBuf) -> PyResult<Self> {
                py.detach(|| $crate::saving::load(&path, |file| <$value>::read_from(file)))
                    .map(Self::from)
            }

            fn __reduce__<'py>(
                this: &Bound<'py, Self>,
            ) -> PyResult<Bound<'py, pyo3::types::PyTuple>> {
                $crate::saving::reduce(this)
            }
        }
    };
}
pub(crate) use open_methods;
