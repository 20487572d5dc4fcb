//! Finding the entries of a run that lie near a query.
//!
//! ```text
//! for each step up to the radius:
//!     for each candidate in that step's buckets:
//!         report it if it is within the radius, and no earlier step finds it
//! ```

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use seen_core::memory::prefetch;

use super::plan::Step;
use super::run::{Position, Run, Table};
use super::scan::{Signature, scan};

/// The number of 64-bit words in a cache line.
const LINE_WORDS: usize = 8;
/// The most cache lines of one bucket that are prefetched.
const PREFETCHED_LINES: usize = 24;
/// A bucket is prefetched this many buckets before it is read.
const AHEAD: usize = 4;

struct Bucket<'a, const W: usize> {
    step: Step,
    table: &'a Table<W>,
    start: usize,
    candidates: &'a [Signature<W>],
}

impl<const W: usize> Bucket<'_, W> {
    #[inline(always)]
    fn prefetch(&self) {
        let lines = self.candidates.iter().step_by(LINE_WORDS / W);
        lines.take(PREFETCHED_LINES).for_each(|signature| prefetch(signature));
    }
}

/// One query in one run. `visit` gets the id and distance of each entry within `radius` once, and
/// returns the radius to go on with, which may be smaller.
pub(super) struct Search<'a, const W: usize, V> {
    run: &'a Run<W>,
    query: &'a Signature<W>,
    radius: u32,
    visit: V,
    /// The number of candidates so far.
    spent: usize,
}

impl<'a, const W: usize, V: FnMut(u64, u32) -> u32> Search<'a, W, V> {
    pub fn new(run: &'a Run<W>, query: &'a Signature<W>, radius: u32, visit: V) -> Self {
        Self { run, query, radius, visit, spent: 0 }
    }

    /// Takes all steps together, so that their buckets are fetched at the same time.
    pub fn at_once(mut self) {
        match self.buckets(0..self.radius + 1) {
            Some(buckets) => self.read(&buckets),
            None => self.scan_from(Step(0)),
        }
    }

    /// Takes one step after another, which suits a radius that will shrink.
    pub fn outwards(mut self) {
        let mut step = 0;
        while step <= self.radius {
            match self.buckets(step..step + 1) {
                Some(buckets) => self.read(&buckets),
                None => return self.scan_from(Step(step)),
            }
            step += 1;
        }
    }

    /// Returns the buckets of some steps, or `None` if a scan is quicker.
    fn buckets(&mut self, steps: Range<u32>) -> Option<Vec<Bucket<'a, W>>> {
        if !self.run.tables_help(steps.end - 1) {
            return None;
        }
        let mut buckets = Vec::with_capacity(steps.len());
        for step in steps.map(Step) {
            let (table, flips) = self.run.table_of(step);
            table.block.flip(table.block.key(self.query), flips, &mut |key| {
                let positions = table.bucket(key);
                let candidates = &self.run.signatures_of(table)[positions.clone()];
                buckets.push(Bucket { step, table, start: positions.start, candidates });
            });
        }
        // Skewed fingerprints crowd into few buckets, which can make a scan quicker after all.
        self.spent += buckets.iter().map(|bucket| bucket.candidates.len()).sum::<usize>();
        (self.spent < self.run.signatures.len()).then_some(buckets)
    }

    fn read(&mut self, buckets: &[Bucket<'a, W>]) {
        // A match waits here while the way to its id is fetched, and the scan goes on.
        let mut waiting = None;
        buckets.iter().take(AHEAD).for_each(Bucket::prefetch);
        dispatch!(Level::new(), _ => for (index, bucket) in buckets.iter().enumerate() {
            buckets.get(index + AHEAD).inspect(|later| later.prefetch());
            scan(bucket.candidates, self.query, self.radius, |i, distance| {
                if !self.run.is_found_before(bucket.step, &bucket.candidates[i], self.query) {
                    let position = Position(bucket.start + i);
                    self.run.prefetch_id(bucket.table, position);
                    self.report_waiting(waiting.replace((bucket.table, position, distance)));
                }
                self.radius
            });
        });
        self.report_waiting(waiting);
    }

    #[inline(always)]
    fn report_waiting(&mut self, waiting: Option<(&Table<W>, Position, u32)>) {
        if let Some((table, position, distance)) = waiting {
            self.report(table.row(position), distance);
        }
    }

    /// Compares the query with all rows, in place of this step and the later ones.
    fn scan_from(&mut self, step: Step) {
        let signatures = &self.run.signatures;
        dispatch!(Level::new(), _ => scan(signatures, self.query, self.radius, |row, distance| {
            if !self.run.is_found_before(step, &signatures[row], self.query) {
                self.report(row, distance);
            }
            self.radius
        }));
    }

    #[inline(always)]
    fn report(&mut self, row: usize, distance: u32) {
        if distance <= self.radius && !self.run.removed.contains(row) {
            self.radius = (self.visit)(self.run.ids[row], distance);
        }
    }
}
