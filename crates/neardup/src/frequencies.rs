//! In how many distinct records each feature occurs.
//!
//! Most features occur once, and those need no entry. Counting one shard of the features at a time
//! and then dropping its single ones keeps the peak memory to a fraction of all of them.

use simhash::parallel;

use crate::batch::Record;
use crate::table::Table;

const SHARDS: u32 = 8;
/// How many features are gathered between rounds of counting.
const GATHERED: usize = 4096;
/// How many features lie between a prefetch and its use.
const AHEAD: usize = 24;

pub(crate) struct Frequencies {
    shards: Vec<Table>,
}

impl Frequencies {
    /// Counts the features of `records`, on top of `earlier` pairs of a feature and its count.
    pub fn count(records: &[&Record], earlier: &[[u32; 2]]) -> Self {
        let count = |(): &mut (), &shard: &u32| {
            let mut counter = Counter { table: Table::with_capacity(0), len: 0 };
            for &[feature, count] in earlier.iter().filter(|entry| entry[0] % SHARDS == shard) {
                counter.add(&[feature], count);
            }
            let (mut gathered, mut len) = ([0; 2 * GATHERED], 0);
            for piece in records.iter().flat_map(|record| record.features.chunks(GATHERED)) {
                for &feature in piece {
                    gathered[len % (2 * GATHERED)] = feature;
                    len += usize::from(feature % SHARDS == shard);
                }
                if len >= GATHERED {
                    counter.add(&gathered[..std::mem::take(&mut len)], 1);
                }
            }
            counter.add(&gathered[..len], 1);
            counter.table.rebuilt(2, 0)
        };
        Self { shards: parallel::map(&Vec::from_iter(0..SHARDS), || (), count) }
    }

    /// Visits each feature with its frequency, or with 0 if that is under 2.
    #[inline]
    pub fn for_each(&self, features: &[u32], mut visit: impl FnMut(u32, u32)) {
        let table = |feature: u32| &self.shards[(feature % SHARDS) as usize];
        features.iter().take(AHEAD).for_each(|&feature| table(feature).prefetch(feature));
        for (i, &feature) in features.iter().enumerate() {
            if let Some(&later) = features.get(i + AHEAD) {
                table(later).prefetch(later);
            }
            visit(feature, table(feature).get(feature));
        }
    }
}

struct Counter {
    table: Table,
    len: usize,
}

impl Counter {
    fn add(&mut self, features: &[u32], amount: u32) {
        if self.len + features.len() > self.table.capacity() {
            self.table = self.table.rebuilt(1, self.len + features.len());
        }
        for (i, &feature) in features.iter().enumerate() {
            if let Some(&later) = features.get(i + AHEAD) {
                self.table.prefetch(later);
            }
            self.len += usize::from(self.table.add(feature, amount));
        }
    }
}
