//! The start of a store's file, and the manifest that says what has been committed.
//!
//! The file only grows. A commit appends a manifest, and then points two *roots* at it, one after the
//! other. So a write that is cut off leaves one root whole, and so does damage to either.

use std::fs::File;

use positioned_io::ReadAt;
use seen_core::envelope::{self, Body, Kind, Save, Source};
use twox_hash::XxHash3_64;

use super::record::word_at;
use super::run::{Outline, Shelf};
use crate::{Error, FormatError, State};

/// Each root has a disk sector of its own.
pub(super) const ROOT_OFFSETS: [u64; 2] = [512, 1024];
pub(super) const DATA_START: u64 = 1536;
/// The version of the layout, and that of the tokens and sketches that the index was made with.
const VERSIONS: [u64; 2] = [1, 1];

/// The envelope at the start of the file, which has no body.
pub(super) struct Header;

impl Save for Header {
    const KIND: Kind =
        Kind::new(9, "a deduplication state, as a store").with_relatives(&[State::KIND]);

    fn parameters(&self) -> Vec<u64> {
        VERSIONS.into()
    }

    fn body_len(&self) -> u64 {
        0
    }

    fn write_body(&self, _: &mut Body<'_>) {}
}

impl Header {
    pub fn bytes() -> Vec<u8> {
        let mut bytes = envelope::to_bytes(&Self);
        bytes.resize(DATA_START as usize, 0);
        bytes
    }
}

/// What the records add up to.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub next_number: u64,
    /// The number of records that have not been removed, and their bytes.
    pub records: u64,
    pub bytes: u64,
    /// Bit n says that a record of n parts was added. The last bit stands for all higher numbers.
    pub part_counts: u64,
}

pub(super) struct Manifest {
    pub totals: Totals,
    pub runs: Vec<Outline>,
}

/// Returns words with their checksum behind them.
fn seal(words: impl IntoIterator<Item = u64>) -> Vec<u8> {
    let mut bytes = Vec::from_iter(words.into_iter().flat_map(u64::to_le_bytes));
    bytes.extend(XxHash3_64::oneshot(&bytes).to_le_bytes());
    bytes
}

fn unseal(bytes: &[u8]) -> Option<Vec<u64>> {
    let (summed, checksum) = bytes.split_last_chunk()?;
    let words = (0..summed.len() / 8).map(|index| word_at(summed, index));
    (XxHash3_64::oneshot(summed).to_le_bytes() == *checksum).then(|| words.collect())
}

/// Where the manifest starts and ends. That is the end of all that is committed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Root {
    pub start: u64,
    pub end: u64,
}

impl Root {
    pub fn to_bytes(self) -> Vec<u8> {
        seal([self.start, self.end])
    }
}

impl Manifest {
    pub fn to_bytes(&self) -> Vec<u8> {
        let Totals { next_number, records, bytes, part_counts } = self.totals;
        let runs =
            self.runs.iter().flat_map(|run| [run.start, run.checksum].into_iter().chain(run.ends));
        seal([next_number, records, bytes, part_counts].into_iter().chain(runs))
    }

    /// Reads and checks the latest commit of a file.
    pub fn read(file: &File) -> Result<(Self, Root), Error> {
        let mut start = vec![0; file.metadata()?.len().min(DATA_START) as usize];
        file.read_exact_at(0, &mut start)?;
        let mut stream = &start[..];
        let mut header = Source::Stream(&mut stream).open(Header::KIND)?;
        FormatError::check(header.parameters()? == VERSIONS, "version of the store")?;
        header.finish()?;

        let root_at = |offset: u64| {
            let words = unseal(start.get(offset as usize..)?.get(..24)?)?;
            Some(Root { start: words[0], end: words[1] })
        };
        let root = ROOT_OFFSETS
            .into_iter()
            .filter_map(root_at)
            .max()
            .ok_or(FormatError::Checksum("root"))?;
        // The length is asked for again, since a writer may have committed meanwhile.
        if root.end > file.metadata()?.len() {
            return Err(FormatError::Truncated.into());
        }
        FormatError::check((DATA_START..root.end).contains(&root.start), "root")?;
        let mut bytes = vec![0; (root.end - root.start) as usize];
        file.read_exact_at(root.start, &mut bytes)?;
        let words = unseal(&bytes).ok_or(FormatError::Checksum("manifest"))?;
        Ok((Self::from_words(&words, root.start).ok_or(FormatError::Invalid("manifest"))?, root))
    }

    /// Returns the manifest, if all that it names lies before `end`.
    fn from_words(words: &[u64], end: u64) -> Option<Self> {
        let (&[next_number, records, bytes, part_counts], runs) = words.split_first_chunk()?;
        let (runs, []) = runs.as_chunks::<{ 2 + Shelf::COUNT }>() else { return None };
        let runs = Vec::from_iter(runs.iter().map(|&[start, checksum, ref ends @ ..]| Outline {
            start,
            checksum,
            ends: *ends,
        }));
        let is_sound =
            |run: &Outline| run.ends.is_sorted() && run.start.saturating_add(run.len()) <= end;
        let is_possible = records <= next_number && next_number < 1 << 56 && bytes <= end;
        (is_possible && runs.iter().all(is_sound))
            .then_some(Self { totals: Totals { next_number, records, bytes, part_counts }, runs })
    }
}
