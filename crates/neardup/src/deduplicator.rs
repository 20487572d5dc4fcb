//! The settings, and the ways to apply them.

use seen_core::parallel;

use crate::compare::Setting;
use crate::stages::confirm::Link;
use crate::{
    Batch, Duplicate, Error, Explanation, Keep, Original, State, Verdict, explain, in_memory,
};

/// Decides which records to keep.
///
/// Whether two records match depends on those two alone. An empty or blank record is always kept.
///
/// To compare records by several fields or messages, join those with
/// [`PART_SEPARATOR`](crate::PART_SEPARATOR). Each part must then match its counterpart.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Deduplicator {
    pub(crate) setting: Setting,
    pub(crate) keep: Keep,
}

impl Default for Deduplicator {
    fn default() -> Self {
        Self::new()
    }
}

impl Deduplicator {
    /// Removes a record for one that says what it says, at a score of 0.6 or more.
    pub const fn new() -> Self {
        Self::with(Setting::SameFacts { threshold: 0.6 })
    }

    /// Removes only records whose bytes are equal.
    pub const fn exact() -> Self {
        Self::with(Setting::SameBytes)
    }

    /// Does what [`new`](Self::new) does, at a score of 0.8 or more.
    pub const fn strict() -> Self {
        Self::with(Setting::SameFacts { threshold: 0.8 })
    }

    /// Removes similar records even if their facts differ, at a score of 0.5 or more.
    ///
    /// This suits spam, logs, rewordings and web crawls. Pages with a passage of their own stay.
    pub const fn loose() -> Self {
        Self::with(Setting::Similar { threshold: 0.5 })
    }

    /// Does what [`new`](Self::new) does, with another least score. At 1, duplicates must have the
    /// same tokens in the same order.
    ///
    /// # Errors
    /// Fails unless the threshold is above 0 and at most 1.
    pub fn with_threshold(threshold: f32) -> Result<Self, Error> {
        match threshold {
            1.0 => Ok(Self::with(Setting::SameTokens)),
            _ if threshold > 0.0 && threshold < 1.0 => {
                Ok(Self::with(Setting::SameFacts { threshold }))
            }
            _ => Err(Error::Threshold(threshold)),
        }
    }

    const fn with(setting: Setting) -> Self {
        Self { setting, keep: Keep::Fullest }
    }

    /// Chooses which record of a group to keep.
    pub const fn keep(self, keep: Keep) -> Self {
        Self { keep, ..self }
    }

    /// Returns the least score for a match.
    pub fn threshold(&self) -> f32 {
        self.setting.threshold()
    }

    /// Returns a verdict for each text, in order.
    ///
    /// # Errors
    /// Fails if there are 2^32 texts or more.
    pub fn deduplicate(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Vec<Verdict>, Error> {
        check_count(texts.len())?;
        let texts = parallel::map(texts, || (), |(), text| text.as_ref());
        Ok(self.deduplicate_all(&texts, None))
    }

    /// Does what [`deduplicate`](Self::deduplicate) does, for texts that came piece by piece.
    ///
    /// # Errors
    /// Fails if there are 2^32 texts or more.
    pub fn deduplicate_batch(&self, batch: &Batch) -> Result<Vec<Verdict>, Error> {
        check_count(batch.len())?;
        Ok(self.deduplicate_all(&batch.texts(), batch.preference()))
    }

    /// Deduplicates a batch against `state` and within itself, and adds the kept records to `state`
    /// under the names that `name` gives their positions. Records in `state` always stay kept.
    ///
    /// A record that `state` has under the same name and with the same text is that record, and no
    /// duplicate of it. So a batch that is run again keeps the same records, and adds none.
    ///
    /// # Errors
    /// Fails if there are 2^32 records or more in all, and then leaves `state` unchanged.
    pub fn update(
        &self,
        state: &mut State,
        batch: Batch,
        mut name: impl FnMut(usize) -> String,
    ) -> Result<Vec<Verdict>, Error> {
        check_count(state.len() + batch.len())?;
        let mut names = Batch::new();
        (0..batch.len()).for_each(|position| names.push(&name(position)));
        Ok(state.update(self, &batch, &names))
    }

    /// Matches a batch against `state` alone. The batch's records are not compared with one another.
    ///
    /// It matches whole records. The `seen-passages` crate finds test items inside them.
    ///
    /// # Errors
    /// Fails if there are 2^32 records or more in all.
    pub fn check(&self, state: &State, batch: &Batch) -> Result<Vec<Verdict>, Error> {
        check_count(state.len() + batch.len())?;
        let matches = state.find_matches(state.len(), &batch.texts(), self.setting);
        Ok(matches.into_iter().map(|found| verdict(found, Original::InState)).collect())
    }

    /// Judges two texts as they would be judged in any corpus, and says what decided.
    pub fn explain(&self, first: &str, second: &str) -> Explanation {
        explain::explain([first, second], self.setting, self.keep)
    }

    fn deduplicate_all(&self, texts: &[&str], preference: Option<Vec<usize>>) -> Vec<Verdict> {
        if preference.is_some() || self.keep == Keep::Last {
            return self.deduplicate_among(texts, preference, |_| true);
        }
        let removals = in_memory::deduplicate(texts, self.setting, self.keep);
        parallel::map(&removals, || (), |(), &removal| verdict(removal, Original::InBatch))
    }

    /// Returns a verdict for each text. Those that are not chosen stay, and stand for no other.
    pub(crate) fn deduplicate_among(
        &self,
        texts: &[&str],
        preference: Option<Vec<usize>>,
        is_chosen: impl Fn(usize) -> bool,
    ) -> Vec<Verdict> {
        // To prefer some records is to put them first, and to keep the first.
        let (mut order, keep) = match (preference, self.keep) {
            (Some(order), _) => (order, Keep::First),
            (None, Keep::Last) => ((0..texts.len()).rev().collect(), Keep::First),
            (None, keep) => ((0..texts.len()).collect(), keep),
        };
        order.retain(|&position| is_chosen(position));
        let ordered = Vec::from_iter(order.iter().map(|&position| texts[position]));
        let mut verdicts = vec![Verdict::Kept; texts.len()];
        for (&position, removal) in
            order.iter().zip(in_memory::deduplicate(&ordered, self.setting, keep))
        {
            verdicts[position] = verdict(removal, |index| Original::InBatch(order[index]));
        }
        verdicts
    }
}

fn check_count(records: usize) -> Result<(), Error> {
    u32::try_from(records).map(drop).map_err(|_| Error::TooManyRecords(records))
}

pub(crate) fn verdict(
    removal: Option<Link<usize>>,
    original: impl Fn(usize) -> Original,
) -> Verdict {
    removal.map_or(Verdict::Kept, |Link { to, score, rule }| {
        Verdict::Removed(Duplicate { of: original(to), score, rule })
    })
}
