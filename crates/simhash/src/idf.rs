//! Inverse document frequencies.

use std::fmt;

use foldhash::HashMap;
use hashkit::mix;
use seen_core::envelope::{self, Body, Kind, Save, Source};
use seen_text::Extractor;

use crate::{Error, Features, FormatError};

/// Weights are whole multiples of one part in this many, so that sums are exact in any order.
const WEIGHT_SCALE: f64 = 65536.0;

/// Returns the IDF of a feature that `frequency` documents have, in whole parts.
pub(crate) fn weight(documents: u64, frequency: u64) -> i64 {
    let idf = libm::log((documents as f64 + 1.0) / (frequency as f64 + 1.0)) + 1.0;
    libm::round(idf * WEIGHT_SCALE) as i64
}

/// A count of the documents that each feature occurs in, so that rare features can outvote common
/// ones.
///
/// Among 99 documents, a feature that all of them have weighs 1, and one that 9 have weighs 3.3:
///
/// ```text
/// weight = ln((1 + documents) / (1 + documents with the feature)) + 1
/// ```
///
/// Any change to the model changes the fingerprints, so a hasher's [`Scheme`](crate::Scheme)
/// records which model it has.
///
/// ```
/// use simhash::{Features, IdfModel, Scheme, SimHasher};
///
/// let mut model = IdfModel::new(Features::default())?;
/// model.insert_many(&["the cat sat", "the dog ran"]);
/// let model = IdfModel::from_bytes(&model.to_bytes())?;
/// let fingerprint = SimHasher::with_idf(Scheme::DEFAULT, model)?.fingerprint("the cat ran");
/// # Ok::<(), simhash::Error>(())
/// ```
#[derive(Clone)]
pub struct IdfModel {
    features: Features,
    documents: u64,
    /// The number of documents that have each feature, by the feature's hash.
    frequencies: HashMap<u64, u64>,
    extractor: Extractor,
}

impl IdfModel {
    /// Creates a model that has seen no document.
    ///
    /// # Errors
    /// Fails if `features` asks for n-grams with an n of 0.
    pub fn new(features: Features) -> Result<Self, Error> {
        Ok(Self {
            features: features.validate()?,
            documents: 0,
            frequencies: HashMap::default(),
            extractor: Extractor::default(),
        })
    }

    /// Counts one document.
    pub fn insert(&mut self, text: &str) {
        self.features.find(text, &mut self.extractor);
        self.count_extracted();
    }

    /// Counts each text as a document.
    pub fn insert_many(&mut self, texts: &[impl AsRef<str>]) {
        texts.iter().for_each(|text| self.insert(text.as_ref()));
    }

    /// Counts one document of your own tokens.
    pub fn insert_tokens(&mut self, tokens: impl IntoIterator<Item: AsRef<str>>) {
        self.extractor.adopt(tokens.into_iter());
        self.count_extracted();
    }

    /// Counts the features in the extractor as one document.
    fn count_extracted(&mut self) {
        self.extractor.drop_repeats();
        self.documents = self.documents.saturating_add(1);
        for &feature in self.extractor.features() {
            let frequency = self.frequencies.entry(feature).or_default();
            *frequency = frequency.saturating_add(1);
        }
    }

    /// Returns the number of documents that the model has seen.
    pub fn documents(&self) -> u64 {
        self.documents
    }

    /// Returns the kind of features that the model counts.
    pub fn features(&self) -> Features {
        self.features
    }

    /// Returns a feature's IDF, multiplied by [`WEIGHT_SCALE`] and rounded.
    pub(crate) fn weight(&self, feature: u64) -> i64 {
        weight(self.documents, self.frequencies.get(&feature).copied().unwrap_or(0))
    }

    /// Returns a hash that tells models apart, whatever the order in which they saw their
    /// documents.
    ///
    /// It is never zero, which in a scheme means that there is no model.
    pub(crate) fn digest(&self) -> u64 {
        let entries =
            self.frequencies.iter().map(|(&feature, &frequency)| mix(feature ^ mix(frequency)));
        entries.fold(mix(self.documents), u64::wrapping_add) | 1
    }

    /// Saves the model with a header and checksums. The bytes are the same on every platform.
    pub fn to_bytes(&self) -> Vec<u8> {
        envelope::to_bytes(self)
    }

    /// Writes what [`to_bytes`](Self::to_bytes) returns without holding it in memory, and flushes.
    ///
    /// # Errors
    /// Fails if the stream does.
    pub fn write_to(&self, stream: impl std::io::Write) -> std::io::Result<()> {
        envelope::write_to(self, stream)
    }

    /// Opens what [`to_bytes`](Self::to_bytes) saved.
    ///
    /// # Errors
    /// Fails if the bytes are damaged, hold something else, or do not fit in memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::load(Source::Bytes(bytes))
    }

    /// Reads what [`write_to`](Self::write_to) wrote, and stops at its end.
    ///
    /// # Errors
    /// Fails if the stream does, or if its bytes are damaged, hold something else, or do not fit in
    /// memory.
    pub fn read_from(mut stream: impl std::io::Read) -> Result<Self, Error> {
        Self::load(Source::Stream(&mut stream))
    }

    fn load(source: Source<'_>) -> Result<Self, Error> {
        let mut reader = source.open(Self::KIND)?;
        let features = Features::from_words(reader.parameters()?)?;
        let [documents, count] = reader.parameters()?;
        let entries = reader.read_vec(count, |entry: [u64; 2]| entry.map(u64::from_le))?;
        reader.finish()?;
        let in_order = entries.is_sorted_by(|[feature, _], [next, _]| feature < next);
        FormatError::check(in_order, "order of features")?;
        let possible = entries.iter().all(|[_, frequency]| (1..=documents).contains(frequency));
        FormatError::check(possible, "document frequency")?;
        let frequencies = entries.into_iter().map(<(u64, u64)>::from).collect();
        Ok(Self { documents, frequencies, ..Self::new(features)? })
    }
}

impl Save for IdfModel {
    const KIND: Kind = Kind::new(5, "an IDF model");

    fn parameters(&self) -> Vec<u64> {
        [self.features.to_words(), [self.documents, self.frequencies.len() as u64]].concat()
    }

    fn body_len(&self) -> u64 {
        16 * self.frequencies.len() as u64
    }

    fn write_body(&self, body: &mut Body<'_>) {
        let mut entries = Vec::from_iter(
            self.frequencies.iter().map(|(&feature, &frequency)| [feature, frequency]),
        );
        entries.sort_unstable();
        body.write_each(entries.into_iter().flatten().map(u64::to_le_bytes));
    }
}

#[cfg(feature = "serde")]
seen_core::serde_as_bytes!(IdfModel);

impl PartialEq for IdfModel {
    fn eq(&self, other: &Self) -> bool {
        (self.features, self.documents, &self.frequencies)
            == (other.features, other.documents, &other.frequencies)
    }
}

impl Eq for IdfModel {}

impl fmt::Debug for IdfModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IdfModel")
            .field("features", &self.features)
            .field("documents", &self.documents)
            .finish_non_exhaustive()
    }
}
