//! Deduplication, and its explanations.

use neardup::{Deduplicator, Keep, Original, Verdict};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::OrRaise;
use crate::input::{Nulls, bytes_of, with_texts};
use crate::threads;

/// Returns the settings that a function's arguments ask for.
pub fn settings(preset: &str, threshold: Option<f32>, keep: &str) -> PyResult<Deduplicator> {
    let refuse = |message| Err(PyValueError::new_err(message));
    let deduplicator = match (preset, threshold) {
        ("default", Some(threshold)) => Deduplicator::with_threshold(threshold).or_raise()?,
        (_, Some(_)) => return refuse("give a preset or a threshold, not both".into()),
        ("exact", _) => Deduplicator::exact(),
        ("strict", _) => Deduplicator::strict(),
        ("default", _) => Deduplicator::new(),
        ("loose", _) => Deduplicator::loose(),
        _ => {
            return refuse(format!(
                "the preset must be exact, strict, default or loose, not {preset:?}"
            ));
        }
    };
    Ok(deduplicator.keep(match keep {
        "fullest" => Keep::Fullest,
        "first" => Keep::First,
        "last" => Keep::Last,
        _ => return refuse(format!("`keep` must be fullest, first or last, not {keep:?}")),
    }))
}

/// Returns, for each text, the position of the one that is kept for it. A kept text has its own.
///
/// A text is removed only for a kept one that says what it says. None and blank texts always stay.
///
/// `preset` is "exact" for equal bytes, "strict" or "default" for texts that say the same at a score of
/// 0.8 or 0.6, or "loose" for similar texts even if their facts differ. `threshold` sets another least
/// score. Of each group, `keep` takes the "fullest", the "first" or the "last".
#[pyfunction]
#[pyo3(signature = (texts, *, preset = "default", threshold = None, keep = "fullest"))]
pub fn deduplicate(
    texts: &Bound<'_, PyAny>,
    preset: &str,
    threshold: Option<f32>,
    keep: &str,
) -> PyResult<Vec<usize>> {
    let (py, deduplicator) = (texts.py(), settings(preset, threshold, keep)?);
    let verdicts = with_texts(texts, Nulls::AreEmpty, |texts| {
        threads::run(py, bytes_of(texts), || deduplicator.deduplicate(texts))?.or_raise()
    })?;
    let kept_for =
        |(position, verdict): (usize, &Verdict)| match verdict.duplicate().map(|found| found.of) {
            Some(Original::InBatch(kept)) => kept,
            _ => position,
        };
    Ok(verdicts.iter().enumerate().map(kept_for).collect())
}

/// How two texts were judged.
#[pyclass(frozen, get_all, module = "seen")]
pub struct Explanation {
    /// Whether one text would be removed for the other.
    is_duplicate: bool,
    /// The cosine of the texts' sets of features, up to 1.
    score: f32,
    /// What decided, in words that quote the texts.
    reason: String,
    /// What the first and the second text say at each place where they differ. One may be empty.
    differences: Vec<(String, String)>,
}

#[pymethods]
impl Explanation {
    fn __bool__(&self) -> bool {
        self.is_duplicate
    }

    fn __repr__(&self) -> String {
        let verdict = if self.is_duplicate { "duplicates" } else { "distinct" };
        format!("<seen.Explanation: {verdict} at a score of {:.3}, {:?}>", self.score, self.reason)
    }
}

/// Judges two texts as `deduplicate` would in any corpus, and says what decided.
#[pyfunction]
#[pyo3(signature = (first, second, *, preset = "default", threshold = None, keep = "fullest"))]
pub fn explain(
    py: Python<'_>,
    first: &str,
    second: &str,
    preset: &str,
    threshold: Option<f32>,
    keep: &str,
) -> PyResult<Explanation> {
    let deduplicator = settings(preset, threshold, keep)?;
    let why = py.detach(|| deduplicator.explain(first, second));
    Ok(Explanation {
        is_duplicate: why.rule.is_match(),
        score: why.score,
        reason: why.reason,
        differences: why.differences.into_iter().map(Into::into).collect(),
    })
}
