//! From texts or tokens to fingerprints: features, then weights, then the vote.

use std::fmt;
use std::sync::Arc;

use fearless_simd::Level;
use hashkit::{KeyHasher, Seed, mix};
use seen_core::parallel;
use seen_text::Extractor;

use crate::python::{self, simhash::Shingler};
use crate::scheme::{Native, Recipe};
use crate::vote::vote;
use crate::{Error, Fingerprint, IdfModel, Scheme, Weights};

/// Makes fingerprints by one [`Scheme`].
///
/// It keeps its buffers, so once they are warm a text allocates nothing. Use one for each thread.
#[derive(Clone)]
pub struct SimHasher {
    scheme: Scheme,
    scheme_tag: u32,
    model: Option<Arc<IdfModel>>,
    level: Level,
    extractor: Extractor,
    shingler: Shingler,
    python_hashes: Vec<u128>,
    weights: Vec<i64>,
}

impl SimHasher {
    /// A hasher for a scheme.
    ///
    /// # Errors
    /// If the scheme is that of a hasher [with a model](Self::with_idf).
    pub fn new(scheme: Scheme) -> Result<Self, Error> {
        match scheme.recipe {
            Recipe::Native(Native { model: 1.., .. }) => Err(Error::ModelNeeded),
            _ => Ok(Self::assemble(scheme, None)),
        }
    }

    /// A hasher that multiplies each feature's weight by its IDF. With [`Weights::Count`] that is
    /// TF-IDF; [`Weights::Set`] finds near-duplicates better.
    ///
    /// # Errors
    /// If the scheme is a Python one, has other features than the model, or names another model.
    pub fn with_idf(scheme: Scheme, model: impl Into<Arc<IdfModel>>) -> Result<Self, Error> {
        let (native, model) = (scheme.as_native("model")?, model.into());
        let digest = model.digest();
        if native.features != model.features() || ![0, digest].contains(&native.model) {
            return Err(Error::SchemeMismatch);
        }
        Ok(Self::assemble(scheme.with_native(Native { model: digest, ..native }), Some(model)))
    }

    fn assemble(scheme: Scheme, model: Option<Arc<IdfModel>>) -> Self {
        let (extractor, shingler, python_hashes, weights) = Default::default();
        Self {
            scheme,
            scheme_tag: scheme.tag(),
            model,
            level: Level::new(),
            extractor,
            shingler,
            python_hashes,
            weights,
        }
    }

    /// Its scheme, which names its model too.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// A text's fingerprint.
    ///
    /// A text without words gets a hash of its bytes instead, so it is near only to its exact
    /// copies; the Python schemes do as their packages do. See [`Fingerprint::has_features`].
    pub fn fingerprint(&mut self, text: &str) -> Fingerprint {
        self.python_hashes.clear();
        let has_features = match self.scheme.recipe {
            Recipe::Native(native) => {
                native.features.find(text, &mut self.extractor);
                native.weights.apply(&mut self.extractor);
                let has_features = !self.extractor.features().is_empty();
                if !has_features {
                    let whole_text = KeyHasher::DEFAULT.hash_to_width(text, false).low();
                    self.extractor.features_mut().push(whole_text);
                }
                has_features
            }
            Recipe::PythonSimhash { python_2, .. } => {
                self.shingler.push_text(text, python_2, &mut self.python_hashes)
            }
            Recipe::PythonHashes { code_points } => {
                python::hashes::push_text(text, code_points, &mut self.python_hashes);
                !self.python_hashes.is_empty()
            }
        };
        Fingerprint { has_features, ..self.vote_by_model() }
    }

    /// A text's fingerprint and the hashes of the features that voted, with which to confirm a
    /// match exactly. There are none for the Python schemes.
    pub fn fingerprint_with_features(&mut self, text: &str) -> (Fingerprint, &[u64]) {
        let fingerprint = self.fingerprint(text);
        (fingerprint, if fingerprint.has_features { self.extractor.features() } else { &[] })
    }

    /// Each text's fingerprint. With the `rayon` feature, all threads share the work.
    pub fn fingerprint_many(&self, texts: &[impl AsRef<str> + Sync]) -> Vec<Fingerprint> {
        let fresh = || Self::assemble(self.scheme, self.model.clone());
        parallel::map(texts, fresh, |hasher, text| hasher.fingerprint(text.as_ref()))
    }

    /// The fingerprint of your own tokens, each a feature exactly as given. Order does not matter.
    pub fn fingerprint_tokens(
        &mut self,
        tokens: impl IntoIterator<Item: AsRef<str>>,
    ) -> Fingerprint {
        let weights = self.scheme.as_native("").map_or(Weights::Count, |native| native.weights);
        self.adopt(tokens.into_iter(), weights);
        self.vote_by_model()
    }

