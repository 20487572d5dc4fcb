//! A run: entries that were sorted and given tables together.
//!
//! A *row* is an entry's place in the run. A *position* is its place in one table's order.

use std::ops::Range;
use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use seen_core::memory::{prefetch, zeroed};

use super::plan::{self, Block, Step};
use super::scan::Signature;

/// A signature and its id.
pub(super) type Entry<const W: usize> = (Signature<W>, u64);

/// An entry's place in one table's order. Only [`Table::row`] turns it into a row.
#[derive(Clone, Copy)]
pub(super) struct Position(pub usize);

/// Sorted entries, with the tables that find those near a query.
#[derive(Clone, Default)]
pub(super) struct Run<const W: usize> {
    /// The signature of each row. Rows are sorted by signature, and then by id.
    pub signatures: Vec<Signature<W>>,
    /// The id of each row.
    pub ids: Vec<u64>,
    /// The rows that were removed. The set takes no memory until one is.
    pub removed: FixedBitSet,
    pub removed_count: usize,
    pub tables: Vec<Table<W>>,
    /// The tables beat a scan at each radius below this.
    helpful_radii: u32,
    /// The rows in order of id. They are sorted when an id is first asked for.
    rows_by_id: OnceLock<Vec<u32>>,
}

/// The entries of a run, sorted into buckets by one block of their bits.
#[derive(Clone)]
pub(super) struct Table<const W: usize> {
    pub block: Block,
    /// The position at which each key's bucket starts, and at which the last ends.
    pub starts: Vec<u32>,
    /// A copy of the signatures in this table's order, so that a bucket is scanned without jumps.
    /// The first table's order is the run's own, so it leaves this empty.
    signatures: Vec<Signature<W>>,
    /// The row at each position. The first table leaves this empty, as its positions are rows.
    rows: Vec<u32>,
}

impl<const W: usize> Table<W> {
    /// Returns the positions of the entries that have `key`.
    #[inline(always)]
    pub fn bucket(&self, key: usize) -> Range<usize> {
        self.starts[key] as usize..self.starts[key + 1] as usize
    }

    /// Returns the row of the entry at a position.
    #[inline(always)]
    pub fn row(&self, Position(position): Position) -> usize {
        self.rows.get(position).map_or(position, |&row| row as usize)
    }
}

/// Returns where each key's bucket starts, and where the last ends. This is the first step of a
/// counting sort.
fn bucket_starts<'a, const W: usize>(
    block: Block,
    signatures: impl Iterator<Item = &'a Signature<W>>,
) -> Vec<u32> {
    let mut starts: Vec<u32> = zeroed((1 << block.bits) + 1);
    signatures.for_each(|signature| starts[block.key(signature) + 1] += 1);
    for key in 1..starts.len() {
        starts[key] += starts[key - 1];
    }
    starts
}

/// Returns the next free position in a bucket, and moves `next` past it.
#[inline(always)]
fn claim_position(next: &mut u32) -> usize {
    *next += 1;
    *next as usize - 1
}

/// Returns the entries in order. A counting sort by the leading bits leaves only short lists to
/// compare.
fn sort<const W: usize>(entries: Vec<Entry<W>>) -> Vec<Entry<W>> {
    // A bucket gets about 8 entries, until there are 2^16 buckets.
    let key_bits = (entries.len() / 8).max(2).ilog2().min(16);
    let block = Block { start: 0, bits: key_bits };
    let starts = bucket_starts(block, entries.iter().map(|entry| &entry.0));
    let (mut next, mut sorted) = (starts.clone(), zeroed(entries.len()));
    for entry in entries {
        sorted[claim_position(&mut next[block.key(&entry.0)])] = entry;
    }
    for bucket in starts.windows(2) {
        sorted[bucket[0] as usize..bucket[1] as usize].sort_unstable();
    }
    sorted
}

