//! Fingerprints to and from Python's ints.

use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyInt;
use simhash::Fingerprint;

use crate::errors::{IntoException, OrRaise};
use crate::input::wrong_type;

const WIDEST: u32 = 256;

pub fn to_int(py: Python<'_>, fingerprint: Fingerprint) -> PyResult<Bound<'_, PyAny>> {
    match u64::try_from(fingerprint) {
        Ok(narrow) => Ok(PyInt::new(py, narrow).into_any()),
        Err(_) => py
            .get_type::<PyInt>()
            .call_method1(intern!(py, "from_bytes"), (fingerprint.to_bytes(),)),
    }
}

/// Converts an integer of up to 64 bits. A negative one is 64 bits as a database's column holds them.
pub fn from_narrow(integer: i128, bits: u32) -> PyResult<Fingerprint> {
    if integer < 0 && !matches!(bits, 64 | WIDEST) {
        return Err(simhash::Error::Overflow(bits).into_exception());
    }
    Fingerprint::from_words([integer as u64, 0, 0, 0], bits).or_raise()
}

pub fn from_int(object: &Bound<'_, PyAny>, bits: u32) -> PyResult<Fingerprint> {
    let py = object.py();
    let narrow = object.extract::<u64>().map(i128::from);
    match narrow.or_else(|_| object.extract::<i64>().map(i128::from)) {
        Ok(integer) => from_narrow(integer, bits),
        Err(error) if error.is_instance_of::<PyTypeError>(py) => {
            Err(wrong_type("a fingerprint must be an int", object))
        }
        Err(_) => {
            let bytes = object.call_method1(intern!(py, "to_bytes"), (WIDEST / u8::BITS,));
            let bytes = bytes.map_err(|_| simhash::Error::Overflow(bits).into_exception())?;
            Fingerprint::from_bytes(bytes.extract()?, bits).or_raise()
        }
    }
}

/// Returns the number of bits in which two fingerprints of one scheme differ.
#[pyfunction]
pub fn distance(first: &Bound<'_, PyAny>, second: &Bound<'_, PyAny>) -> PyResult<u32> {
    from_int(first, WIDEST)?.distance(from_int(second, WIDEST)?).or_raise()
}