    /// The fingerprint of your own tokens and weights, which replace the scheme's. Repeats add up.
    ///
    /// # Errors
    /// If the weights' magnitudes sum to more than `i64::MAX`.
    pub fn fingerprint_weighted<T: AsRef<str>>(
        &mut self,
        tokens: impl IntoIterator<Item = (T, i64)>,
    ) -> Result<Fingerprint, Error> {
        self.adopt_weighted(tokens.into_iter());
        let magnitudes = self
            .weights
            .iter()
            .try_fold(0i64, |sum, weight| sum.checked_add(weight.checked_abs()?));
        magnitudes.map(|_| self.vote(true)).ok_or(Error::WeightOverflow)
    }

    /// The same for fractional weights. They are rounded to a common scale, some 60 bits below
    /// their sum, so that the result does not depend on their order.
    ///
    /// # Errors
    /// If a weight is NaN or infinite.
    pub fn fingerprint_weighted_f64<T: AsRef<str>>(
        &mut self,
        tokens: impl IntoIterator<Item = (T, f64)>,
    ) -> Result<Fingerprint, Error> {
        let as_float = |weight: i64| f64::from_bits(weight.cast_unsigned());
        self.adopt_weighted(
            tokens.into_iter().map(|(token, weight)| (token, weight.to_bits().cast_signed())),
        );
        let largest = self.weights.iter().map(|&weight| as_float(weight)).try_fold(
            0.0,
            |largest, weight| {
                if weight.is_finite() {
                    Ok(weight.abs().max(largest))
                } else {
                    Err(Error::Weight(weight))
                }
            },
        )?;
        // A power of two loses nothing of weights that are binary fractions.
        let scale = 61 - self.weights.len().max(1).ilog2() as i32 - libm::frexp(largest).1;
        for weight in &mut self.weights {
            *weight = libm::round(libm::scalbn(as_float(*weight), scale)) as i64;
        }
        Ok(self.vote(true))
    }

    fn adopt(&mut self, tokens: impl Iterator<Item: AsRef<str>>, weights: Weights) {
        self.python_hashes.clear();
        match self.scheme.recipe {
            Recipe::Native(_) => {
                self.extractor.adopt(tokens);
                weights.apply(&mut self.extractor);
            }
            Recipe::PythonSimhash { .. } => {
                self.python_hashes.extend(
                    tokens.map(|token| python::simhash::hash_token(token.as_ref().as_bytes())),
                );
            }
            Recipe::PythonHashes { code_points } => {
                self.python_hashes.extend(
                    tokens.map(|token| python::hashes::hash_token(token.as_ref(), code_points)),
                );
            }
        }
    }

    fn adopt_weighted(&mut self, tokens: impl Iterator<Item = (impl AsRef<str>, i64)>) {
        let mut weights = std::mem::take(&mut self.weights);
        weights.clear();
        self.adopt(
            tokens.inspect(|token| weights.push(token.1)).map(|token| token.0),
            Weights::Count,
        );
        self.weights = weights;
    }

    fn vote_by_model(&mut self) -> Fingerprint {
        if let Some(model) = &self.model {
            self.weights.clear();
            self.weights
                .extend(self.extractor.features().iter().map(|&feature| model.weight(feature)));
        }
        self.vote(self.model.is_some())
    }

    fn vote(&mut self, weighted: bool) -> Fingerprint {
        let (level, bits, tie) = (self.level, self.scheme.bits(), self.scheme.tie());
        let weights = weighted.then_some(self.weights.as_slice());
        let (words, features) = match self.scheme.recipe {
            Recipe::Native(Native { seed, .. }) => {
                let features = self.extractor.features_mut();
                if seed != Seed::DEFAULT {
                    let salt = mix(seed.get());
                    features.iter_mut().for_each(|feature| *feature = mix(*feature ^ salt));
                }
                (vote(level, features, weights, bits, tie), features.len())
            }
            _ => (vote(level, &self.python_hashes, weights, bits, tie), self.python_hashes.len()),
        };
        Fingerprint {
            has_features: features > 0,
            scheme_tag: self.scheme_tag,
            ..Fingerprint::unchecked(words, bits)
        }
    }
}

impl Default for SimHasher {
    fn default() -> Self {
        Self::assemble(Scheme::DEFAULT, None)
    }
}

impl fmt::Debug for SimHasher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SimHasher").field("scheme", &self.scheme).finish_non_exhaustive()
    }
}
