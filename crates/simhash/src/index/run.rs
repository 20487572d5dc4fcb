//! A run: entries that were sorted and given tables together.
//!
//! ```text
//! for each table:
//!     for each key that is within the table's quota of the query's key:
//!         for each candidate in that key's bucket:
//!             report it if it is within the radius, and no earlier table finds it
//! ```
//!
//! A *row* is an entry's place in the run. A *position* is its place in one table's order.

use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::{Level, dispatch};
use fixedbitset::FixedBitSet;
use seen_core::memory::{prefetch, zeroed};
use seen_core::parallel;

use super::plan::{self, Block, quota};
use super::scan::{Signature, scan};

/// A signature and its id.
pub(super) type Entry<const W: usize> = (Signature<W>, u64);

/// An entry's place in one table's order. Only [`Table::row`] turns it into a row.
#[derive(Clone, Copy)]
struct Position(usize);

/// The number of 64-bit words in a cache line.
const LINE_WORDS: usize = 8;
/// The most cache lines of one bucket that a query prefetches.
const PREFETCHED_LINES: usize = 24;
/// The number of words in a tile of signatures that stays in the cache while all pairs are tried.
const TILE_WORDS: usize = 4096;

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
    tables: Vec<Table<W>>,
    /// The rows in order of id. They are sorted when an id is first asked for.
    rows_by_id: OnceLock<Vec<u32>>,
}

/// The entries of a run, sorted into buckets by one block of their bits.
#[derive(Clone)]
struct Table<const W: usize> {
    block: Block,
    /// The position at which each key's bucket starts, and at which the last ends.
    starts: Vec<u32>,
    /// A copy of the signatures in this table's order, so that a bucket is scanned without jumps.
    /// The first table's order is the run's own, so it leaves this empty.
    signatures: Vec<Signature<W>>,
    /// The row at each position. The first table leaves this empty, as its positions are rows.
    rows: Vec<u32>,
}

impl<const W: usize> Table<W> {
    /// Returns the positions of the entries that have `key`.
    fn bucket(&self, key: usize) -> Range<usize> {
        self.starts[key] as usize..self.starts[key + 1] as usize
    }

