//! Cutting repeated paragraphs.

use std::borrow::Cow;
use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyDict, PyList, PyTuple};
use seen_passages::Trimmed;
use seen_records::{Chunk, Cutter};

use crate::errors::OrRaise;
use crate::input::{Nulls, bytes_of, with_texts};
use crate::records::{self, Raised};
use crate::saving::{self, save_methods};
use crate::threads::{self, Shared};

const MIN_LETTERS: usize = seen_passages::Trimmer::DEFAULT_MIN_LETTERS;
/// Other programs would fail on a file with one of these endings that holds something else.
const BINARY_ENDINGS: [&str; 5] = ["bz2", "gz", "parquet", "xz", "zst"];

fn real_path(given: &str) -> String {
    std::fs::canonicalize(given).map_or_else(|_| given.into(), |path| path.display().to_string())
}

/// Remembers the paragraphs of texts, and cuts them from later texts.
///
/// A paragraph is a line. One with under `min_letters` letters and digits (36) stays, where a Chinese or
/// Japanese character counts as three. A new paragraph is cut with a chance under `rate` (1e-9).
/// `seen trim --state` keeps the same files.
#[pyclass(frozen, module = "seen")]
pub struct Trimmer {
    paragraphs: Shared<seen_passages::Trimmer>,
    min_letters: usize,
}

save_methods!(Trimmer, |this| this.paragraphs.read());

impl Trimmer {
    fn of(trimmer: seen_passages::Trimmer, min_letters: Option<usize>) -> Self {
        let min_letters = min_letters.unwrap_or(MIN_LETTERS);
        Self { paragraphs: Shared::new(trimmer.min_letters(min_letters)), min_letters }
    }

    /// Runs work that may fail or be stopped half way. The paragraphs that it met are then forgotten, or
    /// they would be cut from the very texts that brought them when those come again.
    fn all_or_nothing<T>(
        &self,
        work: impl FnOnce(&mut seen_passages::Trimmer) -> PyResult<T>,
    ) -> PyResult<T> {
        let mut trimmer = self.paragraphs.write();
        let mut copy = trimmer.clone();
        work(&mut copy).inspect(|_| *trimmer = copy)
    }
}

#[pymethods]
impl Trimmer {
    #[new]
    #[pyo3(signature = (*, rate = None, min_letters = None))]
    fn new(rate: Option<f64>, min_letters: Option<usize>) -> PyResult<Self> {
        let rate = rate.unwrap_or(seen_passages::Trimmer::DEFAULT_RATE);
        Ok(Self::of(seen_passages::Trimmer::with_rate(rate).or_raise()?, min_letters))
    }

    /// Returns a text without the paragraphs of earlier ones, and remembers its others.
    fn trim<'t>(&self, py: Python<'_>, text: &'t str) -> PyResult<Cow<'t, str>> {
        threads::run_briefly(py, || {
            self.paragraphs.write().trim(text).map(|trimmed| trimmed.text())
        })
        .or_raise()
    }

    /// Returns what `trim` would for each text in turn. None is an empty text.
    fn trim_many<'py>(&self, texts: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        let py = texts.py();
        with_texts(texts, Nulls::AreEmpty, |texts| {
            let trimmed =
                threads::run(py, bytes_of(texts), || self.paragraphs.write().trim_many(texts))?;
            PyList::new(py, trimmed.or_raise()?.iter().map(Trimmed::text))
        })
    }

    /// Writes a trimmed copy of a file, in its format and its compression, and returns how many
    /// paragraphs were cut. All else stays as it was. The keywords are those of `Items.from_files`.
    ///
    /// It is safe to run again: a record keeps the paragraphs that it brought, if it has the same text and
    /// the same id, or else the same file and line. If it fails, the target and the trimmer are as they were.
    #[pyo3(signature = (source, target, **reading))]
    fn trim_file(
        &self,
        py: Python<'_>,
        source: PathBuf,
        target: PathBuf,
        reading: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<usize> {
        let refuse = |message: String| PyValueError::new_err(message);
        let mut cutter = Cutter::new(&records::reader(reading)?)
            .map_err(|problem| refuse(problem.to_string()))?;
        if source.is_dir() {
            return Err(refuse(format!(
                "{} is a folder; trim its files one by one",
                source.display()
            )));
        }
        if let Some(ending) =
            target.extension().filter(|&ending| Some(ending) != source.extension())
            && BINARY_ENDINGS.iter().any(|binary| ending.eq_ignore_ascii_case(binary))
        {
            return Err(refuse(format!(
                "the copy has the format and compression of {}, so its name cannot end in .{}",
                source.display(),
                ending.display()
            )));
        }
        let (input, mut paragraphs) = (cutter.inputs(&[source]).or_raise()?.remove(0), 0);
        let copy = |trimmer: &mut seen_passages::Trimmer| {
            let cut = |chunk: &Chunk<'_>| {
                let mut names = neardup::Batch::new();
                chunk.for_each_name(real_path, |name| names.push(name));
                let trimmed = trimmer.trim_named(&Vec::from_iter(names.iter()), chunk.records)?;
                paragraphs +=
                    trimmed.iter().map(|trimmed| trimmed.paragraphs().len()).sum::<usize>();
                Ok::<_, Raised>(trimmed.iter().map(|trimmed| trimmed.lines().into()).collect())
            };
            saving::replace(&target, |file| Ok(cutter.write_shard(&input, file, cut)?))
        };
        threads::run(py, usize::MAX, || self.all_or_nothing(copy))??;
        Ok(paragraphs)
    }

    /// Opens what `to_bytes` returned, which lacks `min_letters`. Raises `FormatError` if it is damaged.
    #[staticmethod]
    #[pyo3(signature = (data, min_letters = None))]
    fn from_bytes(
        py: Python<'_>,
        data: PyBackedBytes,
        min_letters: Option<usize>,
    ) -> PyResult<Self> {
        Ok(Self::of(
            py.detach(|| seen_passages::Trimmer::from_bytes(&data)).or_raise()?,
            min_letters,
        ))
    }

    /// Opens what `save` or the command wrote, which lacks `min_letters`. Raises `FormatError` if it is damaged.
    #[staticmethod]
    #[pyo3(signature = (path, min_letters = None))]
    fn load(py: Python<'_>, path: PathBuf, min_letters: Option<usize>) -> PyResult<Self> {
        let trimmer =
            py.detach(|| saving::load(&path, |file| seen_passages::Trimmer::read_from(file)));
        Ok(Self::of(trimmer?, min_letters))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let open = py.get_type::<Self>().getattr("from_bytes")?;
        (open, (self.to_bytes(py), self.min_letters)).into_pyobject(py)
    }
}
