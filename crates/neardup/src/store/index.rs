//! The runs and the latest entries, as one index.

use std::collections::BTreeSet;
use std::hint::select_unpredictable;
use std::ops::RangeInclusive;

use itertools::{Either, Itertools};
use seen_core::memory::prefetch;

use super::run::{Entry, Run, SavedEntry, Shelf, decode};
use crate::stages::table::Table;

pub(super) struct Index {
    /// The runs, the oldest and largest first.
    pub runs: Vec<Run>,
    /// For each shelf, the entries that are in no run yet.
    pub latest: Vec<BTreeSet<Entry>>,
}

/// A binary search for the first entry of a shelf whose key is above some key.
struct Search<'a> {
    entries: &'a [SavedEntry],
    key: u64,
    /// That entry is among the `len` after `start`, or just beyond them.
    start: usize,
    len: usize,
}

/// Runs searches in step. Each waits for memory at nearly every step, and so they wait together.
fn search_together(searches: &mut [Search<'_>]) {
    while searches.iter().any(|search| search.len > 0) {
        for Search { entries, key, start, len } in
            searches.iter_mut().filter(|search| search.len > 0)
        {
            let half = *len / 2;
            let is_beyond = decode(&entries[*start + half]).0 <= *key;
            (*start, *len) = select_unpredictable(
                is_beyond,
                (*start + half + 1, *len - half - 1),
                (*start, half),
            );
            prefetch(entries.as_ptr().wrapping_add(*start + *len / 2));
        }
    }
}

/// A key in one table of the search, and the shelf for that table.
#[derive(Clone, Copy)]
pub(super) struct Query {
    pub shelf: Shelf,
    pub table: Table,
    pub key: u64,
}

impl Index {
    pub fn new(runs: Vec<Run>) -> Self {
        Self { runs, latest: vec![BTreeSet::new(); Shelf::COUNT] }
    }

    pub fn has_any(&self, shelf: Shelf) -> bool {
        !self.latest[shelf.0].is_empty() || self.runs.iter().any(|run| !run.shelf(shelf).is_empty())
    }

    /// Returns the entries with some keys in order, of removed records too.
    fn range(&self, shelf: Shelf, keys: RangeInclusive<u64>) -> impl Iterator<Item = Entry> {
        let (first, last) = keys.into_inner();
        let in_runs = self.runs.iter().map(move |run| {
            let shelf = run.shelf(shelf);
            let from_first = &shelf[shelf.partition_point(|entry| decode(entry).0 < first)..];
            Either::Left(from_first.iter().map(decode).take_while(move |entry| entry.0 <= last))
        });
        let latest = self.latest[shelf.0].range((first, 0)..=(last, u64::MAX)).copied();
        in_runs.chain([Either::Right(latest)]).kmerge()
    }

    /// Returns a test for the entries of records that have not been removed.
    fn liveness(&self) -> impl Fn(&Entry) -> bool {
        let has_removals = self.has_any(Shelf::REMOVED);
        let is_removed = |offset: u64| {
            let lists = |run: &Run| {
                run.shelf(Shelf::REMOVED)
                    .binary_search_by_key(&offset, |entry| decode(entry).0)
                    .is_ok()
            };
            self.latest[Shelf::REMOVED.0].contains(&(offset, offset)) || self.runs.iter().any(lists)
        };
        move |&(_, offset)| !has_removals || !is_removed(offset)
    }

    /// Returns the entries with some keys, in order.
    pub fn find(&self, shelf: Shelf, keys: RangeInclusive<u64>) -> impl Iterator<Item = Entry> {
        self.range(shelf, keys).filter(self.liveness())
    }

    /// Visits each query with the entries of its bucket that are nearest to its key, up to `reach` on each
    /// side. They do not depend on how the entries are divided into runs.
    pub fn neighbours(&self, queries: &[Query], reach: usize, mut visit: impl FnMut(Query, Entry)) {
        let search = |query: &Query, run| {
            let entries = Run::shelf(run, query.shelf);
            Search { entries, key: query.key, start: 0, len: entries.len() }
        };
        let mut searches = Vec::with_capacity(queries.len() * self.runs.len());
        searches.extend(
            queries.iter().flat_map(|query| self.runs.iter().map(move |run| search(query, run))),
        );
        search_together(&mut searches);

        let (mut searches, mut found, is_live) = (searches.iter(), Vec::new(), self.liveness());
        for &query @ Query { shelf, table, key } in queries {
            let mut gather = |side: &mut dyn Iterator<Item = Entry>| {
                let in_bucket = side.take_while(|entry| table.bucket(entry.0) == table.bucket(key));
                found.extend(in_bucket.filter(&is_live).take(reach));
            };
            for search in searches.by_ref().take(self.runs.len()) {
                let (before, after) = search.entries.split_at(search.start);
                gather(&mut before.iter().rev().map(decode));
                gather(&mut after.iter().map(decode));
            }
            let latest = &self.latest[shelf.0];
            gather(&mut latest.range(..(key, u64::MAX)).rev().copied());
            gather(&mut latest.range((key, u64::MAX)..).copied());

            found.sort_unstable();
            let middle = found.partition_point(|entry| entry.0 <= key);
            found.truncate(middle + reach);
            found
                .drain(..)
                .skip(middle.saturating_sub(reach))
                .for_each(|entry| visit(query, entry));
        }
    }
}
