//! The steps of distributed deduplication, from Arrow batches to Arrow batches.

use std::sync::Arc;

use arrow_array::builder::{BinaryBuilder, Int8Builder, Int64Builder};
use arrow_array::{ArrayRef, BinaryArray, Float32Array, Int64Array, RecordBatch};
use neardup::Error;
use neardup::distributed::{self, Outcome, Row, Step};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3_arrow::PyRecordBatch;

use crate::dedup::settings;
use crate::errors::IntoException;
use crate::input::{Column, Value};
use crate::threads;

/// A batch ends once it has this many bytes, since one row may bring many long ones.
const MOST_BATCH_BYTES: usize = 8 << 20;
/// Flipping this bit makes the bytes of a signed id sort as it does.
const SIGN: i64 = i64::MIN;

fn step_named(name: &str) -> PyResult<Step> {
    let step = Step::ALL.into_iter().find(|step| format!("{step:?}") == name);
    step.ok_or_else(|| PyValueError::new_err(format!("there is no step {name:?}")))
}

/// Returns the number that stands for a step in the column `step`.
#[pyfunction]
pub fn step_code(name: &str) -> PyResult<i8> {
    Ok(step_named(name)? as i8)
}

fn integer_id(id: &[u8]) -> i64 {
    i64::from_be_bytes(id.try_into().expect("the ids are integers")) ^ SIGN
}

/// The rows that a worker has made since its last batch.
#[derive(Default)]
struct Output {
    steps: Int8Builder,
    groups: Int64Builder,
    keys: BinaryBuilder,
    values: BinaryBuilder,
    outcomes: Vec<Outcome>,
    bytes: usize,
}

impl Output {
    fn push(&mut self, row: Row<'_>) {
        self.bytes += row.key.len() + row.value.len();
        if let Some(outcome) = Outcome::of(row) {
            return self.outcomes.push(outcome);
        }
        self.steps.append_value(row.step as i8);
        self.groups.append_value(row.group as i64);
        self.keys.append_value(row.key);
        self.values.append_value(row.value);
    }
}

/// Runs one step on one partition. `Report` gives ids and scores, and the others rows for later steps.
#[pyclass(module = "seen._seen")]
pub struct Worker {
    worker: Option<distributed::Worker>,
    step: Step,
    has_integer_ids: bool,
}

impl Worker {
    fn worker(&mut self) -> PyResult<&mut distributed::Worker> {
        self.worker.as_mut().ok_or_else(|| PyValueError::new_err("the worker has finished"))
    }

    fn push(&mut self, key: Value<'_>, value: Value<'_>, output: &mut Output) -> PyResult<()> {
        let integer = key.as_integer().map(|id| (id as i64 ^ SIGN).to_be_bytes());
        let key = integer.as_ref().map(|id| &id[..]).or(key.as_bytes());
        let (key, value) = key.zip(value.as_bytes()).expect("the driver has cast the columns");
        let pushing = self.worker()?.push(key, value, &mut |row| output.push(row));
        pushing.map_err(|error| self.explain(error))
    }

    fn explain(&self, error: Error) -> PyErr {
        let show = |id: &[u8]| match self.has_integer_ids {
            true => integer_id(id).to_string(),
            false => format!("{:?}", String::from_utf8_lossy(id)),
        };
        PyValueError::new_err(match error {
            Error::RepeatedId(id) => format!("two records have the id {}", show(&id)),
            Error::NotUtf8(id) => format!("the text with the id {} is not UTF-8", show(&id)),
            Error::Changed => format!("{error}; if its ids or rows are random, save it first"),
            error => return error.into_exception(),
        })
    }

    fn to_pyarrow<'py>(&self, py: Python<'py>, mut output: Output) -> PyResult<Bound<'py, PyAny>> {
        let ids = |id_of: fn(&Outcome) -> &[u8]| -> ArrayRef {
            let ids = output.outcomes.iter().map(id_of);
            match self.has_integer_ids {
                true => Arc::new(Int64Array::from_iter_values(ids.map(integer_id))),
                false => Arc::new(BinaryArray::from_iter_values(ids)),
            }
        };
        let columns: Vec<(&str, ArrayRef)> = if self.step == Step::Report {
            let scores = output.outcomes.iter().map(|outcome| outcome.score);
            vec![
                ("id", ids(|outcome| &outcome.id)),
                ("kept_id", ids(|outcome| &outcome.kept_id)),
                ("score", Arc::new(Float32Array::from_iter_values(scores))),
            ]
        } else {
            vec![
                ("step", Arc::new(output.steps.finish())),
                ("group", Arc::new(output.groups.finish())),
                ("key", Arc::new(output.keys.finish())),
                ("value", Arc::new(output.values.finish())),
            ]
        };
        PyRecordBatch::new(
            RecordBatch::try_from_iter(columns).expect("the columns are equally long"),
        )
        .into_pyarrow(py)
    }
}

#[pymethods]
impl Worker {
    #[new]
    fn new(
        step: &str,
        preset: &str,
        threshold: Option<f32>,
        keep: &str,
        distinct: u64,
        has_integer_ids: bool,
    ) -> PyResult<Self> {
        let step = step_named(step)?;
        let worker = distributed::Worker::new(settings(preset, threshold, keep)?, step, distinct);
        Ok(Self { worker: Some(worker), step, has_integer_ids })
    }

    /// Takes the first rows of a batch of keys and values. Returns how many, and what follows from them.
    fn feed<'py>(
        &mut self,
        py: Python<'py>,
        batch: PyRecordBatch,
    ) -> PyResult<(usize, Bound<'py, PyAny>)> {
        let (batch, mut output, mut taken) = (batch.into_inner(), Output::default(), 0);
        let keys = Column::new(batch.column(0))?.values(0..batch.num_rows());
        let values = Column::new(batch.column(1))?.values(0..batch.num_rows());
        threads::run_briefly(py, || -> PyResult<()> {
            while taken < keys.len() && output.bytes < MOST_BATCH_BYTES {
                self.push(keys[taken], values[taken], &mut output)?;
                taken += 1;
            }
            Ok(())
        })?;
        Ok((taken, self.to_pyarrow(py, output)?))
    }

    /// Ends the partition, and returns the last rows.
    fn finish<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let mut output = Output::default();
        if let Some(worker) = self.worker.take() {
            worker.finish(&mut |row| output.push(row)).map_err(|error| self.explain(error))?;
        }
        self.to_pyarrow(py, output)
    }
}
