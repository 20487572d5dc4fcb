//! A yes or a no for each key of a batch, on its way to Python.

use bloom::FixedBitSet;
use pyo3::prelude::*;
use pyo3::types::{PyList, PySequence};

#[derive(Default)]
pub struct Answers {
    pieces: Vec<FixedBitSet>,
}

impl Answers {
    pub fn push(&mut self, piece: FixedBitSet) {
        self.pieces.push(piece);
    }

    /// Makes a list of bools. Repeating the commoner answer is far quicker than setting each.
    pub fn into_list(self, py: Python<'_>) -> PyResult<Bound<'_, PyList>> {
        let len: usize = self.pieces.iter().map(FixedBitSet::len).sum();
        let yeses: usize = self.pieces.iter().map(|piece| piece.count_ones(..)).sum();
        let commoner = yeses > len / 2;
        let one = PyList::new(py, [commoner])?.into_any().cast_into::<PySequence>()?;
        let (list, mut start) = (one.repeat(len)?.into_any().cast_into::<PyList>()?, 0);
        for mut piece in self.pieces {
            if commoner {
                piece.toggle_range(..);
            }
            piece.ones().try_for_each(|index| list.set_item(start + index, !commoner))?;
            start += piece.len();
        }
        Ok(list)
    }
}