    /// Returns the row of the entry at a position.
    fn row(&self, Position(position): Position) -> usize {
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
        let tables = plan::choose(len, bits, radius).into_iter().map(table).collect();
        Self { signatures, ids, tables, ..Self::default() }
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
    fn signatures_of<'a>(&'a self, table: &'a Table<W>) -> &'a [Signature<W>] {
        if table.rows.is_empty() { &self.signatures } else { &table.signatures }
    }

    /// Returns whether the tables beat a scan at this radius, if fingerprints are uniform.
    pub fn tables_help(&self, radius: u32) -> bool {
        let blocks = self.tables.iter().map(|table| table.block);
        plan::cost(blocks, self.signatures.len(), W, radius) < 1.0
    }

    /// Returns whether a table before `table` finds this pair too. Only the first table to find a
    /// pair reports it.
    fn found_earlier(&self, table: usize, a: &Signature<W>, b: &Signature<W>, radius: u32) -> bool {
        self.tables[..table].iter().enumerate().any(|(earlier, Table { block, .. })| {
            (block.key(a) ^ block.key(b)).count_ones() < quota(earlier, self.tables.len(), radius)
        })
    }

    /// Returns the buckets that a query must read, each with the index of its table, and prefetches
    /// them. Returns `None` if a scan is quicker.
    fn buckets(&self, query: &Signature<W>, radius: u32) -> Option<Vec<(usize, Range<usize>)>> {
        if !self.tables_help(radius) {
            return None;
        }
        let mut buckets = Vec::with_capacity(self.tables.len());
        for (index, table) in self.tables.iter().enumerate() {
            let quota = quota(index, self.tables.len(), radius);
            table.block.near(table.block.key(query), quota, &mut |key| {
                let bucket = table.bucket(key);
                let candidates = &self.signatures_of(table)[bucket.clone()];
                let first_lines = candidates.iter().step_by(LINE_WORDS / W).take(PREFETCHED_LINES);
                first_lines.for_each(|signature| prefetch(signature));
                buckets.push((index, bucket));
            });
        }
        // Skewed fingerprints crowd into few buckets, which can make a scan quicker after all.
        let candidates: usize = buckets.iter().map(|(_, bucket)| bucket.len()).sum();
        (candidates < self.signatures.len()).then_some(buckets)
    }

    /// Calls `visit` once with the id and distance of each entry within `radius`. `visit` returns
    /// the radius to go on with, which may be smaller.
    pub fn search(
        &self,
        query: &Signature<W>,
        radius: u32,
        mut visit: impl FnMut(u64, u32) -> u32,
    ) {
        let mut bound = radius;
        let buckets = self.buckets(query, radius);
        dispatch!(Level::new(), _ => match buckets {
            None => scan(&self.signatures, query, radius, |row, distance| {
                if !self.removed.contains(row) {
                    bound = visit(self.ids[row], distance);
                }
                bound
            }),
            Some(buckets) => for (index, bucket) in buckets {
                let table = &self.tables[index];
                let candidates = &self.signatures_of(table)[bucket.clone()];
                scan(candidates, query, bound, |i, distance| {
                    if !self.found_earlier(index, &candidates[i], query, radius) {
                        let row = table.row(Position(bucket.start + i));
                        if !self.removed.contains(row) {
                            bound = visit(self.ids[row], distance);
                        }
                    }
                    bound
                });
            },
        });
    }

    /// Calls `visit` once with the rows and distance of each pair within `radius`, until it returns
    /// false. The run must have no removed rows.
    pub fn pairs(&self, radius: u32, visit: impl FnMut(usize, usize, u32) -> bool) {
        let quota = |index| quota(index, self.tables.len(), radius);
        // This estimate takes the buckets near a bucket to be as full as that one.
        let comparisons = self.tables.iter().enumerate().map(|(index, table)| {
            let squares =
                table.starts.windows(2).map(|bucket| f64::from(bucket[1] - bucket[0]).powi(2));
            squares.sum::<f64>() * table.block.count_near(quota(index))
        });
        let all_pairs = (self.signatures.len() as f64).powi(2);
        if !self.tables_help(radius) || comparisons.sum::<f64>() >= all_pairs {
            self.pairs_by_scan(radius, visit);
        } else {
            self.pairs_by_tables(radius, visit);
        }
    }

    /// Finds the pairs within `radius` by comparing all rows, in tiles that stay in the cache.
    fn pairs_by_scan(&self, radius: u32, mut visit: impl FnMut(usize, usize, u32) -> bool) {
        let (len, tile_len) = (self.signatures.len(), TILE_WORDS / W);
        let tile = |start: usize| start..len.min(start + tile_len);
        let tiles_from = |start| (start..len).step_by(tile_len).map(tile);
        for left in tiles_from(0) {
            for right in tiles_from(left.start) {
                parallel::stop_point();
                if !compare_ranges(&self.signatures, left.clone(), right, radius, &mut visit) {
                    return;
                }
            }
        }
    }

    /// Finds the pairs within `radius` by comparing each bucket with itself and those near it.
    fn pairs_by_tables(&self, radius: u32, mut visit: impl FnMut(usize, usize, u32) -> bool) {
        let mut going = true;
        for (index, table) in self.tables.iter().enumerate() {
            let signatures = self.signatures_of(table);
            let quota = quota(index, self.tables.len(), radius);
            let mut visit = |a: usize, b: usize, distance| {
                self.found_earlier(index, &signatures[a], &signatures[b], radius)
                    || visit(table.row(Position(a)), table.row(Position(b)), distance)
            };
            for key in (0..1 << table.block.bits).filter(|&key| !table.bucket(key).is_empty()) {
                parallel::stop_point();
                table.block.near(key, quota, &mut |other| {
                    // Two buckets are compared once, from the one with the smaller key.
                    if going && other >= key {
                        let (left, right) = (table.bucket(key), table.bucket(other));
                        going = compare_ranges(signatures, left, right, radius, &mut visit);
                    }
                });
            }
        }
    }
}

/// Compares each signature in `left` with the later ones in `right`, and calls `visit` for the
/// pairs within `radius`. Stops and returns false as soon as `visit` does.
fn compare_ranges<const W: usize>(
    signatures: &[Signature<W>],
    left: Range<usize>,
    right: Range<usize>,
    radius: u32,
    visit: &mut impl FnMut(usize, usize, u32) -> bool,
) -> bool {
    let mut going = true;
    dispatch!(Level::new(), _ => for a in left {
        let start = right.start.max(a + 1);
        scan(&signatures[start..right.end], &signatures[a], radius, |i, distance| {
            going = going && visit(a, start + i, distance);
            radius
        });
        if !going {
            break;
        }
    });
    going
}
