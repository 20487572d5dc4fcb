//! The entries of one width: a few sorted runs, and a short list of the latest inserts.
//!
//! When the list is full it becomes a run, together with the runs that are not much larger. So an
//! entry is re-sorted O(log n) times, and a query asks O(log n) runs.

use std::borrow::Cow;
use std::collections::BinaryHeap;

use super::run::{Entry, Run};
use super::scan::Signature;
use super::search::Search;
use super::{Match, Pair};
use crate::Fingerprint;

/// The number of entries at which the list of recent inserts becomes a run. Scanning them costs
/// about as much as asking one run.
const RECENT: usize = 512;
/// Each run is more than this many times as large as the next.
const RUN_RATIO: usize = 6;

/// The entries of an index whose fingerprints take `W` words.
#[derive(Clone)]
pub(super) struct Store<const W: usize> {
    bits: u32,
    /// The radius that tables are chosen for.
    radius: u32,
    /// The sorted runs, largest first. No entry is live in two places.
    runs: Vec<Run<W>>,
    /// The latest inserts, as a run that has no tables and no removed rows.
    recent: Run<W>,
}

impl<const W: usize> Store<W> {
    pub fn new(bits: u32, radius: u32) -> Self {
        Self { bits, radius, runs: Vec::new(), recent: Run::default() }
    }

    /// Returns a fingerprint with its words reversed, and shifted up to the top of `W` words.
    #[inline]
    pub fn to_signature(&self, fingerprint: Fingerprint) -> Signature<W> {
        let (words, shift) = (fingerprint.words, 64 * W as u32 - self.bits);
        let carried_up = |i: usize| if i > 0 { words[i - 1].unbounded_shr(64 - shift) } else { 0 };
        std::array::from_fn(|i| words[W - 1 - i] << shift | carried_up(W - 1 - i))
    }

    /// Returns the fingerprint that [`to_signature`](Self::to_signature) made `signature` from.
    pub fn to_fingerprint(&self, signature: Signature<W>) -> Fingerprint {
        let shift = 64 * W as u32 - self.bits;
        let word = |i: usize| if i < W { signature[W - 1 - i] } else { 0 };
        Fingerprint::unchecked(
            std::array::from_fn(|i| word(i) >> shift | word(i + 1).unbounded_shl(64 - shift)),
            self.bits,
        )
    }

    fn all_runs(&self) -> impl Iterator<Item = &Run<W>> {
        self.runs.iter().chain([&self.recent])
    }

    pub fn len(&self) -> usize {
        self.all_runs().map(Run::len).sum()
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<W>> {
        self.all_runs().flat_map(Run::entries)
    }

    pub fn entries_of(&self, id: u64) -> Vec<Entry<W>> {
        let Run { signatures, ids, .. } = &self.recent;
        let recent =
            signatures.iter().zip(ids).filter(|entry| *entry.1 == id).map(|entry| (*entry.0, id));
        self.runs.iter().flat_map(|run| run.entries_of(id)).chain(recent).collect()
    }

    pub fn contains(&self, entry: &Entry<W>) -> bool {
        self.all_runs().any(|run| run.find(entry).is_ok_and(|row| !run.removed.contains(row)))
    }

    /// Adds an entry, and returns whether it was new.
    pub fn insert(&mut self, entry: Entry<W>) -> bool {
        let (false, Err(row)) = (self.contains(&entry), self.recent.find(&entry)) else {
            return false;
        };
        self.recent.signatures.insert(row, entry.0);
        self.recent.ids.insert(row, entry.1);
        if self.recent.len() >= RECENT {
            self.add_run(Vec::new());
        }
        true
    }

    pub fn insert_many(&mut self, entries: Vec<Entry<W>>) {
        if entries.len() < RECENT {
            entries.into_iter().for_each(|entry| _ = self.insert(entry));
        } else {
            self.add_run(entries);
        }
    }

    /// Builds one run from `entries`, the recent inserts and the runs that are not much larger.
    fn add_run(&mut self, mut entries: Vec<Entry<W>>) {
        if self.len() > 0 {
            entries.retain(|entry| !self.contains(entry));
        }
        entries.extend(std::mem::take(&mut self.recent).entries());
        while let Some(run) = self.runs.pop_if(|run| run.len() / RUN_RATIO <= entries.len()) {
            entries.reserve_exact(run.len());
            entries.extend(run.entries());
        }
        self.runs.push(Run::build(entries, self.bits, self.radius));
    }

    /// Removes an entry, and returns whether it was there.
    pub fn remove(&mut self, entry: &Entry<W>) -> bool {
        if let Ok(row) = self.recent.find(entry) {
            self.recent.signatures.remove(row);
            self.recent.ids.remove(row);
            return true;
        }
        for run in &mut self.runs {
            if let Some(row) = run.find(entry).ok().filter(|&row| !run.removed.contains(row)) {
                run.removed.grow_and_insert(row);
                run.removed_count += 1;
                // A run is rebuilt once more than half its rows are removed.
                if run.removed_count > run.len() {
                    *run = Run::build(run.entries().collect(), self.bits, self.radius);
                }
                return true;
            }
        }
        false
    }

    /// Returns all the entries as one run without removed rows.
    pub fn compacted(&self) -> Cow<'_, Run<W>> {
        match self.all_runs().find(|run| run.len() == self.len() && run.removed_count == 0) {
            Some(run) => Cow::Borrowed(run),
            None => Cow::Owned(Run::build(self.entries().collect(), self.bits, self.radius)),
        }
    }

    /// Returns the entries within `radius` of `query`, closest first.
    pub fn within(&self, query: &Signature<W>, radius: u32) -> Vec<Match> {
        let mut matches = Vec::new();
        for run in self.all_runs() {
            let collect = |id, distance| {
                matches.push(Match { distance, id });
                radius
            };
            Search::new(run, query, radius, collect).at_once();
        }
        matches.sort_unstable();
        matches
    }

    /// Returns the `count` entries closest to `query`, closest first.
    pub fn nearest(&self, query: &Signature<W>, count: usize) -> Vec<Match> {
        let mut best = BinaryHeap::new();
        // Once there are enough, only an entry that is as near as the worst can take its place.
        let radius = |best: &BinaryHeap<Match>| match best.len() < count {
            true => self.bits,
            false => best.peek().map_or(0, |worst| worst.distance),
        };
        for run in self.all_runs() {
            Search::new(run, query, radius(&best), |id, distance| {
                let found = Match { distance, id };
                if best.len() < count {
                    best.push(found);
                } else if let Some(mut worst) = best.peek_mut() {
                    *worst = found.min(*worst);
                }
                radius(&best)
            })
            .outwards();
        }
        best.into_sorted_vec()
    }

    /// Calls `visit` with each pair of entries within `radius`, until it returns false.
    pub fn pairs(&self, radius: u32, mut visit: impl FnMut(Pair) -> bool) {
        let run = self.compacted();
        run.pairs(radius, |a, b, distance| {
            let (a, b) = (run.ids[a], run.ids[b]);
            visit(Pair { distance, ids: [a.min(b), a.max(b)] })
        });
    }
}
