//! The store of kept records.

use std::path::PathBuf;
use std::sync::Arc;

use neardup::{Budget, Error, Feed, Original, Piece, Verdicts};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::dedup::settings;
use crate::errors::{IntoException, OrRaise, os_error};
use crate::input::{Nulls, bytes_of, with_ids, with_texts};
use crate::threads::{self, Shared};

/// A batch goes to the store in pieces of this many texts.
const PIECE: usize = 1 << 12;

/// The record that a text duplicates.
#[pyclass(frozen, get_all, eq, module = "seen")]
#[derive(PartialEq)]
pub struct Found {
    /// The id of the record.
    id: String,
    /// The score of the text and the record, up to 1.
    score: f32,
}

#[pymethods]
impl Found {
    #[new]
    fn new(id: String, score: f32) -> Self {
        Self { id, score }
    }

    fn __getnewargs__(&self) -> (&str, f32) {
        (&self.id, self.score)
    }

    fn __repr__(&self) -> String {
        format!("Found(id={:?}, score={:.3})", self.id, self.score)
    }
}

/// The ids and the texts of the records that were kept, in a file. It is made if it is missing.
///
/// Threads may share a store. One process writes at a time, and any number may open it `read_only`.
/// Changes survive a kill once they are committed, which closing does too, as does the end of a `with`
/// block. The other arguments are those of `deduplicate`. `seen dedup --state` keeps the same files.
#[pyclass(frozen, module = "seen")]
pub struct Store {
    open: Shared<Option<Arc<neardup::Store>>>,
    /// The process that may write. A forked child has the file and its lock too, and must leave them be.
    writer: Option<u32>,
}

impl Store {
    fn is_forked(&self) -> bool {
        self.writer.is_some_and(|writer| writer != std::process::id())
    }

    fn get(&self) -> PyResult<Arc<neardup::Store>> {
        if self.is_forked() {
            return Err(PyRuntimeError::new_err(
                "another process opened the store; open it `read_only` here",
            ));
        }
        self.open.read().clone().ok_or_else(|| PyValueError::new_err("the store is closed"))
    }

    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&neardup::Store) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let store = self.get()?;
        threads::run_briefly(py, move || work(&store)).or_raise()
    }

    fn commit_and_close(&self) -> Result<(), Error> {
        let mut open = self.open.write();
        if self.is_forked() {
            // Dropping it would cut off what the parent has not yet committed.
            std::mem::forget(open.take());
        }
        if let Some(store) = open.as_ref().filter(|_| self.writer.is_some()) {
            store.commit()?;
        }
        *open = None;
        Ok(())
    }
}

fn found(found: Option<neardup::Found>) -> Option<Found> {
    found.map(|found| Found { id: found.id, score: found.score })
}

/// Names the record that each text of a batch duplicates, in the store or among `ids`.
fn name_all(
    store: &neardup::Store,
    ids: &[&str],
    verdicts: &Verdicts,
) -> Result<Vec<Option<Found>>, Error> {
    let name = |verdict: Result<neardup::Verdict, Error>| {
        let Some(duplicate) = verdict?.duplicate() else { return Ok(None) };
        let id = match duplicate.of {
            Original::InBatch(position) => Some(ids[position].into()),
            Original::InState(number) => store.record(number)?.map(|record| record.id),
        };
        Ok(id.map(|id| Found { id, score: duplicate.score }))
    };
    verdicts.iter().map(name).collect()
}

