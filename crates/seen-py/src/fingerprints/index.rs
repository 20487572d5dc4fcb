//! The index of fingerprints by Hamming distance.

use pyo3::exceptions::{PyKeyError, PyValueError};
use pyo3::prelude::*;
use simhash::{Fingerprint, Match};

use super::Scheme;
use super::integers::{from_int, from_narrow, to_int};
use crate::errors::OrRaise;
use crate::input::convert_integers;
use crate::saving::{open_methods, save_methods};
use crate::threads::{self, Shared};

/// Entries go in this many at a time, since the index cannot stop in the middle of that.
const AT_A_TIME: usize = 1 << 24;

/// Finds the fingerprints near a query. Its answers are exactly those of a scan.
///
/// It is a set of (id, fingerprint) entries, where an id is an int from 0 to 2**64 - 1. It is tuned for
/// queries within `radius`, and answers others too. `scheme` and `bits` are those of `fingerprint`.
#[pyclass(frozen, module = "seen")]
pub struct Index {
    entries: Shared<simhash::Index>,
    scheme: simhash::Scheme,
    /// The distance that the index is tuned for, and that queries use unless they give another.
    #[pyo3(get)]
    radius: u32,
}

impl From<simhash::Index> for Index {
    fn from(index: simhash::Index) -> Self {
        Self { scheme: index.scheme(), radius: index.radius(), entries: Shared::new(index) }
    }
}

save_methods!(Index, |this| this.entries.read());
open_methods!(Index, simhash::Index);

fn as_tuples(matches: Result<Vec<Match>, simhash::Error>) -> PyResult<Vec<(u64, u32)>> {
    Ok(matches.or_raise()?.into_iter().map(|found| (found.id, found.distance)).collect())
}

impl Index {
    fn convert(&self, fingerprint: &Bound<'_, PyAny>) -> PyResult<Fingerprint> {
        from_int(fingerprint, self.scheme.bits())
    }
}

#[pymethods]
impl Index {
    #[new]
    #[pyo3(signature = (scheme = None, radius = 3, *, bits = None))]
    fn new(scheme: Option<&Bound<'_, PyAny>>, radius: u32, bits: Option<u32>) -> PyResult<Self> {
        Ok(simhash::Index::new(Scheme::of(scheme, bits)?.rust, radius).into())
    }

    /// The scheme of the fingerprints in the index.
    #[getter]
    fn scheme(&self) -> Scheme {
        self.scheme.into()
    }

    /// Adds an entry, and returns whether it was new.
    fn add(&self, id: u64, fingerprint: &Bound<'_, PyAny>) -> PyResult<bool> {
        let fingerprint = self.convert(fingerprint)?;
        self.entries.write().insert(id, fingerprint).or_raise()
    }

    /// Adds each id with its fingerprint, far quicker than one by one, and returns how many were new.
    fn update(&self, ids: &Bound<'_, PyAny>, fingerprints: &Bound<'_, PyAny>) -> PyResult<usize> {
        let (py, bits) = (ids.py(), self.scheme.bits());
        let ids = convert_integers(ids, "id", |id| Ok(u64::try_from(id)?), |id| id.extract())?;
        let fingerprints = convert_integers(
            fingerprints,
            "fingerprint",
            |integer| from_narrow(integer, bits),
            |object| from_int(&object, bits),
        )?;
        if ids.len() != fingerprints.len() {
            let message =
                format!("there are {} ids for {} fingerprints", ids.len(), fingerprints.len());
            return Err(PyValueError::new_err(message));
        }
        let mut new = 0;
        for (ids, fingerprints) in ids.chunks(AT_A_TIME).zip(fingerprints.chunks(AT_A_TIME)) {
            py.check_signals()?;
            let entries = ids.iter().copied().zip(fingerprints.iter().copied());
            new += threads::run_briefly(py, || self.entries.write().insert_many(entries))
                .or_raise()?;
        }
        Ok(new)
    }

