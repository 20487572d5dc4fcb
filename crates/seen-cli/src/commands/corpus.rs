//! Reading a corpus for `near` and `dedup`, and judging it against saved states.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use neardup::{Batch, Deduplicator, Duplicate, Original, PART_SEPARATOR, State, Verdict};
use seen_records::{Chunk, Input, RecordReader};

use super::matching::Matching;
use super::ranks::Ranks;
use crate::{input, saved, status};

/// The records' texts and ids, by position.
#[derive(Default)]
pub struct Corpus {
    pub texts: Batch,
    pub ids: Batch,
}

impl Corpus {
    /// Reads all records, and shows each chunk to `visit` too.
    pub fn read(
        reader: &RecordReader,
        inputs: &[Input],
        matching: &Matching,
        mut visit: impl FnMut(&Chunk<'_>) -> Result<()>,
    ) -> Result<Self> {
        let (mut corpus, mut ranks) = (Self::default(), matching.rank_order().map(Ranks::new));
        let bad = reader.read_inputs(inputs, |chunk| {
            corpus.texts.push_many(chunk.records);
            chunk.records.iter().for_each(|record| corpus.ids.push(&record.id));
            ranks.iter_mut().try_for_each(|ranks| ranks.push(&chunk))?;
            visit(&chunk)
        })?;
        input::report_bad(bad);
        if let Some(ranks) = ranks {
            corpus.texts.prefer_by_key(|position| ranks.key(position));
        }
        status::doing("comparing");
        Ok(corpus)
    }
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Against {
    /// Match only against this state of `dedup --state`, and leave it unchanged; repeat it for several
    #[arg(long, value_name = "PATH")]
    pub against: Vec<PathBuf>,
}

impl Against {
    pub fn open(&self) -> Result<States> {
        let open = |path: &PathBuf| {
            saved::read(path, |file| State::read_from(file))
                .with_context(|| path.display().to_string())
        };
        self.against.iter().map(open).collect::<Result<_>>().map(States)
    }
}

/// Some states, whose records are numbered through all of them.
pub struct States(pub Vec<State>);

impl States {
    /// Matches each text with its best record in any state or, if there is no state, in the batch.
    pub fn judge(&self, deduplicator: &Deduplicator, texts: &Batch) -> Result<Vec<Verdict>> {
        if self.0.is_empty() {
            return Ok(deduplicator.deduplicate_batch(texts)?);
        }
        let (mut best, mut records_before) = (vec![Verdict::Kept; texts.len()], 0);
        for state in &self.0 {
            for (best, verdict) in best.iter_mut().zip(deduplicator.check(state, texts)?) {
                let is_better = |found: &Duplicate| {
                    best.duplicate().is_none_or(|best| found.score > best.score)
                };
                if let Some(mut found) = verdict.duplicate().filter(is_better)
                    && let Original::InState(position) = &mut found.of
                {
                    *position += records_before;
                    *best = Verdict::Removed(found);
                }
            }
            records_before += state.len();
        }
        Ok(best)
    }

    /// Warns if no text can match a state, because none has as many parts as any record there.
    pub fn warn_of_other_fields(&self, texts: &Batch) {
        let count_parts = |text: &str| text.split(PART_SEPARATOR).count();
        let counts = LazyCell::new(|| HashSet::<_>::from_iter(texts.iter().map(count_parts)));
        for state in self.0.iter().filter(|state| !state.is_empty() && !texts.is_empty()) {
            if !(0..state.len())
                .any(|position| counts.contains(&state.text(position).map_or(1, count_parts)))
            {
                status::warn(
                    "no record has as many parts as any in the state, so none can match; was it made with other --field options?",
                );
            }
        }
    }

    /// Returns a record's name, and its text if the state has that.
    pub fn record(&self, mut position: usize) -> (&str, Option<&str>) {
        for state in &self.0 {
            match state.name(position) {
                Some(name) => return (name, state.text(position)),
                None => position -= state.len(),
            }
        }
        unreachable!("a verdict names a record of a state")
    }
}
