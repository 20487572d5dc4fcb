//! The settings, and the steps from records to verdicts.

use std::cmp::Reverse;

use simhash::parallel;

use crate::batch::{Record, first_copies};
use crate::candidates::Profile;
use crate::frequencies::Frequencies;
use crate::search::search;
use crate::{Batch, Duplicate, Error, Explainer, Original, Rule, State, Verdict};

/// Which record of a group is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Keep {
    /// The one with the most features, and the first among equals.
    #[default]
    Fullest,
    /// The first.
    First,
}

/// Decides which records to keep.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Deduplicator {
    threshold: f32,
    keep: Keep,
}

impl Default for Deduplicator {
    fn default() -> Self {
        Self::new()
    }
}

impl Deduplicator {
    /// The default: a threshold of 0.6, which allows about a quarter of the words to differ.
    pub const fn new() -> Self {
        Self { threshold: 0.6, keep: Keep::Fullest }
    }

    /// A threshold of 0.8: about an eighth.
    pub const fn strict() -> Self {
        Self { threshold: 0.8, ..Self::new() }
    }

    /// A threshold of 0.5: about a third.
    pub const fn loose() -> Self {
        Self { threshold: 0.5, ..Self::new() }
    }

    /// Another least score for a match.
    ///
    /// # Errors
    /// Unless it is above 0 and at most 1.
    pub fn with_threshold(threshold: f32) -> Result<Self, Error> {
        match threshold > 0.0 && threshold <= 1.0 {
            true => Ok(Self { threshold, ..Self::new() }),
            false => Err(Error::Threshold(threshold)),
        }
    }

    /// Which record of a group to keep.
    pub const fn keep(self, keep: Keep) -> Self {
        Self { keep, ..self }
    }

    /// The least score for a match.
    pub fn threshold(&self) -> f32 {
        self.threshold
    }

    /// A verdict for each text, in order.
    ///
    /// # Errors
    /// If there are 2^32 texts or more.
    pub fn deduplicate(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Vec<Verdict>, Error> {
        self.deduplicate_batch(&Batch::from_texts(texts))
    }

    /// [`deduplicate`](Self::deduplicate) for texts that were never in memory together.
    ///
    /// # Errors
    /// The same.
    pub fn deduplicate_batch(&self, batch: &Batch) -> Result<Vec<Verdict>, Error> {
        self.decide(&State::new(), batch, true)
    }

    /// Deduplicates a batch against `state` and within itself, and adds the kept records to `state`
    /// under the names that `name` gives their positions. Records in `state` always stay kept.
    ///
    /// # Errors
    /// If there are 2^32 records or more in all; then `state` is unchanged.
    pub fn update(
        &self,
        state: &mut State,
        batch: Batch,
        name: impl FnMut(usize) -> String,
    ) -> Result<Vec<Verdict>, Error> {
        let verdicts = self.decide(state, &batch, true)?;
        state.absorb(batch, &verdicts, name);
        Ok(verdicts)
    }

    /// Matches a batch against `state` alone, such as a training set against a test set. Its
    /// records are not compared with one another.
    ///
    /// # Errors
    /// As [`update`](Self::update).
    pub fn check(&self, state: &State, batch: &Batch) -> Result<Vec<Verdict>, Error> {
        self.decide(state, batch, false)
    }

    /// Explains pairs of texts as they are judged within `corpus`. With an empty corpus nothing is
    /// known to be common, so nothing counts as a template.
    pub fn explainer(&self, corpus: &Batch) -> Explainer {
        let records = Vec::from_iter(&corpus.records);
        let firsts = first_copies(&records);
        let distinct =
            Vec::from_iter((0..records.len()).filter(|&i| firsts[i] == i).map(|i| records[i]));
        Explainer { frequencies: Frequencies::count(&distinct, &[]), threshold: self.threshold }
    }

    /// The records' profiles in the order of deciding. `positions` is put in that order too.
    fn rank<'a>(
        &self,
        records: &[&'a Record],
        positions: &mut Vec<usize>,
        settled: usize,
        frequencies: &Frequencies,
    ) -> Vec<Profile<'a>> {
        // They are made before sorting, while the records are read in the order they lie in.
        let mut profiles = parallel::map(records, Vec::new, |scratch, &record| {
            Profile::new(record, frequencies, self.threshold, scratch)
        });
        if self.keep == Keep::Fullest {
            let mut order = Vec::from_iter(0..records.len());
            order[settled..].sort_by_cached_key(|&i| Reverse(profiles[i].features.len() as u32));
            (*positions, profiles) = order.iter().map(|&i| (positions[i], profiles[i])).unzip();
        }
        profiles
    }

    fn decide(
        &self,
        state: &State,
        batch: &Batch,
        among_themselves: bool,
    ) -> Result<Vec<Verdict>, Error> {
        let settled = state.len();
        let records = Vec::from_iter(state.records.iter().chain(&batch.records));
        u32::try_from(records.len()).map_err(|_| Error::TooManyRecords(records.len()))?;

        let earlier =
            |record| state.earlier_removal(record).map_or(Verdict::Kept, Verdict::Removed);
        let mut verdicts = Vec::from_iter(batch.records.iter().map(earlier));

        // Copies are set aside, so they cost nothing more and do not make their features common.
        let firsts = first_copies(&records);
        let mut ranked = Vec::from_iter(
            (0..records.len())
                .filter(|&i| i < settled || firsts[i] == i && verdicts[i - settled].is_kept()),
        );
        let in_order = Vec::from_iter(ranked.iter().map(|&i| records[i]));
        let frequencies = Frequencies::count(&in_order, &state.removed_features);
        let profiles = self.rank(&in_order, &mut ranked, settled, &frequencies);
        let matches = search(&profiles, settled, among_themselves, &frequencies, self.threshold);

        let original =
            |i: usize| i.checked_sub(settled).map_or(Original::InState(i), Original::InBatch);
        for (&i, found) in ranked[settled..].iter().zip(matches) {
            if let Some(found) = found {
                let (of, score, rule) =
                    (original(ranked[found.rank]), found.comparison.score, found.comparison.rule);
                verdicts[i - settled] = Verdict::Removed(Duplicate { of, score, rule });
            }
        }
        for (i, &first) in firsts.iter().enumerate().skip(settled).filter(|&(i, &first)| first != i)
        {
            verdicts[i - settled] = match original(first) {
                // It matches whatever its first copy matches.
                Original::InBatch(first) if !(among_themselves && verdicts[first].is_kept()) => {
                    verdicts[first]
                }
                of => Verdict::Removed(Duplicate { of, score: 1.0, rule: Rule::Copy }),
            };
        }
        Ok(verdicts)
    }
}