    /// Removes the entry of an id with this fingerprint, or else all of the id. Returns how many went.
    #[pyo3(signature = (id, fingerprint = None))]
    fn remove(&self, id: u64, fingerprint: Option<&Bound<'_, PyAny>>) -> PyResult<usize> {
        match fingerprint.map(|fingerprint| self.convert(fingerprint)).transpose()? {
            Some(fingerprint) => {
                self.entries.write().remove(id, fingerprint).map(usize::from).or_raise()
            }
            None => Ok(self.entries.write().remove_id(id)),
        }
    }

    /// Returns (id, distance) for the entries within `radius` of a fingerprint, closest first.
    #[pyo3(signature = (fingerprint, radius = None))]
    fn within(
        &self,
        fingerprint: &Bound<'_, PyAny>,
        radius: Option<u32>,
    ) -> PyResult<Vec<(u64, u32)>> {
        let (query, radius) = (self.convert(fingerprint)?, radius.unwrap_or(self.radius));
        as_tuples(fingerprint.py().detach(|| self.entries.read().within(query, radius)))
    }

    /// Returns (id, distance) for the `count` entries closest to a fingerprint, closest first.
    fn nearest(&self, fingerprint: &Bound<'_, PyAny>, count: usize) -> PyResult<Vec<(u64, u32)>> {
        let query = self.convert(fingerprint)?;
        as_tuples(fingerprint.py().detach(|| self.entries.read().nearest(query, count)))
    }

    /// Returns (id, id, distance) for all pairs of entries within `radius`, closest first.
    #[pyo3(signature = (radius = None))]
    fn pairs(&self, py: Python<'_>, radius: Option<u32>) -> PyResult<Vec<(u64, u64, u32)>> {
        let (bytes, radius) = (self.__len__() * size_of::<u128>(), radius.unwrap_or(self.radius));
        let pairs = threads::run(py, bytes, || self.entries.read().pairs(radius))?;
        Ok(pairs.into_iter().map(|pair| (pair.ids[0], pair.ids[1], pair.distance)).collect())
    }

    /// Returns all entries as (id, fingerprint), in no particular order.
    fn items<'py>(&self, py: Python<'py>) -> PyResult<Vec<(u64, Bound<'py, PyAny>)>> {
        let entries = Vec::from_iter(self.entries.read().iter());
        entries.into_iter().map(|(id, fingerprint)| Ok((id, to_int(py, fingerprint)?))).collect()
    }

    /// Removes all entries.
    fn clear(&self) {
        self.entries.write().clear();
    }

    /// Returns the fingerprints of an id.
    fn __getitem__<'py>(&self, py: Python<'py>, id: u64) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let fingerprints = self.entries.read().get(id);
        if fingerprints.is_empty() {
            return Err(PyKeyError::new_err(id));
        }
        fingerprints.into_iter().map(|fingerprint| to_int(py, fingerprint)).collect()
    }

    fn __contains__(&self, id: u64) -> bool {
        !self.entries.read().get(id).is_empty()
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let ids = Vec::from_iter(self.entries.read().iter().map(|(id, _)| id));
        Ok(ids.into_pyobject(py)?.try_iter()?.into_any())
    }

    fn __len__(&self) -> usize {
        self.entries.read().len()
    }

    fn __ior__(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        threads::run_briefly(py, || {
            // With a copy, no thread waits for one index while it holds another.
            let other = other.entries.read().clone();
            self.entries.write().union_with(&other).or_raise()
        })
    }

    fn __or__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        let union = Self::from(py.detach(|| self.entries.read().clone()));
        union.__ior__(py, other).map(|()| union)
    }

    fn __repr__(&self) -> String {
        format!(
            "<seen.Index of {} entries, {} bits, radius {}>",
            self.__len__(),
            self.scheme.bits(),
            self.radius
        )
    }
}
