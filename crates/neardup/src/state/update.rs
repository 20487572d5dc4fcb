//! Adding a batch to a state, where some of its records may be there from an earlier try.

use foldhash::{HashMap, HashSet};

use super::State;
use crate::deduplicator::verdict;
use crate::{Batch, Deduplicator, Original, Verdict};

impl State {
    /// Judges a batch, and adds the records that stay and are not here yet.
    pub(crate) fn update(
        &mut self,
        deduplicator: &Deduplicator,
        batch: &Batch,
        names: &Batch,
    ) -> Vec<Verdict> {
        let selves = self.find_selves(batch, names);
        let verdicts = (self.repeat(deduplicator, batch, &selves))
            .unwrap_or_else(|| self.judge(deduplicator, batch, self.len(), &first_claims(&selves)));
        for position in (0..batch.len()).filter(|&position| verdicts[position].is_kept()) {
            if selves[position].is_none() {
                self.names.push(&names[position]);
                self.texts.push(&batch[position]);
            }
        }
        verdicts
    }

    /// Returns, for each record, the position of the one here that has its name and its text.
    fn find_selves(&self, batch: &Batch, names: &Batch) -> Vec<Option<usize>> {
        if self.is_empty() {
            return vec![None; batch.len()];
        }
        let (wanted, featured) = (HashSet::from_iter(names.iter()), self.featured.len());
        let namesakes = |positions: std::ops::Range<usize>| {
            positions.filter(|&position| wanted.contains(&self.names[position]))
        };
        let by_text =
            HashMap::from_iter(namesakes(featured..self.len()).map(|position| {
                ((&self.names[position], &self.texts[position - featured]), position)
            }));
        let by_features =
            HashMap::from_iter(namesakes(0..featured).map(|position| {
                ((&self.names[position], self.featured[position].digest), position)
            }));
        let mut extractor = seen_text::Extractor::default();
        let mut find_featured = |name, text| {
            let digest = super::FeaturedRecord::of(text, &mut extractor).digest;
            by_features.get(&(name, digest))
        };
        let find = |(name, text)| match by_text.get(&(name, text)) {
            None if !by_features.is_empty() => find_featured(name, text).copied(),
            found => found.copied(),
        };
        names.iter().zip(batch.iter()).map(find).collect()
    }

    /// Returns the verdicts that a batch got when it was added, if it is such a batch.
    ///
    /// Records are only ever appended, so those before the batch's own are the state as it was then.
    fn repeat(
        &self,
        deduplicator: &Deduplicator,
        batch: &Batch,
        selves: &[Option<usize>],
    ) -> Option<Vec<Verdict>> {
        let own = HashSet::from_iter(selves.iter().flatten().copied());
        let len_before = own.iter().copied().min()?;
        let verdicts = self.judge(deduplicator, batch, len_before, &vec![false; batch.len()]);
        let kept = verdicts.iter().zip(selves).filter(|(verdict, _)| verdict.is_kept());
        let kept: Option<HashSet<usize>> = kept.map(|(_, &position)| position).collect();
        (kept? == own).then_some(verdicts)
    }

    /// Judges a batch against the first `len` records here, and then within itself. The records
    /// that are `settled` stay.
    fn judge(
        &self,
        deduplicator: &Deduplicator,
        batch: &Batch,
        len: usize,
        settled: &[bool],
    ) -> Vec<Verdict> {
        let texts = batch.texts();
        let matches = self.find_matches(len, &texts, deduplicator.setting).into_iter().zip(settled);
        let mut verdicts =
            Vec::from_iter(matches.map(|(link, &is_settled)| {
                verdict(link.filter(|_| !is_settled), Original::InState)
            }));
        let is_new = |position: usize| verdicts[position].is_kept() && !settled[position];
        let within = deduplicator.deduplicate_among(&texts, batch.preference(), is_new);
        for (verdict, within) in verdicts.iter_mut().zip(within) {
            if verdict.is_kept() {
                *verdict = within;
            }
        }
        verdicts
    }
}

/// Returns whether each record is the first that is some record of the state. Later ones are copies.
fn first_claims(selves: &[Option<usize>]) -> Vec<bool> {
    let mut claimed = HashSet::default();
    selves
        .iter()
        .map(|position| position.is_some_and(|position| claimed.insert(position)))
        .collect()
}
