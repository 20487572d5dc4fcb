//! The runs and the latest entries, as one index.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use itertools::{Either, Itertools};

use super::run::{Entry, Run, SavedEntry, Shelf, decode};
use crate::stages::table::Table;

pub(super) struct Index {
    /// The runs, the oldest and largest first.
    pub runs: Vec<Run>,
    /// For each shelf, the entries that are in no run yet.
    pub latest: Vec<BTreeSet<Entry>>,
}

/// Splits a shelf into the entries with a key up to this one, and the others.
fn split_after(shelf: &[SavedEntry], key: u64) -> (&[SavedEntry], &[SavedEntry]) {
    shelf.split_at(shelf.partition_point(|entry| decode(entry).0 <= key))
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

    /// Appends the entries in a key's bucket that are nearest to it, up to `reach` on each side. They
    /// do not depend on how the entries are divided into runs.
    pub fn neighbours(
        &self,
        shelf: Shelf,
        table: Table,
        key: u64,
        reach: usize,
        found: &mut Vec<Entry>,
    ) {
        let (start, is_live) = (found.len(), self.liveness());
        let mut gather = |side: &mut dyn Iterator<Item = Entry>| {
            found.extend(
                side.take_while(|entry| table.bucket(entry.0) == table.bucket(key))
                    .filter(&is_live)
                    .take(reach),
            );
        };
        for (before, after) in self.runs.iter().map(|run| split_after(run.shelf(shelf), key)) {
            gather(&mut before.iter().rev().map(decode));
            gather(&mut after.iter().map(decode));
        }
        let latest = &self.latest[shelf.0];
        gather(&mut latest.range(..(key, u64::MAX)).rev().copied());
        gather(&mut latest.range((key, u64::MAX)..).copied());

        found[start..].sort_unstable();
        let middle = start + found[start..].partition_point(|entry| entry.0 <= key);
        found.truncate(middle + reach);
        found.drain(start..middle.saturating_sub(reach).max(start));
    }
}
