//! What a blocked filter's bits say about it. Each method reads the whole filter.

use fearless_simd::dispatch;

use super::BlockedFilter;
use super::kernel::{ALL_LANES, Shape};
use super::line::{HalfLine, LANE_BITS, Line};
use super::storage::Storage;
use crate::math::lanes::LANES;

impl<S: Storage> BlockedFilter<S> {
    /// Returns whether no key has been inserted.
    pub fn is_empty(&self) -> bool {
        self.storage.lines().iter().all(|line| line.load() == [0; LANES])
    }

    /// Returns the share of the filter's bits that are set: about a half at capacity.
    pub fn fill(&self) -> f64 {
        self.count_ones() as f64 / (8 * self.plan.size_in_bytes()) as f64
    }

    /// Returns about how many distinct keys the filter holds. A full filter gives only a lower
    /// bound.
    pub fn estimated_count(&self) -> u64 {
        self.plan.occupancy().estimated_count(self.count_ones())
    }

    /// Returns whether the filter surely holds more keys than its capacity: that many would set as
    /// many bits with a chance under 1e-9.
    pub fn is_overfull(&self) -> bool {
        self.holds_more_than(self.plan.capacity())
    }

    pub(super) fn holds_more_than(&self, keys: u64) -> bool {
        self.plan.occupancy().is_overfull(self.count_ones(), keys)
    }

    /// Returns the chance that an absent key passes this very filter now.
    pub fn false_positive_rate(&self) -> f64 {
        let layout = self.plan.layout;
        if layout.shape == Shape::HalfLine {
            return self.false_positive_rate_of_halves();
        }
        let used = usize::from(layout.shape.bits());
        // Count the patterns that each line lets pass, out of all those that a key could have.
        let starts = if layout.shape == ALL_LANES { 1 } else { LANES };
        let patterns = (starts as u64 * u64::from(LANE_BITS).pow(used as u32)) as f64;
        let mut rate = 1.0;
        for section in self.storage.lines().chunks(layout.section_lines as usize) {
            let mut passing = 0u128;
            dispatch!(self.level, _ => for line in section {
                let line = line.load();
                for start in 0..starts {
                    // A pattern passes if it picks a set bit in each lane of its window.
                    let mut product = 1;
                    for lane in start..start + used {
                        product *= u64::from(line[lane % LANES].count_ones());
                    }
                    passing += u128::from(product);
                }
            });
            rate *= passing as f64 / (patterns * section.len() as f64);
        }
        rate
    }

    fn false_positive_rate_of_halves(&self) -> f64 {
        let (lines, mut passing) = (self.storage.lines(), 0u128);
        dispatch!(self.level, _ => for half in 0..2 * lines.len() {
            let ones = Line::half(lines, half).load().map(|word| u64::from(word.count_ones()));
            passing += u128::from(ones.iter().product::<u64>());
        });
        passing as f64 / (u64::from(u32::BITS).pow(LANES as u32) as f64 * 2.0 * lines.len() as f64)
    }

    fn count_ones(&self) -> u64 {
        let mut ones = 0;
        dispatch!(self.level, _ => for line in self.storage.lines() {
            for lane in line.load() {
                ones += u64::from(lane.count_ones());
            }
        });
        ones
    }
}
