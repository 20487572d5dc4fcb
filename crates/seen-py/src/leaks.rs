//! Finding leaked test items.

use std::path::PathBuf;

use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::errors::OrRaise;
use crate::input::{Nulls, bytes_of, with_texts};
use crate::records::{self, Raised};
use crate::threads;

/// An item that a text holds.
#[pyclass(frozen, get_all, eq, module = "seen")]
#[derive(PartialEq)]
pub struct Leak {
    /// The position of the item.
    item: usize,
    /// How much of the item the text has, up to 1.
    share: f32,
    /// Where it starts: the passage is `text[start:end]`.
    start: usize,
    /// Where it ends.
    end: usize,
}

#[pymethods]
impl Leak {
    #[new]
    fn new(item: usize, share: f32, start: usize, end: usize) -> Self {
        Self { item, share, start, end }
    }

    fn __getnewargs__(&self) -> (usize, f32, usize, usize) {
        (self.item, self.share, self.start, self.end)
    }

    fn __repr__(&self) -> String {
        let Self { item, share, start, end } = self;
        format!("Leak(item={item}, share={share:.3}, start={start}, end={end})")
    }
}

fn convert(text: &str, leaks: &[seen_passages::Leak]) -> Vec<Leak> {
    let places = leaks.iter().zip(seen_passages::Leak::in_characters(leaks, text));
    places.map(|(leak, place)| Leak::new(leak.item, leak.share, place.start, place.end)).collect()
}

/// The items of a test set, ready to be found inside other texts.
///
/// An item is found through changes of case, spacing and punctuation, and through small edits. A text
/// must have `min_share` of it (0.7), in which an instruction or a phrase that other items share counts
/// little. Items that are too short to judge get a warning, and are listed in `unjudged`.
#[pyclass(frozen, module = "seen")]
pub struct Items {
    items: seen_passages::Items,
    /// A pickle has the texts and the share, which are far smaller than the index.
    texts: neardup::Batch,
    min_share: Option<f32>,
}

impl Items {
    fn index(py: Python<'_>, texts: &[&str], min_share: Option<f32>) -> PyResult<Self> {
        let items =
            threads::run(py, bytes_of(texts), || seen_passages::Items::new(texts))?.or_raise()?;
        let items = items
            .min_share(min_share.unwrap_or(seen_passages::Items::DEFAULT_MIN_SHARE))
            .or_raise()?;
        let kinds = [
            (
                items.unjudged().len(),
                "are too short to judge, or too often repeated; see `unjudged`",
            ),
            (items.mostly_shared().len(), "have little text of their own; see `mostly_shared`"),
        ];
        for (count, fate) in kinds.into_iter().filter(|&(count, _)| count > 0) {
            let message = format!("{count} of {} items {fate}", items.len());
            py.import("warnings")?
                .call_method1("warn", (message, py.get_type::<PyUserWarning>()))?;
        }
        Ok(Self { items, texts: neardup::Batch::from_texts(texts), min_share })
    }
}

#[pymethods]
impl Items {
    #[new]
    #[pyo3(signature = (texts, *, min_share = None))]
    fn new(texts: &Bound<'_, PyAny>, min_share: Option<f32>) -> PyResult<Self> {
        with_texts(texts, Nulls::AreEmpty, |items| Self::index(texts.py(), items, min_share))
    }

    /// Takes each record of some files or folders as an item.
    ///
    /// They are read as the command reads them, with its options as keywords: `field`, `id`, `format`,
    /// `encoding`, `extension`, `skip_lines`, `header`, `quoting`, `strip_html` and `max_record_size`.
    #[staticmethod]
    #[pyo3(signature = (paths, *, min_share = None, **reading))]
    fn from_files(
        py: Python<'_>,
        paths: &Bound<'_, PyAny>,
        min_share: Option<f32>,
        reading: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let paths: Vec<PathBuf> = records::one_or_many(paths, "path")?;
        let (reader, mut texts) = (records::reader(reading)?, neardup::Batch::new());
        threads::run(py, usize::MAX, || {
            reader.read(&paths, |chunk| {
                seen_core::parallel::stop_point();
                texts.push_many(chunk.records);
                Ok::<_, Raised>(())
            })
        })??;
        Self::index(py, &Vec::from_iter(texts.iter()), min_share)
    }

    /// The positions of the items that are too short to judge, and so are never found.
    #[getter]
    fn unjudged(&self) -> &[usize] {
        self.items.unjudged()
    }

    /// The positions of the items that are found only together with what other items have too.
    #[getter]
    fn mostly_shared(&self) -> &[usize] {
        self.items.mostly_shared()
    }

    /// Returns each item that a text holds, in the order of their places.
    fn find(&self, py: Python<'_>, text: &str) -> Vec<Leak> {
        py.detach(|| convert(text, &self.items.find(text)))
    }

    /// Returns what `find` would for each text, using all cores.
    fn find_many(&self, texts: &Bound<'_, PyAny>) -> PyResult<Vec<Vec<Leak>>> {
        let py = texts.py();
        with_texts(texts, Nulls::AreEmpty, |texts| {
            threads::run(py, bytes_of(texts), || {
                texts
                    .iter()
                    .zip(self.items.find_many(texts))
                    .map(|(text, leaks)| convert(text, &leaks))
                    .collect()
            })
        })
    }

    /// Streams files or folders, and returns (id, leak) for each item that a record holds.
    ///
    /// The keywords are those of `from_files`. Without `id`, records are numbered from "1".
    #[pyo3(signature = (paths, **reading))]
    fn find_in_files(
        &self,
        py: Python<'_>,
        paths: &Bound<'_, PyAny>,
        reading: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Vec<(String, Leak)>> {
        let paths: Vec<PathBuf> = records::one_or_many(paths, "path")?;
        let (reader, mut found) = (records::reader(reading)?, Vec::new());
        threads::run(py, usize::MAX, || {
            reader.read(&paths, |chunk| {
                for (record, leaks) in chunk.records.iter().zip(self.items.find_many(chunk.records))
                {
                    found.extend(
                        convert(&record.text, &leaks)
                            .into_iter()
                            .map(|leak| (record.id.clone(), leak)),
                    );
                }
                Ok::<_, Raised>(())
            })
        })??;
        Ok(found)
    }

    fn __getnewargs_ex__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<((Vec<&str>,), Bound<'py, PyDict>)> {
        Ok(((self.texts.iter().collect(),), [("min_share", self.min_share)].into_py_dict(py)?))
    }

    fn __len__(&self) -> usize {
        self.items.len()
    }
}
