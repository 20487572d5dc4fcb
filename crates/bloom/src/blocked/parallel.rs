//! Filling one filter on all threads.
//!
//! The lines are cut into regions, each behind a lock. A thread hashes keys, gathers their places by
//! region, and sets many at a time. That is far quicker than an atomic write for each bit, and
//! unlike a filter for each thread it takes next to no memory.

use alloc::vec::Vec;
use std::sync::{Mutex, PoisonError};

use fearless_simd::{Level, dispatch};
use hashkit::{Hashed, Key};
use rayon::prelude::*;
use seen_core::memory::prefetch;

use super::BloomFilter;
use super::layout::{Layout, Probe};
use super::line::PlainLine;
use crate::batch::pipeline;

/// With this many regions for each thread, two threads seldom want the same one.
const REGIONS_PER_THREAD: usize = 8;
/// A thread gathers this many places in a region before it takes the lock.
const GATHERED: usize = 1024;

struct Regions<'a> {
    regions: Vec<Mutex<&'a mut [PlainLine]>>,
    /// A region has two to this power lines.
    line_bits: u32,
    layout: Layout,
    level: Level,
}

impl Regions<'_> {
    #[inline(always)]
    fn add(&self, hash: Hashed, gathered: &mut [Vec<Probe>]) {
        for section in 0..self.layout.sections {
            let Probe { line, pattern } = self.layout.probe(hash, section);
            let region = line >> self.line_bits;
            let probes = &mut gathered[region];
            probes.push(Probe { line: line - (region << self.line_bits), pattern });
            if probes.len() == GATHERED {
                self.set(region, probes);
            }
        }
    }

    /// Sets the bits of some places in one region, and forgets the places.
    fn set(&self, region: usize, probes: &mut Vec<Probe>) {
        let mut lines = self.regions[region].lock().unwrap_or_else(PoisonError::into_inner);
        dispatch!(self.level, simd => pipeline(
            &mut **lines,
            probes,
            #[inline(always)] |lines, &probe| {
                prefetch(lines.as_ptr().wrapping_add(probe.line));
                probe
            },
            #[inline(always)] |lines, Probe { line, pattern }| {
                pattern.add_to(simd, self.layout.shape, &mut lines[line])
            },
            |_, _| {},
        ));
        probes.clear();
    }
}

/// Adds keys on all threads. The bits are those of adding them on one.
///
/// ```
/// use rayon::prelude::*;
///
/// let mut filter = bloom::BloomFilter::new(100_000, 0.01)?;
/// filter.par_extend((0..100_000).into_par_iter().map(|id| format!("user:{id}")));
/// assert!(filter.contains("user:42"));
/// # Ok::<(), bloom::Error>(())
/// ```
impl<K: Key + Send> ParallelExtend<K> for BloomFilter {
    fn par_extend<I: IntoParallelIterator<Item = K>>(&mut self, keys: I) {
        let (hasher, layout, level) = (self.hasher, self.plan.layout, self.level);
        let lines = self.storage.0.lines_mut();
        let wanted = REGIONS_PER_THREAD * rayon::current_num_threads();
        let region_lines = lines.len().div_ceil(wanted).next_power_of_two();
        let regions = Vec::from_iter(lines.chunks_mut(region_lines).map(Mutex::new));
        let count = regions.len();
        let regions = Regions { regions, line_bits: region_lines.ilog2(), layout, level };

        let gather = |mut gathered: Vec<Vec<Probe>>, key: K| {
            regions.add(hasher.hash_to_width(&key, layout.wide), &mut gathered);
            gathered
        };
        keys.into_par_iter().fold(|| alloc::vec![Vec::new(); count], gather).for_each(
            |mut rest| {
                rest.iter_mut()
                    .enumerate()
                    .for_each(|(region, probes)| regions.set(region, probes));
            },
        );
    }
}
