//! One string or integer of the caller's.

use bloom::{Hashed, Key, Sink};
use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use super::{plain, wrong_type};

/// A borrowed string or an integer. As a key, it is the same as that value in Rust.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Bytes(&'a [u8]),
    Unsigned(u64),
    Signed(i64),
    /// These are a `u128` and an `i128`, whose alignment would make every value larger.
    WideUnsigned([u8; 16]),
    WideSigned([u8; 16]),
}

impl<'a> Value<'a> {
    #[inline(always)]
    pub fn of(object: &'a Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(text) = object.cast_exact::<PyString>() {
            return Ok(Self::Bytes(text.to_str()?.as_bytes()));
        }
        if let Some(integer) = plain::signed(object) {
            return Ok(Self::Signed(integer));
        }
        Self::of_rarer_type(object)
    }

    #[inline(never)]
    fn of_rarer_type(object: &'a Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(bytes) = object.cast::<PyBytes>() {
            return Ok(Self::Bytes(bytes.as_bytes()));
        }
        if let Ok(text) = object.cast::<PyString>() {
            return Ok(Self::Bytes(text.to_str()?.as_bytes()));
        }
        match object.extract() {
            Ok(integer) => Ok(Self::Unsigned(integer)),
            Err(error) if error.is_instance_of::<PyTypeError>(object.py()) => {
                Err(wrong_type("a key must be a str, bytes or an int", object))
            }
            Err(_) => (object.extract().map(Self::Signed))
                .or_else(|_| object.extract().map(u128::to_ne_bytes).map(Self::WideUnsigned))
                .or_else(|_| object.extract().map(i128::to_ne_bytes).map(Self::WideSigned))
                .map_err(|_| PyOverflowError::new_err("a key that is an int must fit in 128 bits")),
        }
    }

    pub fn as_bytes(self) -> Option<&'a [u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }

    /// Returns an integer of up to 64 bits.
    pub fn as_integer(self) -> Option<i128> {
        match self {
            Self::Unsigned(integer) => Some(integer.into()),
            Self::Signed(integer) => Some(integer.into()),
            _ => None,
        }
    }
}

impl Key for Value<'_> {
    #[inline(always)]
    fn feed(&self, sink: Sink<'_>) -> Hashed {
        match *self {
            Self::Bytes(bytes) => sink.bytes(bytes),
            Self::Unsigned(integer) => integer.feed(sink),
            Self::Signed(integer) => integer.feed(sink),
            Self::WideUnsigned(bytes) => u128::from_ne_bytes(bytes).feed(sink),
            Self::WideSigned(bytes) => i128::from_ne_bytes(bytes).feed(sink),
        }
    }
}