impl<const W: usize> Run<W> {
    /// Sorts `entries`, drops repeats, and builds the tables that are quickest at `radius`.
    pub fn build(entries: Vec<Entry<W>>, bits: u32, radius: u32) -> Self {
        let mut entries = sort(entries);
        entries.dedup();
        let len = entries.len();
        let (mut signatures, mut ids) = (zeroed(len), zeroed(len));
        for (row, entry) in entries.into_iter().enumerate() {
            (signatures[row], ids[row]) = entry;
        }

        let table = |block: Block| {
            let starts = bucket_starts(block, signatures.iter());
            if block.start == 0 {
                return Table { block, starts, signatures: Vec::new(), rows: Vec::new() };
            }
            let (mut next, mut copy, mut rows) = (starts.clone(), zeroed(len), zeroed(len));
            for (row, signature) in signatures.iter().enumerate() {
                let position = claim_position(&mut next[block.key(signature)]);
                (copy[position], rows[position]) = (*signature, row as u32);
            }
            Table { block, starts, signatures: copy, rows }
        };
        let blocks = plan::choose(len, bits, radius);
        let helps = |&radius: &u32| plan::cost(blocks.iter().copied(), len, W, radius) < 1.0;
        let helpful_radii = (0..=bits).take_while(helps).count() as u32;
        let tables = blocks.into_iter().map(table).collect();
        Self { signatures, ids, tables, helpful_radii, ..Self::default() }
    }

    /// Returns the number of entries that have not been removed.
    pub fn len(&self) -> usize {
        self.signatures.len() - self.removed_count
    }

    /// Returns the entries that have not been removed, in order.
    pub fn entries(&self) -> impl Iterator<Item = Entry<W>> {
        let rows = (0..self.signatures.len()).filter(|&row| !self.removed.contains(row));
        rows.map(|row| (self.signatures[row], self.ids[row]))
    }

    /// Returns `Ok` with the entry's row, even if it was removed, or else `Err` with the row where
    /// it belongs.
    pub fn find(&self, (signature, id): &Entry<W>) -> Result<usize, usize> {
        let bucket = self
            .tables
            .first()
            .map_or(0..self.signatures.len(), |table| table.bucket(table.block.key(signature)));
        let smaller = self.signatures[bucket.clone()].partition_point(|other| other < signature);
        let start = bucket.start + smaller;
        let equal = self.signatures[start..bucket.end].partition_point(|other| other == signature);
        self.ids[start..start + equal].binary_search(id).map(|i| start + i).map_err(|i| start + i)
    }

    /// Returns the entries with this id that have not been removed. The rows must never change.
    pub fn entries_of(&self, id: u64) -> impl Iterator<Item = Entry<W>> {
        let rows = self.rows_by_id.get_or_init(|| {
            let mut by_id = Vec::from_iter(self.ids.iter().copied().zip(0..));
            by_id.sort_unstable();
            by_id.iter().map(|&(_, row)| row).collect()
        });
        let from_id = &rows[rows.partition_point(|&row| self.ids[row as usize] < id)..];
        let rows =
            from_id.iter().map(|&row| row as usize).take_while(move |&row| self.ids[row] == id);
        rows.filter(|&row| !self.removed.contains(row)).map(move |row| (self.signatures[row], id))
    }

    /// Returns the run's signatures in the order of `table`.
    #[inline(always)]
    pub fn signatures_of<'a>(&'a self, table: &'a Table<W>) -> &'a [Signature<W>] {
        if table.rows.is_empty() { &self.signatures } else { &table.signatures }
    }

    /// Starts to fetch the first thing on the way from a position to its id.
    #[inline(always)]
    pub fn prefetch_id(&self, table: &Table<W>, Position(position): Position) {
        match table.rows.get(position) {
            Some(row) => prefetch(row),
            None => prefetch(&self.ids[position]),
        }
    }

    /// Returns whether the tables beat a scan at this radius, if fingerprints are uniform.
    pub fn tables_help(&self, radius: u32) -> bool {
        radius < self.helpful_radii
    }

    /// Returns the table that a step reads, and in how many bits its buckets' keys differ.
    #[inline(always)]
    pub fn table_of(&self, Step(step): Step) -> (&Table<W>, u32) {
        let tables = self.tables.len() as u32;
        (&self.tables[(step % tables) as usize], step / tables)
    }

    /// Returns whether an earlier step finds this pair too. Only the first to find it reports it.
    #[inline(always)]
    pub fn is_found_before(&self, Step(step): Step, a: &Signature<W>, b: &Signature<W>) -> bool {
        (0..step).zip(&self.tables).any(|(index, Table { block, .. })| {
            let flips = (block.key(a) ^ block.key(b)).count_ones();
            flips * self.tables.len() as u32 + index < step
        })
    }
}
