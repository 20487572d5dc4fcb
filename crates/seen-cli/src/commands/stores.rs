//! Judging a corpus within itself, or against the states of earlier runs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use neardup::{Budget, Deduplicator, Duplicate, Original, State, Store, Stored, Verdicts};
use seen_core::envelope::{FormatError, Save};

use super::corpus::Corpus;
use crate::saved::SavedFile;

#[derive(clap::Args)]
#[group(skip)]
pub struct Against {
    /// Match whole records only against this state of `dedup --state`, and leave it unchanged; repeat it for several. For a test set, see `overlap`
    #[arg(long, value_name = "PATH")]
    pub against: Vec<PathBuf>,
}

impl Against {
    pub fn open(&self, deduplicator: Deduplicator) -> Result<Stores> {
        let open = |path: &PathBuf| {
            // A pipe can be read only once.
            if path.is_file() {
                is_store(path)?;
            }
            anyhow::Ok(Store::open_read_only(path, deduplicator)?)
        };
        let stores =
            self.against.iter().map(|path| open(path).with_context(|| path.display().to_string()));
        stores.collect::<Result<_>>().map(Stores)
    }
}

/// Returns true for a store and false for a state of the earlier form. Any other file is an error.
pub fn is_store(path: &Path) -> Result<bool> {
    let found = SavedFile::new(path)?.kind()?;
    ensure!(
        [Store::KIND, State::KIND].contains(&found),
        FormatError::WrongKind { expected: State::KIND, found }
    );
    Ok(found == Store::KIND)
}

/// Some stores. Record n of the kth of m stores is known as record n · m + k.
pub struct Stores(pub Vec<Store>);

impl Stores {
    pub fn filled(&self) -> Vec<&Store> {
        self.0.iter().filter(|store| !store.is_empty()).collect()
    }

    /// Matches each text with its best record in any store or, if there is no store, in the corpus.
    pub fn judge(
        &self,
        deduplicator: Deduplicator,
        corpus: &mut Corpus,
        budget: &Budget,
    ) -> Result<Judged> {
        if self.0.is_empty() {
            return Ok(Judged(vec![
                deduplicator.deduplicate_large(budget, |feed| corpus.feed(feed, self))?,
            ]));
        }
        let check = |store: &Store| store.check_batch(budget, |feed| corpus.feed(feed, self));
        self.0.iter().map(check).collect::<Result<_>>().map(Judged)
    }

    pub fn record(&self, number: usize) -> Result<Stored> {
        let record = self.0[number % self.0.len()].record(number / self.0.len())?;
        record.context("the state is damaged: a record that it matched is not there")
    }
}

/// The verdicts against each store, or those within the corpus.
pub struct Judged(pub Vec<Verdicts>);

impl Judged {
    pub fn len(&self) -> u64 {
        self.0[0].len()
    }

    /// Returns for each record in turn its best match, if it has one.
    pub fn duplicates(&self) -> impl Iterator<Item = Result<Option<Duplicate>>> {
        let mut by_store = Vec::from_iter(self.0.iter().map(Verdicts::iter));
        (0..self.len()).map(move |_| {
            let (stores, mut best) = (by_store.len(), None::<Duplicate>);
            for (store, verdict) in by_store.iter_mut().filter_map(Iterator::next).enumerate() {
                let Some(mut found) = verdict?.duplicate() else { continue };
                if let Original::InState(number) = &mut found.of {
                    *number = *number * stores + store;
                }
                best = best.filter(|best| best.score >= found.score).or(Some(found));
            }
            Ok(best)
        })
    }

    pub fn removed(&self) -> Result<u64> {
        match &self.0[..] {
            [only] => Ok(only.removed()),
            _ => self.duplicates().map(|found| Ok(u64::from(found?.is_some()))).sum(),
        }
    }
}
