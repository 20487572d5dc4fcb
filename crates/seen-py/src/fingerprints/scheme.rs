//! Schemes, and the models that some of them weigh by.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use simhash::{Features, SimHasher, Weights};

use crate::errors::OrRaise;
use crate::input::{Nulls, bytes_of, with_texts, wrong_type};
use crate::saving::{open_methods, save_methods};
use crate::threads;

fn features(words: Option<u8>, chars: Option<u8>) -> PyResult<Option<Features>> {
    if words.is_some() && chars.is_some() {
        return Err(PyValueError::new_err("features are runs of `words` or of `chars`, not both"));
    }
    Ok(words.map(Features::WordNgrams).or(chars.map(Features::CharNgrams)))
}

/// Counts the texts that each feature occurs in, so that rare features outvote common ones.
///
/// Give it to `Scheme(idf=…)`. `words` and `chars` choose the features, as they do there.
#[pyclass(frozen, module = "seen")]
pub struct IdfModel(Arc<simhash::IdfModel>);

impl From<simhash::IdfModel> for IdfModel {
    fn from(model: simhash::IdfModel) -> Self {
        Self(Arc::new(model))
    }
}

save_methods!(IdfModel, |this| this.0);
open_methods!(IdfModel, simhash::IdfModel);

#[pymethods]
impl IdfModel {
    #[new]
    #[pyo3(signature = (texts, *, words = None, chars = None))]
    fn new(texts: &Bound<'_, PyAny>, words: Option<u8>, chars: Option<u8>) -> PyResult<Self> {
        let (py, features) = (texts.py(), features(words, chars)?.unwrap_or_default());
        let mut model = simhash::IdfModel::new(features).or_raise()?;
        with_texts(texts, Nulls::AreEmpty, |texts| {
            threads::run(py, bytes_of(texts), || {
                for texts in texts.chunks(1 << 10) {
                    seen_core::parallel::stop_point();
                    model.insert_many(texts);
                }
            })
        })?;
        Ok(model.into())
    }
}

/// Everything that decides a text's fingerprint. Only fingerprints of one scheme can be compared.
///
/// The name is "default", or that of a package to match bit for bit: "python-simhash",
/// "python-simhash-legacy", "python-simhash-py2", "python-hashes" or "python-hashes-unicode". `bits` is
/// 64, 128 or 256 for the default, and 1 to 128 for the others.
///
/// The default scheme takes words and pairs of words, or else runs of so many `words` or `chars`. With
/// `count`, a feature votes each time that it occurs, and with `idf` by its rarity.
#[pyclass(frozen, eq, hash, module = "seen")]
#[derive(Clone)]
pub struct Scheme {
    pub rust: simhash::Scheme,
    model: Option<Arc<simhash::IdfModel>>,
}

impl PartialEq for Scheme {
    fn eq(&self, other: &Self) -> bool {
        self.rust == other.rust
    }
}

impl std::hash::Hash for Scheme {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.rust.hash(state);
    }
}

impl From<simhash::Scheme> for Scheme {
    fn from(rust: simhash::Scheme) -> Self {
        Self { rust, model: None }
    }
}

impl Scheme {
    /// Returns the scheme that a function's arguments `scheme` and `bits` ask for.
    pub fn of(scheme: Option<&Bound<'_, PyAny>>, bits: Option<u32>) -> PyResult<Self> {
        let scheme = match scheme.map(|scheme| (scheme.extract::<&str>(), scheme)) {
            None => simhash::Scheme::DEFAULT.into(),
            Some((Ok(name), _)) => name.parse::<simhash::Scheme>().or_raise()?.into(),
            Some((_, other)) => match other.cast::<Self>() {
                Ok(scheme) => scheme.get().clone(),
                Err(_) => return Err(wrong_type("a scheme must be a name or a Scheme", other)),
            },
        };
        scheme.with_bits(bits)
    }

    fn with_bits(self, bits: Option<u32>) -> PyResult<Self> {
        Ok(Self { rust: self.rust.with_bits(bits.unwrap_or(self.rust.bits())).or_raise()?, ..self })
    }

    fn with_model(self, model: Option<&IdfModel>) -> PyResult<Self> {
        let Some(IdfModel(model)) = model else { return Ok(self) };
        let hasher = SimHasher::with_idf(self.rust, Arc::clone(model)).or_raise()?;
        Ok(Self { rust: hasher.scheme(), model: Some(Arc::clone(model)) })
    }

    pub fn hasher(&self) -> PyResult<SimHasher> {
        match &self.model {
            Some(model) => SimHasher::with_idf(self.rust, Arc::clone(model)).or_raise(),
            None => SimHasher::new(self.rust).or_raise(),
        }
    }
}

#[pymethods]
impl Scheme {
    #[new]
    #[pyo3(signature = (name = "default", *, bits = None, words = None, chars = None, count = false, seed = 0, idf = None))]
    fn new(
        name: &str,
        bits: Option<u32>,
        words: Option<u8>,
        chars: Option<u8>,
        count: bool,
        seed: u64,
        idf: Option<&IdfModel>,
    ) -> PyResult<Self> {
        let mut scheme: simhash::Scheme = name.parse().or_raise()?;
        let features = features(words, chars)?.or(idf.map(|model| model.0.features()));
        if scheme == simhash::Scheme::DEFAULT {
            let weights = if count { Weights::Count } else { Weights::Set };
            scheme = simhash::Scheme::new(features.unwrap_or_default(), weights).or_raise()?;
            scheme = scheme.with_seed(seed).or_raise()?;
        } else if features.is_some() || count || seed != 0 {
            return Err(PyValueError::new_err(format!("the scheme {name} takes only `bits`")));
        }
        Self::from(scheme).with_model(idf)?.with_bits(bits)
    }

    /// The width of the scheme's fingerprints.
    #[getter]
    fn bits(&self) -> u32 {
        self.rust.bits()
    }

    #[staticmethod]
    fn _unpickle(saved: &[u8], model: Option<&IdfModel>) -> PyResult<Self> {
        Self::from(simhash::Scheme::from_bytes(saved).or_raise()?).with_model(model)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let arguments = (self.rust.to_bytes(), self.model.clone().map(IdfModel));
        (py.get_type::<Self>().getattr("_unpickle")?, arguments).into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        let is_named = |name: &&str| {
            name.parse()
                .and_then(|named: simhash::Scheme| named.with_bits(self.bits()))
                .is_ok_and(|named| named == self.rust)
        };
        let name = simhash::Scheme::names().find(is_named).unwrap_or("of your own");
        format!("<seen.Scheme {name}, {} bits>", self.bits())
    }
}
