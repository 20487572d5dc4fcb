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
    /// The feature hashes of a Python scheme. Those of other schemes are in `extractor`.
    python_hashes: Vec<u128>,
    /// The weight of each feature hash, when they are not all 1.
    weights: Vec<i64>,
}

impl SimHasher {
    /// Creates a hasher for a scheme.
    ///
    /// # Errors
    /// Fails if the scheme is that of a hasher [with a model](Self::with_idf).
    pub fn new(scheme: Scheme) -> Result<Self, Error> {
        match scheme.recipe {
            Recipe::Native(Native { model: 1.., .. }) => Err(Error::ModelNeeded),
            _ => Ok(Self::assemble(scheme, None)),
        }
    }

    /// Creates a hasher that multiplies each feature's weight by its IDF.
    ///
    /// With [`Weights::Count`] that is TF-IDF; [`Weights::Set`] finds near-duplicates better.
    ///
    /// # Errors
    /// Fails if the scheme is a Python one, has other features than the model, or names another
    /// model.
    pub fn with_idf(scheme: Scheme, model: impl Into<Arc<IdfModel>>) -> Result<Self, Error> {
        let (native, model) =
            (scheme.as_native().ok_or(Error::FixedScheme("model"))?, model.into());
        let digest = model.digest();
        let names_another_model = native.model != 0 && native.model != digest;
        if native.features != model.features() || names_another_model {
            return Err(Error::SchemeMismatch);
        }
        Ok(Self::assemble(scheme.with_native(Native { model: digest, ..native }), Some(model)))
    }

    /// Creates a hasher with empty buffers, without checking that the scheme and model agree.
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

    /// Returns the hasher's scheme, which also names its model if it has one.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// Returns a text's fingerprint.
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

    /// Returns a text's fingerprint and the hashes of its features, with which to confirm a match
    /// exactly. For the Python schemes, the list of hashes is empty.
    pub fn fingerprint_with_features(&mut self, text: &str) -> (Fingerprint, &[u64]) {
        let fingerprint = self.fingerprint(text);
        (fingerprint, if fingerprint.has_features { self.extractor.features() } else { &[] })
    }

    /// Returns each text's fingerprint. With the `rayon` feature, all threads share the work.
    pub fn fingerprint_many(&self, texts: &[impl AsRef<str> + Sync]) -> Vec<Fingerprint> {
        let fresh = || Self::assemble(self.scheme, self.model.clone());
        parallel::map(texts, fresh, |hasher, text| hasher.fingerprint(text.as_ref()))
    }

    /// Returns the fingerprint of your own tokens, each a feature exactly as given. Their order
    /// does not matter.
    pub fn fingerprint_tokens(
        &mut self,
        tokens: impl IntoIterator<Item: AsRef<str>>,
    ) -> Fingerprint {
        let weights = self.scheme.as_native().map_or(Weights::Count, |native| native.weights);
        self.load_tokens(tokens.into_iter(), weights);
        self.vote_by_model()
    }

    /// Returns the fingerprint of your own tokens and weights, which replace the scheme's. The
    /// weights of a repeated token add up.
    ///
    /// # Errors
    /// Fails if the weights' magnitudes sum to more than `i64::MAX`.
    pub fn fingerprint_weighted<T: AsRef<str>>(
        &mut self,
        tokens: impl IntoIterator<Item = (T, i64)>,
    ) -> Result<Fingerprint, Error> {
        self.load_weighted_tokens(tokens.into_iter());
        let add_magnitude = |sum: i64, weight: &i64| sum.checked_add(weight.checked_abs()?);
        self.weights.iter().try_fold(0, add_magnitude).ok_or(Error::WeightOverflow)?;
        Ok(self.vote(true))
    }

    /// Returns the fingerprint of your own tokens and fractional weights, which replace the
    /// scheme's. The weights of a repeated token add up.
    ///
    /// The weights are rounded to a common scale, some 60 bits below their sum, so that the result
    /// does not depend on their order.
    ///
    /// # Errors
    /// Fails if a weight is NaN or infinite.
    pub fn fingerprint_weighted_f64<T: AsRef<str>>(
        &mut self,
        tokens: impl IntoIterator<Item = (T, f64)>,
    ) -> Result<Fingerprint, Error> {
        // Until the scale is known, the buffer of integer weights holds the floats' bits.
        let as_float = |weight: i64| f64::from_bits(weight.cast_unsigned());
        self.load_weighted_tokens(
            tokens.into_iter().map(|(token, weight)| (token, weight.to_bits().cast_signed())),
        );
        let mut largest = 0.0;
        for weight in self.weights.iter().copied().map(as_float) {
            if !weight.is_finite() {
                return Err(Error::Weight(weight));
            }
            largest = weight.abs().max(largest);
        }
        // The magnitudes sum to under 2^(count_log2 + 1 + exponent), which is scaled to 2^62.
        // A power of two loses nothing of weights that are binary fractions.
        let count_log2 = self.weights.len().max(1).ilog2() as i32;
        let (_, exponent) = libm::frexp(largest);
        let scale = 61 - count_log2 - exponent;
        for weight in &mut self.weights {
            *weight = libm::round(libm::scalbn(as_float(*weight), scale)) as i64;
        }
        Ok(self.vote(true))
    }

    /// Hashes the caller's tokens into the buffer that the scheme votes from.
    fn load_tokens(&mut self, tokens: impl Iterator<Item: AsRef<str>>, weights: Weights) {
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

    /// Hashes the caller's tokens, repeats included, and stores their weights in the same order.
    fn load_weighted_tokens(&mut self, tokens: impl Iterator<Item = (impl AsRef<str>, i64)>) {
        let mut weights = std::mem::take(&mut self.weights);
        weights.clear();
        self.load_tokens(
            tokens.inspect(|token| weights.push(token.1)).map(|token| token.0),
            Weights::Count,
        );
        self.weights = weights;
    }

    /// Returns the fingerprint of the buffered hashes, weighted by their IDF if there is a model.
    fn vote_by_model(&mut self) -> Fingerprint {
        if let Some(model) = &self.model {
            self.weights.clear();
            self.weights
                .extend(self.extractor.features().iter().map(|&feature| model.weight(feature)));
        }
        self.vote(self.model.is_some())
    }

    /// Returns the fingerprint of the buffered hashes, with the buffered weights if `weighted`.
    fn vote(&mut self, weighted: bool) -> Fingerprint {
        let (level, bits, tie) = (self.level, self.scheme.bits(), self.scheme.tie());
        let weights = weighted.then_some(self.weights.as_slice());
        let (words, feature_count) = match self.scheme.recipe {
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
            has_features: feature_count > 0,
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
