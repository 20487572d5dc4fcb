//! A run: the sorted entries of the index for some records. A run never changes.

use std::hash::Hasher;
use std::io::{self, Write};
use std::sync::Arc;

use itertools::Itertools;
use seen_core::parallel;
use twox_hash::XxHash3_64;

use crate::FormatError;
use crate::stages::table::Table;

/// A key, and the offset in the file of the record that has it.
pub(super) type Entry = (u64, u64);
/// An entry as a run holds it: two little-endian words.
pub(super) type SavedEntry = [u8; 16];

#[inline]
pub(super) fn decode(entry: &SavedEntry) -> Entry {
    let words = u128::from_le_bytes(*entry);
    (words as u64, (words >> 64) as u64)
}

fn encode((key, offset): Entry) -> SavedEntry {
    (u128::from(offset) << 64 | u128::from(key)).to_le_bytes()
}

/// One of the lists of entries that each run has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shelf(pub usize);

impl Shelf {
    pub const BY_NUMBER: Self = Self(0);
    pub const BY_ID: Self = Self(1);
    pub const BY_TEXT: Self = Self(2);
    /// The records that have been removed, by their offsets.
    pub const REMOVED: Self = Self(3);
    pub const COUNT: usize = 4 + 2 * Table::COUNT;

    /// Returns the shelf for a table of the search. Records without texts have their own.
    pub fn of(table: Table, is_featured: bool) -> Self {
        Self(4 + usize::from(is_featured) * Table::COUNT + table.index())
    }
}

/// Some bytes that runs lie in: a mapped file, or memory.
pub(super) type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// Where a run lies, as a manifest says it.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    pub start: u64,
    pub checksum: u64,
    /// The number of entries up to the end of each shelf.
    pub ends: [u64; Shelf::COUNT],
}

impl Outline {
    pub fn entries(&self) -> u64 {
        self.ends[Shelf::COUNT - 1]
    }

    pub fn len(&self) -> u64 {
        self.entries().saturating_mul(size_of::<SavedEntry>() as u64)
    }
}

#[derive(Clone)]
pub(super) struct Run {
    pub bytes: Bytes,
    pub outline: Outline,
}

impl Run {
    /// Makes a run in memory from the entries of each shelf, in any order.
    pub fn build(shelves: &[impl AsRef<[Entry]> + Sync]) -> Self {
        let sorted = parallel::map(
            shelves,
            || (),
            |(), entries| {
                let mut entries = entries.as_ref().to_vec();
                entries.sort_unstable_by_key(|&(key, offset)| {
                    u128::from(key) << 64 | u128::from(offset)
                });
                entries
            },
        );
        let mut bytes =
            Vec::with_capacity(sorted.iter().map(|entries| size_of_val(&entries[..])).sum());
        let outline = write(0, &mut bytes, |shelf| sorted[shelf.0].iter().copied());
        Self { bytes: Arc::new(bytes), outline: outline.expect("a vector takes any bytes") }
    }

    pub fn as_bytes(&self) -> &[u8] {
        &(*self.bytes).as_ref()[self.outline.start as usize..][..self.outline.len() as usize]
    }

    #[inline]
    pub fn shelf(&self, Shelf(shelf): Shelf) -> &[SavedEntry] {
        let ends = &self.outline.ends;
        let start = shelf.checked_sub(1).map_or(0, |before| ends[before]);
        &self.as_bytes().as_chunks().0[start as usize..ends[shelf] as usize]
    }

    pub fn verify(&self) -> Result<(), FormatError> {
        let is_whole = XxHash3_64::oneshot(self.as_bytes()) == self.outline.checksum;
        is_whole.ok_or(FormatError::Checksum("index"))
    }
}

/// Writes the entries of several runs that pass a test as one run, which will lie at `start`.
pub(super) fn merge(
    runs: &[Run],
    test: impl Fn(&Entry) -> bool,
    start: u64,
    output: impl Write,
) -> io::Result<Outline> {
    write(start, output, |shelf| {
        runs.iter().map(move |run| run.shelf(shelf).iter().map(decode)).kmerge().filter(&test)
    })
}

fn write<E: Iterator<Item = Entry>>(
    start: u64,
    mut output: impl Write,
    entries_of: impl Fn(Shelf) -> E,
) -> io::Result<Outline> {
    const AT_A_TIME: usize = 1 << 12;
    let (mut checksum, mut ends, mut count, mut piece) =
        (XxHash3_64::new(), [0; Shelf::COUNT], 0, Vec::new());
    for (shelf, end) in ends.iter_mut().enumerate() {
        let mut entries = entries_of(Shelf(shelf)).map(encode).peekable();
        while entries.peek().is_some() {
            piece.clear();
            piece.extend(entries.by_ref().take(AT_A_TIME));
            checksum.write(piece.as_flattened());
            output.write_all(piece.as_flattened())?;
            count += piece.len() as u64;
        }
        *end = count;
    }
    Ok(Outline { start, checksum: checksum.finish(), ends })
}
