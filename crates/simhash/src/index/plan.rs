//! Choosing tables, by multi-index hashing (Norouzi, Punjani and Fleet, 2012).
//!
//! Each table sorts the fingerprints by its own block of bits. Give each table a quota, with the
//! quotas summing to k + 1. Two fingerprints within distance k then differ, in some table's block,
//! in fewer bits than its quota. With k + 1 tables each quota is 1, and a query reads one bucket a
//! table, as in Manku, Jain and Das Sarma (2007). With fewer, it reads nearby buckets too.

use super::scan::Signature;

const MAX_TABLES: u32 = 16;
const MAX_KEY_BITS: u32 = 24;
/// Finding a bucket costs as much as comparing this many words.
const BUCKET_COST: f64 = 100.0;

/// One unit of quota. Of t tables, step s reads the buckets of table s mod t whose keys differ from the
/// query's in ⌊s / t⌋ bits. The steps from 0 to k so find everything within distance k.
#[derive(Clone, Copy)]
pub(super) struct Step(pub u32);

/// The bits of a signature that are a table's key, counted from the most significant.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub start: u32,
    pub bits: u32,
}

impl Block {
    /// Returns this block's bits of `signature`, which number its bucket.
    #[inline(always)]
    pub fn key<const W: usize>(self, signature: &Signature<W>) -> usize {
        let word = (self.start / 64) as usize;
        let next = signature.get(word + 1).copied().unwrap_or(0);
        // A block may straddle two words. The window is the 64 bits from its start on.
        let offset = self.start % 64;
        let window = signature[word] << offset | next.unbounded_shr(64 - offset);
        (window >> (64 - self.bits)) as usize
    }

    /// Visits each key that differs from `key` in exactly `flips` bits.
    pub fn flip(self, key: usize, flips: u32, visit: &mut impl FnMut(usize)) {
        let Some(further) = flips.checked_sub(1) else { return visit(key) };
        // Each further flip is of a lower bit than the last, so no key is visited twice.
        for bit in further..self.bits {
            Self { bits: bit, ..self }.flip(key ^ 1 << bit, further, visit);
        }
    }

    /// Returns the number of keys that differ from one in fewer than `quota` bits.
    pub fn count_near(self, quota: u32) -> f64 {
        // `ways` is the binomial coefficient C(bits, flips).
        let (mut count, mut ways) = (0.0, 1.0);
        for flips in 0..quota.min(self.bits + 1) {
            count += ways;
            ways *= f64::from(self.bits - flips) / f64::from(flips + 1);
        }
        count
    }
}

/// Returns one table's share of `radius + 1`. For example, three tables at radius 6 have the quotas
/// 3, 2 and 2.
#[inline(always)]
pub(super) fn quota(table: usize, tables: usize, radius: u32) -> u32 {
    (radius + (tables - table) as u32) / tables as u32
}

/// Returns what a query through these tables costs, as a share of a scan of `len` signatures of
/// `words` words each. The estimate assumes that signatures are uniform.
pub(super) fn cost(
    blocks: impl ExactSizeIterator<Item = Block>,
    len: usize,
    words: usize,
    radius: u32,
) -> f64 {
    let (tables, scan) = (blocks.len(), (len * words) as f64);
    let costs = blocks.enumerate().map(|(table, block)| {
        let buckets = block.count_near(quota(table, tables, radius));
        let words_per_bucket = scan / f64::from(1 << block.bits);
        buckets * (BUCKET_COST + words_per_bucket)
    });
    if tables == 0 { 1.0 } else { costs.sum::<f64>() / scan }
}

/// Returns the blocks of the quickest tables for `len` fingerprints and this radius. There are none
/// if a scan is quickest.
pub(super) fn choose(len: usize, bits: u32, radius: u32) -> Vec<Block> {
    // Buckets of fewer than a handful only take more memory.
    let most_key_bits = (len / 4).max(2).ilog2().min(MAX_KEY_BITS);
    let blocks = move |tables: u32| {
        (0..tables).map(move |table| {
            let (start, end) = (table * bits / tables, (table + 1) * bits / tables);
            Block { start, bits: most_key_bits.min(end - start) }
        })
    };
    let cost = |tables| cost(blocks(tables), len.max(1), bits.div_ceil(64) as usize, radius);
    let most_tables = MAX_TABLES.min(radius + 1).min(bits);
    let best = (0..=most_tables).min_by(|&a, &b| cost(a).total_cmp(&cost(b)));
    blocks(best.unwrap_or(0)).collect()
}
