//! From texts and tokens to fingerprints.

use std::cell::Cell;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyList, PyMapping, PyString};
use simhash::SimHasher;

use super::Scheme;
use super::integers::to_int;
use crate::errors::OrRaise;
use crate::input::{Nulls, bytes_of, convert_each, with_texts, wrong_type};
use crate::threads::{self, Turns};

/// A text of fewer bytes takes less time than winning the GIL back might.
const SHORT_TEXT_BYTES: usize = 16 << 10;

/// Runs `work` with this thread's last hasher if it has the scheme, since its buffers are warm.
fn with_hasher<T>(scheme: &Scheme, work: impl FnOnce(&mut SimHasher) -> T) -> PyResult<T> {
    thread_local!(static LAST: Cell<Option<Box<SimHasher>>> = const { Cell::new(None) });
    let mut hasher = match LAST.take() {
        Some(hasher) if hasher.scheme() == scheme.rust => hasher,
        _ => Box::new(scheme.hasher()?),
    };
    let result = work(&mut hasher);
    LAST.set(Some(hasher));
    Ok(result)
}

/// Returns a text's SimHash. Similar texts differ in few of its bits.
///
/// `scheme` is a Scheme or the name of one, and "default" if it is left out. 64 bits find only
/// near-identical long texts; short ones need 256.
#[pyfunction]
#[pyo3(signature = (text, scheme = None, *, bits = None))]
pub fn fingerprint<'py>(
    py: Python<'py>,
    text: &str,
    scheme: Option<&Bound<'py, PyAny>>,
    bits: Option<u32>,
) -> PyResult<Bound<'py, PyAny>> {
    let fingerprint = with_hasher(&Scheme::of(scheme, bits)?, |hasher| match text.len() {
        ..SHORT_TEXT_BYTES => hasher.fingerprint(text),
        _ => py.detach(|| hasher.fingerprint(text)),
    })?;
    to_int(py, fingerprint)
}

/// Returns the fingerprint of each text, using all cores.
#[pyfunction]
#[pyo3(signature = (texts, scheme = None, *, bits = None))]
pub fn fingerprint_many<'py>(
    texts: &Bound<'py, PyAny>,
    scheme: Option<&Bound<'py, PyAny>>,
    bits: Option<u32>,
) -> PyResult<Bound<'py, PyList>> {
    let (py, hasher) = (texts.py(), Scheme::of(scheme, bits)?.hasher()?);
    let fingerprints = with_texts(texts, Nulls::AreRefused, |texts| {
        threads::run(py, bytes_of(texts), || hasher.fingerprint_many(texts))
    })?;
    let (list, mut turns) = (PyList::empty(py), Turns::new(py));
    for (position, fingerprint) in fingerprints.into_iter().enumerate() {
        turns.before(position)?;
        list.append(to_int(py, fingerprint)?)?;
    }
    Ok(list)
}

/// A token's weight. Whole ones are summed exactly.
#[derive(Clone, Copy, FromPyObject)]
enum Weight {
    Whole(i64),
    Fractional(f64),
}

fn weighted_token(object: Bound<'_, PyAny>) -> PyResult<(PyBackedStr, Option<Weight>)> {
    if object.is_instance_of::<PyString>() {
        return Ok((object.extract()?, None));
    }
    let pair = object.extract::<[Bound<'_, PyAny>; 2]>();
    pair.and_then(|[token, weight]| Ok((token.extract()?, Some(weight.extract()?))))
        .map_err(|_| wrong_type("a token must be a str, or a pair of a str and a number", &object))
}

/// Returns the fingerprint of your own tokens, each a feature exactly as given.
///
/// They are strs, pairs of a str and its weight, or a dict of weights. Among pairs, a bare str weighs 1.
#[pyfunction]
#[pyo3(signature = (tokens, scheme = None, *, bits = None))]
pub fn fingerprint_tokens<'py>(
    tokens: &Bound<'py, PyAny>,
    scheme: Option<&Bound<'py, PyAny>>,
    bits: Option<u32>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = tokens.py();
    let tokens = match tokens.cast::<PyMapping>() {
        Ok(weights) => convert_each(weights.items()?.as_any(), "token", weighted_token)?,
        Err(_) => convert_each(tokens, "token", weighted_token)?,
    };
    let weighted =
        || tokens.iter().map(|(token, weight)| (token, weight.unwrap_or(Weight::Whole(1))));
    let whole = weighted().map(|(token, weight)| match weight {
        Weight::Whole(weight) => Some((token, weight)),
        Weight::Fractional(_) => None,
    });
    let fractional = weighted().map(|(token, weight)| match weight {
        Weight::Whole(weight) => (token, weight as f64),
        Weight::Fractional(weight) => (token, weight),
    });
    let fingerprint = with_hasher(&Scheme::of(scheme, bits)?, |hasher| {
        if tokens.iter().all(|(_, weight)| weight.is_none()) {
            return Ok(hasher.fingerprint_tokens(tokens.iter().map(|(token, _)| token)));
        }
        match whole.collect::<Option<Vec<_>>>() {
            Some(whole) => hasher.fingerprint_weighted(whole),
            None => hasher.fingerprint_weighted_f64(fractional),
        }
    })?;
    to_int(py, fingerprint.or_raise()?)
}
