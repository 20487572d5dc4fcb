//! Batches of keys, a piece at a time.

use arrow_array::Array;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::arrays::{Column, arrays_of, null_rows};
use super::{Value, plain};
use crate::errors::at_position;
use crate::threads::Turns;

/// A piece has this many keys, which stay in the cache until they are hashed.
const PIECE: usize = 1 << 10;
/// An array is read for this many keys at a time without the GIL, and so without hearing of Ctrl-C.
const STRETCH: usize = 1 << 22;

/// Some keys of a batch. Those that need no conversion come as they are.
#[derive(Clone, Copy)]
pub enum Keys<'a> {
    Values(&'a [Value<'a>]),
    Strings(&'a [&'a [u8]]),
    Signed(&'a [i64]),
    Unsigned(&'a [u64]),
}

/// Runs one body on some [`Keys`] as a slice, compiled for each type.
macro_rules! with_keys {
    ($keys:ident => $body:expr) => {
        match $keys {
            $crate::input::Keys::Values($keys) => $body,
            $crate::input::Keys::Strings($keys) => $body,
            $crate::input::Keys::Signed($keys) => $body,
            $crate::input::Keys::Unsigned($keys) => $body,
        }
    };
}
pub(crate) use with_keys;

/// A visitor must not touch Python. It may be called without the GIL, or with keys that a list lends.
type Visit<'a> = dyn FnMut(Keys<'_>) -> PyResult<()> + Send + 'a;

/// Visits the keys in order, with or without the GIL. At a bad key, all before it have been visited.
pub fn for_each_piece(batch: &Bound<'_, PyAny>, visit: &mut Visit<'_>) -> PyResult<()> {
    let py = batch.py();
    if let Ok(list) = batch.cast_exact::<PyList>() {
        return visit_list(list, visit);
    }
    let Some(arrays) = arrays_of(batch)? else {
        return visit_objects(py, batch.try_iter()?, 0, visit);
    };
    let mut done = 0;
    for array in arrays {
        let array = array?;
        let first_null = null_rows(&array).next();
        visit_array(py, &array.slice(0, first_null.unwrap_or(array.len())), visit)?;
        if let Some(row) = first_null {
            let error =
                PyTypeError::new_err("a key must not be null; drop or fill the nulls first");
            return Err(at_position(py, error, "key", done + row));
        }
        done += array.len();
    }
    Ok(())
}

fn visit_list(list: &Bound<'_, PyList>, visit: &mut Visit<'_>) -> PyResult<()> {
    let (mut done, mut turns) = (0, Turns::new(list.py()));
    loop {
        turns.before(done)?;
        let items = done..list.len().min(done + PIECE);
        match plain::with_keys_of(list, items.clone(), &mut *visit) {
            Some(outcome) => outcome?,
            None => return visit_objects(list.py(), list.iter().skip(done).map(Ok), done, visit),
        }
        done = items.end;
    }
}

/// Visits the objects that follow the first `done` of a batch.
fn visit_objects<'py>(
    py: Python<'py>,
    mut objects: impl Iterator<Item = PyResult<Bound<'py, PyAny>>>,
    mut done: usize,
    visit: &mut Visit<'_>,
) -> PyResult<()> {
    let (mut piece, mut turns) = (Vec::new(), Turns::new(py));
    loop {
        piece.clear();
        let iterating = objects
            .by_ref()
            .take(PIECE)
            .try_for_each(|object| object.map(|object| piece.push(object)));
        let mut values = Vec::with_capacity(piece.len());
        let converting =
            piece.iter().try_for_each(|object| Value::of(object).map(|value| values.push(value)));
        visit(Keys::Values(&values))?;
        done += values.len();
        converting.map_err(|error| at_position(py, error, "key", done))?;
        iterating?;
        if piece.len() < PIECE {
            return Ok(());
        }
        turns.before(done)?;
    }
}

fn visit_array(py: Python<'_>, array: &dyn Array, visit: &mut Visit<'_>) -> PyResult<()> {
    let column = Column::new(array)?;
    for start in (0..array.len()).step_by(STRETCH) {
        let end = array.len().min(start + STRETCH);
        let mut pieces = (start..end).step_by(PIECE).map(|start| start..end.min(start + PIECE));
        py.detach(|| pieces.try_for_each(|rows| column.with_rows(rows, &mut *visit)))?;
        py.check_signals()?;
    }
    Ok(())
}
