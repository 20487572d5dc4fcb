//! A run: entries that were sorted and given tables together.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use fixedbitset::FixedBitSet;
use seen_core::memory::{prefetch, zeroed};

use super::plan::{self, Block, quota};
use super::scan::{Print, scan};

pub(super) type Entry<const W: usize> = (Print<W>, u64);

#[derive(Clone, Default)]
pub(super) struct Run<const W: usize> {
    /// Sorted, and then by id. A position here is an entry's row.
    pub prints: Vec<Print<W>>,
    pub ids: Vec<u64>,
    /// The rows that were removed. It is empty until one is.
    pub removed: FixedBitSet,
    pub removed_count: usize,
    tables: Vec<Table<W>>,
}

#[derive(Clone)]
struct Table<const W: usize> {
    block: Block,
    /// Where each key's bucket starts, and where the last ends.
    starts: Vec<u32>,
    /// A copy in this table's order, so that a bucket is scanned without jumps, and each print's
    /// row. The first table's order is the run's own, so it has neither.
    prints: Vec<Print<W>>,
    rows: Vec<u32>,
}

impl<const W: usize> Table<W> {
    fn bucket(&self, key: usize) -> Range<usize> {
        self.starts[key] as usize..self.starts[key + 1] as usize
    }

    fn row(&self, position: usize) -> usize {
        self.rows.get(position).map_or(position, |&row| row as usize)
    }
}

/// The first step of a counting sort: where each key's bucket starts, and where the last ends.
fn bucket_starts<'a, const W: usize>(
    block: Block,
    prints: impl Iterator<Item = &'a Print<W>>,
) -> Vec<u32> {
    let mut starts: Vec<u32> = zeroed((1 << block.bits) + 1);
    prints.for_each(|print| starts[block.key(print) + 1] += 1);
    for key in 1..starts.len() {
        starts[key] += starts[key - 1];
    }
    starts
}

/// Takes the next free position in a bucket.
#[inline(always)]
fn take(next: &mut u32) -> usize {
    *next += 1;
    *next as usize - 1
}

/// Sorts by the leading bits with a counting sort, which leaves only short lists to compare.
fn sort<const W: usize>(entries: Vec<Entry<W>>) -> Vec<Entry<W>> {
    let block = Block { start: 0, bits: (entries.len() / 8).max(2).ilog2().min(16) };
    let starts = bucket_starts(block, entries.iter().map(|entry| &entry.0));
    let (mut next, mut sorted) = (starts.clone(), zeroed(entries.len()));
    for entry in entries {
        sorted[take(&mut next[block.key(&entry.0)])] = entry;
    }
    for bucket in starts.windows(2) {
        sorted[bucket[0] as usize..bucket[1] as usize].sort_unstable();
    }
    sorted
}

