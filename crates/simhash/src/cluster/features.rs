//! The features of all texts, and their weights.

use std::ops::Range;

use seen_core::{memory, parallel};
use seen_text::Extractor;

use crate::idf;

/// The distinct features of some texts, end to end.
#[derive(Default)]
pub(super) struct Piece {
    features: Vec<u64>,
    spans: Vec<Range<usize>>,
}

impl Piece {
    /// Cuts texts into words and pairs of words, in a few pieces for each thread.
    pub fn from_texts(texts: &[impl AsRef<str> + Sync]) -> Vec<Self> {
        let chunks = Vec::from_iter(texts.chunks(texts.len() / (4 * parallel::threads()) + 1));
        parallel::map(&chunks, Extractor::default, |extractor, texts| {
            // Prose has a feature for every three bytes, and Chinese two. Room that is not used is free.
            let bytes: usize = texts.iter().map(|text| text.as_ref().len()).sum();
            let mut piece =
                Self { features: memory::with_capacity(bytes / 3 * 2), spans: Vec::new() };
            for text in *texts {
                extractor.find_words_and_pairs(text.as_ref());
                piece.push(extractor);
            }
            piece
        })
    }

    /// Appends the text whose features the extractor has found.
    pub fn push(&mut self, extractor: &mut Extractor) {
        extractor.drop_repeats();
        let start = self.features.len();
        self.features.extend_from_slice(extractor.features());
        self.spans.push(start..self.features.len());
    }

    pub fn texts(&self) -> impl Iterator<Item = &[u64]> {
        self.spans.iter().map(|span| &self.features[span.clone()])
    }
}

/// The IDF of each feature.
///
/// Features are counted by a part of their hash. Those that share a place are nearly always rare, and
/// so weigh only a little less. A map of the whole hashes takes several times as long.
pub(super) struct Weights {
    frequencies: Vec<u32>,
    by_frequency: Vec<i64>,
}

impl Weights {
    /// A table is sparse up to this size. Beyond it, a feature occurs several times on average.
    const SPARSE_UP_TO: usize = 1 << 20;

    pub fn count(texts: &[&[u64]]) -> Self {
        let occurrences: usize = texts.iter().map(|features| features.len()).sum();
        let places =
            occurrences.saturating_mul(64).clamp(1, Self::SPARSE_UP_TO).max(occurrences / 4);
        let documents = texts.len() as u64;
        let mut weights = Self {
            frequencies: memory::zeroed(places),
            by_frequency: (0..=documents)
                .map(|frequency| idf::weight(documents, frequency))
                .collect(),
        };
        for (index, features) in texts.iter().enumerate() {
            weights.prefetch(texts.get(index + 2).copied().unwrap_or_default());
            for &feature in *features {
                let place = weights.place(feature);
                weights.frequencies[place] = weights.frequencies[place].saturating_add(1);
            }
        }
        weights
    }

    fn place(&self, feature: u64) -> usize {
        feature.carrying_mul(self.frequencies.len() as u64, 0).1 as usize
    }

    /// Starts to fetch what is needed to weigh some features.
    pub fn prefetch(&self, features: &[u64]) {
        for &feature in features {
            memory::prefetch(self.frequencies.as_ptr().wrapping_add(self.place(feature)));
        }
    }

    pub fn of(&self, feature: u64) -> i64 {
        let frequency = self.frequencies[self.place(feature)] as usize;
        self.by_frequency[frequency.min(self.by_frequency.len() - 1)]
    }
}
