//! What one batch leaves for the next.

use std::collections::BTreeMap;
use std::fmt;

use hashkit::envelope::{Body, Kind, Reader, Save, Source};

use crate::batch::Record;
use crate::{Batch, Duplicate, Error, FormatError, Original, Rule, Verdict};

/// The version of the default scheme, whose features the records hold.
const SCHEME_VERSION: u64 = 1;

/// The kept records' features and names, the verdicts on the removed ones, and the document
/// frequencies of all of them. A record that comes again gets the same verdict.
///
/// Each batch reads all of it, so give it few, large batches.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct State {
    pub(crate) records: Vec<Record>,
    names: Vec<Box<str>>,
    /// By the digest of each removed record that is no copy of a kept one.
    removals: BTreeMap<[u64; 2], Removal>,
    /// The features of those records, in order, each with how many had it.
    pub(crate) removed_features: Vec<[u32; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Removal {
    kept: usize,
    score_bits: u32,
    few_changes: bool,
}

impl State {
    /// A state that has seen nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many records it has kept.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// The name of the kept record at [this position](crate::Original::InState).
    pub fn name(&self, position: usize) -> Option<&str> {
        self.names.get(position).map(Box::as_ref)
    }

    /// The verdict on this record, if it was removed before.
    pub(crate) fn earlier_removal(&self, record: &Record) -> Option<Duplicate> {
        self.removals.get(&record.digest).map(|removal| Duplicate {
            of: Original::InState(removal.kept),
            score: f32::from_bits(removal.score_bits),
            rule: if removal.few_changes { Rule::FewChanges } else { Rule::SharedSubject },
        })
    }

    pub(crate) fn absorb(
        &mut self,
        batch: Batch,
        verdicts: &[Verdict],
        mut name: impl FnMut(usize) -> String,
    ) {
        let (before, kept) =
            (self.len(), Vec::from_iter((0..verdicts.len()).filter(|&i| verdicts[i].is_kept())));
        for (position, (record, verdict)) in batch.records.into_iter().zip(verdicts).enumerate() {
            let Some(Duplicate { of, score, rule }) = verdict.duplicate() else {
                self.names.push(name(position).into());
                self.records.push(record);
                continue;
            };
            let kept = match of {
                Original::InState(position) => position,
                Original::InBatch(position) => {
                    before + kept.partition_point(|&other| other < position)
                }
            };
            let removal = Removal {
                kept,
                score_bits: score.to_bits(),
                few_changes: rule == Rule::FewChanges,
            };
            if rule != Rule::Copy && self.removals.insert(record.digest, removal).is_none() {
                self.removed_features.extend(record.features.iter().map(|&feature| [feature, 1]));
            }
        }
        self.removed_features.sort_unstable();
        self.removed_features.dedup_by(|later, earlier| {
            let same = later[0] == earlier[0];
            earlier[1] = earlier[1].saturating_add(if same { later[1] } else { 0 });
            same
        });
    }

    hashkit::saving_methods!();
    hashkit::loading_methods!(Error, Self::load);

    fn load(source: Source<'_>) -> Result<Self, Error> {
        let mut reader = Reader::open(source, Kind::DedupState)?;
        let [version, records, removals, removed] = reader.parameters()?;
        FormatError::check(version == SCHEME_VERSION, "scheme version")?;
        let heads = reader.read_vec(records, |head: [u64; 8]| head.map(u64::from_le))?;
        let removals = reader.read_vec(removals, |removal: [u64; 4]| removal.map(u64::from_le))?;
        let mut state = Self::new();
        state.removed_features =
            reader.read_vec(removed, |entry: [u32; 2]| entry.map(u32::from_le))?;
        let mut names = Vec::new();
        for [features, name_len, low, high, signature @ ..] in heads {
            let features = reader.read_vec(features, u32::from_le)?.into();
            state.records.push(Record { features, digest: [low, high], signature });
            names.push(reader.read_vec(name_len, u8::from_le)?);
        }
        reader.finish()?;

        for [low, high, kept, verdict] in removals {
            let (score_bits, rule) = (verdict as u32, verdict >> 32);
            FormatError::check(
                kept < records && rule <= 1 && score_bits <= 1f32.to_bits(),
                "removal",
            )?;
            state.removals.insert(
                [low, high],
                Removal { kept: kept as usize, score_bits, few_changes: rule == 1 },
            );
        }
        let names = names.into_iter().map(|name| String::from_utf8(name).map(Box::from));
        state.names = names.collect::<Result<_, _>>().map_err(|_| FormatError::Invalid("name"))?;
        FormatError::check(
            state.records.iter().all(|record| !record.features.contains(&0)),
            "feature",
        )?;
        FormatError::check(
            !state.removed_features.as_flattened().contains(&0),
            "document frequency",
        )?;
        Ok(state)
    }
}

impl Save for State {
    const KIND: Kind = Kind::DedupState;

    fn parameters(&self) -> Vec<u64> {
        vec![
            SCHEME_VERSION,
            self.len() as u64,
            self.removals.len() as u64,
            self.removed_features.len() as u64,
        ]
    }

    fn body_len(&self) -> u64 {
        let records = self
            .records
            .iter()
            .zip(&self.names)
            .map(|(record, name)| 64 + 4 * record.features.len() + name.len());
        (records.sum::<usize>() + 32 * self.removals.len() + 8 * self.removed_features.len()) as u64
    }

    fn write_body(&self, body: &mut Body<'_>) {
        let records = || self.records.iter().zip(&self.names);
        let heads = records().flat_map(|(record, name)| {
            [record.features.len() as u64, name.len() as u64]
                .into_iter()
                .chain(record.digest)
                .chain(record.signature)
        });
        let removals = self.removals.iter().flat_map(|(&[low, high], removal)| {
            [
                low,
                high,
                removal.kept as u64,
                u64::from(removal.few_changes) << 32 | u64::from(removal.score_bits),
            ]
        });
        body.write_each(heads.chain(removals).map(u64::to_le_bytes));
        body.write_each(self.removed_features.as_flattened().iter().map(|word| word.to_le_bytes()));
        let bytes = records().flat_map(|(record, name)| {
            record.features.iter().flat_map(|feature| feature.to_le_bytes()).chain(name.bytes())
        });
        body.write_each(bytes.map(|byte| [byte]));
    }
}

#[cfg(feature = "serde")]
hashkit::serde_as_bytes!(State);

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("State").field("len", &self.len()).finish_non_exhaustive()
    }
}