impl<const W: usize> Run<W> {
    pub fn build(entries: Vec<Entry<W>>, bits: u32, radius: u32) -> Self {
        let mut entries = sort(entries);
        entries.dedup();
        let len = entries.len();
        let (mut prints, mut ids) = (zeroed(len), zeroed(len));
        for (row, entry) in entries.into_iter().enumerate() {
            (prints[row], ids[row]) = entry;
        }

        let table = |block: Block| {
            let starts = bucket_starts(block, prints.iter());
            if block.start == 0 {
                return Table { block, starts, prints: Vec::new(), rows: Vec::new() };
            }
            let (mut next, mut copy, mut rows) = (starts.clone(), zeroed(len), zeroed(len));
            for (row, print) in prints.iter().enumerate() {
                let position = take(&mut next[block.key(print)]);
                (copy[position], rows[position]) = (*print, row as u32);
            }
            Table { block, starts, prints: copy, rows }
        };
        let tables = plan::choose(len, bits, radius).into_iter().map(table).collect();
        Self { prints, ids, tables, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.prints.len() - self.removed_count
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<W>> {
        let rows = (0..self.prints.len()).filter(|&row| !self.removed.contains(row));
        rows.map(|row| (self.prints[row], self.ids[row]))
    }

    /// The entry's row, even if it was removed; or the row where it belongs.
    pub fn find(&self, (print, id): &Entry<W>) -> Result<usize, usize> {
        let bucket = self
            .tables
            .first()
            .map_or(0..self.prints.len(), |table| table.bucket(table.block.key(print)));
        let start =
            bucket.start + self.prints[bucket.clone()].partition_point(|other| other < print);
        let equal = self.prints[start..bucket.end].partition_point(|other| other == print);
        self.ids[start..start + equal].binary_search(id).map(|i| start + i).map_err(|i| start + i)
    }

    fn prints_of<'a>(&'a self, table: &'a Table<W>) -> &'a [Print<W>] {
        if table.rows.is_empty() { &self.prints } else { &table.prints }
    }

    /// Whether the tables beat a scan at this radius, if fingerprints are uniform.
    pub fn tables_help(&self, radius: u32) -> bool {
        plan::cost(self.tables.iter().map(|table| table.block), self.prints.len(), W, radius) < 1.0
    }

    /// Whether a table before `table` finds this pair too. Only the first reports it.
    fn found_earlier(&self, table: usize, a: &Print<W>, b: &Print<W>, radius: u32) -> bool {
        self.tables[..table].iter().enumerate().any(|(earlier, Table { block, .. })| {
            (block.key(a) ^ block.key(b)).count_ones() < quota(earlier, self.tables.len(), radius)
        })
    }

    /// The buckets that a query must read, unless a scan is quicker.
    fn buckets(&self, query: &Print<W>, radius: u32) -> Option<Vec<(usize, Range<usize>)>> {
        if !self.tables_help(radius) {
            return None;
        }
        let mut buckets = Vec::with_capacity(self.tables.len());
        for (index, table) in self.tables.iter().enumerate() {
            table.block.near(
                table.block.key(query),
                quota(index, self.tables.len(), radius),
                &mut |key| {
                    let bucket = table.bucket(key);
                    let first_lines =
                        self.prints_of(table)[bucket.clone()].iter().step_by(8 / W).take(24);
                    first_lines.for_each(|print| prefetch(print));
                    buckets.push((index, bucket));
                },
            );
        }
        // Skewed fingerprints crowd into few buckets.
        (buckets.iter().map(|(_, bucket)| bucket.len()).sum::<usize>() < self.prints.len())
            .then_some(buckets)
    }

    /// Calls `hit` once with the id and distance of each entry within `radius`. It may return a
    /// smaller radius to go on with.
    pub fn search(&self, query: &Print<W>, radius: u32, mut hit: impl FnMut(u64, u32) -> u32) {
        let mut bound = radius;
        let buckets = self.buckets(query, radius);
        dispatch!(Level::new(), _ => match buckets {
            None => scan(&self.prints, query, radius, |row, distance| {
                if !self.removed.contains(row) {
                    bound = hit(self.ids[row], distance);
                }
                bound
            }),
            Some(buckets) => for (index, bucket) in buckets {
                let table = &self.tables[index];
                let prints = &self.prints_of(table)[bucket.clone()];
                scan(prints, query, bound, |i, distance| {
                    if !self.found_earlier(index, &prints[i], query, radius) {
                        let row = table.row(bucket.start + i);
                        if !self.removed.contains(row) {
                            bound = hit(self.ids[row], distance);
                        }
                    }
                    bound
                });
            },
        });
    }

    /// Calls `hit` once with the rows and distance of each pair within `radius`, until it returns
    /// false. No row may be removed.
    pub fn pairs(&self, radius: u32, mut hit: impl FnMut(usize, usize, u32) -> bool) {
        let quota = |index| quota(index, self.tables.len(), radius);
        let comparisons = self.tables.iter().enumerate().map(|(index, table)| {
            let squares =
                table.starts.windows(2).map(|bucket| f64::from(bucket[1] - bucket[0]).powi(2));
            squares.sum::<f64>() * table.block.count_near(quota(index))
        });
        if !self.tables_help(radius)
            || comparisons.sum::<f64>() >= (self.prints.len() as f64).powi(2)
        {
            // In tiles that stay in the cache.
            let len = self.prints.len();
            let tile = |start: usize| start..len.min(start + 4096 / W);
            let tiles = |from| (from..len).step_by(4096 / W).map(tile);
            tiles(0).all(|left| {
                tiles(left.start)
                    .all(|right| cross(&self.prints, left.clone(), right, radius, &mut hit))
            });
            return;
        }
        let mut going = true;
        for (index, table) in self.tables.iter().enumerate() {
            let prints = self.prints_of(table);
            let mut hit = |a: usize, b: usize, distance| {
                self.found_earlier(index, &prints[a], &prints[b], radius)
                    || hit(table.row(a), table.row(b), distance)
            };
            for key in (0..1 << table.block.bits).filter(|&key| !table.bucket(key).is_empty()) {
                table.block.near(key, quota(index), &mut |other| {
                    going = going
                        && (other < key
                            || cross(
                                prints,
                                table.bucket(key),
                                table.bucket(other),
                                radius,
                                &mut hit,
                            ));
                });
            }
        }
    }
}

/// Compares each print in `left` with the later ones in `right`, until `hit` returns false.
fn cross<const W: usize>(
    prints: &[Print<W>],
    left: Range<usize>,
    right: Range<usize>,
    radius: u32,
    hit: &mut impl FnMut(usize, usize, u32) -> bool,
) -> bool {
    let mut going = true;
    dispatch!(Level::new(), _ => for a in left {
        let start = right.start.max(a + 1);
        scan(&prints[start..right.end], &prints[a], radius, |i, distance| {
            going = going && hit(a, start + i, distance);
            radius
        });
        if !going {
            break;
        }
    });
    going
}
