//! The commonest keys, read through Python's C interface. `PyO3`'s safe way counts a reference to each
//! item of a list, and raises an exception for each large int, which more than doubles the time.

#![expect(unsafe_code, reason = "it calls Python's C interface")]

use std::ops::Range;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList, PyString};

use super::Keys;

/// Returns the value of an object that is an int and fits an `i64`.
#[inline(always)]
pub fn signed(object: &Bound<'_, PyAny>) -> Option<i64> {
    let (integer, mut overflow) =
        (object.is_exact_instance_of::<PyInt>().then(|| object.as_ptr())?, 0);
    // SAFETY: The object is a live int, for which the call raises nothing.
    let value = unsafe { ffi::PyLong_AsLongLongAndOverflow(integer, &raw mut overflow) };
    (overflow == 0).then_some(value)
}

/// Gives `visit` some items of a list, if they are all strs, or all ints that fit an `i64`.
///
/// `visit` must not touch Python, which it could only do by attaching anew.
pub fn with_keys_of<T>(
    list: &Bound<'_, PyList>,
    items: Range<usize>,
    visit: impl FnOnce(Keys<'_>) -> T + Send,
) -> Option<T> {
    if items.is_empty() || items.end > list.len() {
        return None;
    }
    // SAFETY: Each index lies within the list, which owns the item for as long as no Python code runs.
    // This thread keeps the GIL, the only reading that could run code is one that fails and so ends
    // this function, and no visitor in this crate touches Python.
    let item = |index| unsafe {
        Borrowed::from_ptr(list.py(), ffi::PyList_GetItem(list.as_ptr(), index as ffi::Py_ssize_t))
    };
    if item(items.start).is_exact_instance_of::<PyInt>() {
        let mut integers = vec![0; items.len()];
        for (slot, index) in integers.iter_mut().zip(items) {
            *slot = signed(&item(index))?;
        }
        return Some(visit(Keys::Signed(&integers)));
    }
    let mut strings: Vec<&[u8]> = vec![&[]; items.len()];
    for (slot, index) in strings.iter_mut().zip(items) {
        let (string, mut len) = (item(index).cast_exact::<PyString>().ok()?, 0);
        // SAFETY: The object is a live str.
        let start = unsafe { ffi::PyUnicode_AsUTF8AndSize(string.as_ptr(), &raw mut len) };
        if start.is_null() {
            // The slow way will meet the same error, and report it.
            PyErr::take(list.py());
            return None;
        }
        // SAFETY: A str keeps these bytes unchanged for as long as it lives.
        *slot = unsafe { std::slice::from_raw_parts(start.cast(), len as usize) };
    }
    Some(visit(Keys::Strings(&strings)))
}