#[pymethods]
impl Store {
    #[new]
    #[pyo3(signature = (path, *, preset = "default", threshold = None, keep = "fullest", read_only = false))]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        preset: &str,
        threshold: Option<f32>,
        keep: &str,
        read_only: bool,
    ) -> PyResult<Self> {
        let deduplicator = settings(preset, threshold, keep)?;
        let open = if read_only { neardup::Store::open_read_only } else { neardup::Store::open };
        let store =
            threads::run_briefly(py, || open(&path, deduplicator)).map_err(
                |error| match error {
                    Error::Io(error) => os_error(error, &path),
                    error => error.into_exception(),
                },
            )?;
        Ok(Self {
            open: Shared::new(Some(Arc::new(store))),
            writer: (!read_only).then(std::process::id),
        })
    }

    /// Returns the record that a text duplicates, or None.
    fn check(&self, py: Python<'_>, text: &str) -> PyResult<Option<Found>> {
        self.with(py, |store| store.check(text)).map(found)
    }

    /// Adds a text under an id and returns None, or else returns the record that it duplicates.
    ///
    /// If the store has this very text under this id, nothing happens, so it is safe to try again.
    fn add(&self, py: Python<'_>, id: &str, text: &str) -> PyResult<Option<Found>> {
        self.with(py, |store| store.add(id, text)).map(found)
    }

    /// Returns what `check` would for each text, using all cores.
    fn check_many(&self, texts: &Bound<'_, PyAny>) -> PyResult<Vec<Option<Found>>> {
        let (py, store) = (texts.py(), self.get()?);
        with_texts(texts, Nulls::AreEmpty, |texts| {
            let read = |feed: &mut Feed<'_>| texts.chunks(PIECE).map(Piece::new).try_for_each(feed);
            let check = || name_all(&store, &[], &store.check_batch(&Budget::default(), read)?);
            threads::run(py, bytes_of(texts), check)?.or_raise()
        })
    }

    /// Deduplicates a batch against the store and within itself, and adds the texts that stay.
    ///
    /// Returns None for each of those, and for the others the record that they duplicate.
    fn add_many(
        &self,
        ids: &Bound<'_, PyAny>,
        texts: &Bound<'_, PyAny>,
    ) -> PyResult<Vec<Option<Found>>> {
        let (py, store) = (texts.py(), self.get()?);
        let add = |ids: &[&str], texts: &[&str]| {
            if ids.len() != texts.len() {
                let message = format!("there are {} ids for {} texts", ids.len(), texts.len());
                return Err(PyValueError::new_err(message));
            }
            let read = |feed: &mut Feed<'_>| {
                let pieces = texts.chunks(PIECE).zip(ids.chunks(PIECE));
                pieces.map(|(texts, ids)| Piece::new(texts).with_ids(ids)).try_for_each(feed)
            };
            let add = || name_all(&store, ids, &store.add_batch(&Budget::default(), read)?);
            threads::run(py, bytes_of(texts), add)?.or_raise()
        };
        with_ids(ids, |ids| with_texts(texts, Nulls::AreEmpty, |texts| add(ids, texts)))
    }

    /// Removes the records of an id, and returns how many there were.
    ///
    /// Their bytes stay in the file until it is compacted.
    fn remove(&self, py: Python<'_>, id: &str) -> PyResult<usize> {
        self.with(py, |store| store.remove(id))
    }

    /// Makes all changes so far durable.
    fn commit(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, neardup::Store::commit)
    }

    /// Commits, and replaces the file by one that has nothing of the records that were removed.
    fn compact(&self, py: Python<'_>) -> PyResult<()> {
        let store = self.get()?;
        threads::run(py, usize::MAX, || store.compact())?.or_raise()
    }

    /// Checks every checksum of the file, and raises `FormatError` if it is damaged.
    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, neardup::Store::verify)
    }

    /// Commits, and lets the next writer in.
    fn close(&self, py: Python<'_>) -> PyResult<()> {
        threads::run_briefly(py, || self.commit_and_close()).or_raise()
    }

    fn __enter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, py: Python<'_>, _exception: &Bound<'_, PyTuple>) -> PyResult<()> {
        self.close(py)
    }

    /// Returns the id of each record, in the order in which they were added.
    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let ids: Vec<String> = self.with(py, |store| store.ids().collect())?;
        Ok(ids.into_pyobject(py)?.try_iter()?.into_any())
    }

    fn __len__(&self) -> PyResult<usize> {
        Ok(self.get()?.len() as usize)
    }
}

/// A store that nobody closed is committed, as a file is flushed.
impl Drop for Store {
    fn drop(&mut self) {
        if let Err(error) = seen_core::parallel::on_this_thread(|| self.commit_and_close()) {
            Python::try_attach(|py| error.into_exception().write_unraisable(py, None));
        }
    }
}
