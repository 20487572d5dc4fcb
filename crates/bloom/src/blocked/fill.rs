//! What a blocked filter's bits say about it. Each method reads the whole filter.

use fearless_simd::dispatch;

use super::BlockedFilter;
use super::kernel::ALL_LANES;
use super::line::{LANE_BITS, Line};
use super::storage::Storage;
use crate::math::lanes::LANES;

impl<S: Storage> BlockedFilter<S> {
    /// Whether no key has been inserted.
    pub fn is_empty(&self) -> bool {
        self.storage.lines().iter().all(|line| line.load() == [0; LANES])
    }

    /// The share of its bits that are set: about a half at capacity.
    pub fn fill(&self) -> f64 {
        self.count_ones() as f64 / (8 * self.plan.size_in_bytes()) as f64
    }

    /// About how many distinct keys it holds. A full filter gives only a lower bound.
    pub fn estimated_count(&self) -> u64 {
        self.plan.occupancy().estimated_count(self.count_ones())
    }

    /// Whether it surely holds more keys than its capacity: that many would set as many bits with
    /// a chance under 1e-9.
    pub fn is_overfull(&self) -> bool {
        self.plan.occupancy().is_overfull(self.count_ones(), self.plan.capacity())
    }

    /// The chance that an absent key passes this very filter now.
    pub fn false_positive_rate(&self) -> f64 {
        let layout = self.plan.layout;
        let used = usize::from(layout.lanes);
        let starts = if layout.lanes == ALL_LANES { 1 } else { LANES };
        let patterns = (starts as u64 * u64::from(LANE_BITS).pow(used as u32)) as f64;
        let mut rate = 1.0;
        for section in self.storage.lines().chunks(layout.section_lines as usize) {
            let mut passing = 0u128;
            dispatch!(self.level, _ => for line in section {
                let line = line.load();
                for start in 0..starts {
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
