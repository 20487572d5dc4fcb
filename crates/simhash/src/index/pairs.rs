//! Finding all pairs of a run's entries that lie near each other.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use seen_core::parallel;

use super::plan::{Step, quota};
use super::run::{Position, Run};
use super::scan::{Signature, scan};

/// The number of words in a tile of signatures that stays in the cache while all pairs are tried.
const TILE_WORDS: usize = 4096;

impl<const W: usize> Run<W> {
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
        for step in (0..=radius).map(Step) {
            let (table, flips) = self.table_of(step);
            let signatures = self.signatures_of(table);
            let mut visit = |a: usize, b: usize, distance| {
                self.is_found_before(step, &signatures[a], &signatures[b])
                    || visit(table.row(Position(a)), table.row(Position(b)), distance)
            };
            for key in (0..1 << table.block.bits).filter(|&key| !table.bucket(key).is_empty()) {
                parallel::stop_point();
                table.block.flip(key, flips, &mut |other| {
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
