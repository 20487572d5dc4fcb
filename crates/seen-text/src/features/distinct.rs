//! Dropping repeated features.

use hashkit::Seed;

/// Up to this many features, a sparser table is worth its memory: it has fewer collisions, and
/// those are the only branch that the processor cannot predict.
const SPARSE_UP_TO: usize = 1 << 14;

const GROUP: usize = 8;

/// Drops repeated hashes from a list, in a table that is kept from one list to the next.
#[derive(Clone, Debug)]
pub(super) struct Distinct {
    slots: Vec<u64>,
    /// Random, so that no text can be written to pile up in one slot. Results do not depend on it.
    scatter: u64,
}

impl Default for Distinct {
    fn default() -> Self {
        Self { slots: Vec::new(), scatter: Seed::random().get() | 1 }
    }
}

impl Distinct {
    /// Keeps the first of each feature, in order. The features must be well-mixed hashes.
    pub fn retain(&mut self, features: &mut Vec<u64>) {
        let room = if features.len() <= SPARSE_UP_TO {
            4 * features.len()
        } else {
            features.len() * 3 / 2
        };
        let len = room.next_power_of_two().max(2);
        self.slots.clear();
        self.slots.resize(len, 0);
        let (slots, shift) = (&mut self.slots[..len], 64 - len.ilog2());
        let mut kept = 0;
        // Where a feature is written back depends on the table. Doing that for a group at a time
        // lets the lookups overlap on processors that hold a load back behind such a store.
        let count = features.len();
        features.resize(count.next_multiple_of(GROUP), features.last().copied().unwrap_or(0));
        for start in (0..count).step_by(GROUP) {
            let group: [u64; GROUP] = *features[start..].first_chunk().expect("whole groups");
            let homes = group.map(|feature| (feature.wrapping_mul(self.scatter) >> shift) as usize);
            let mut new = [false; GROUP];
            for ((feature, mut slot), new) in group.into_iter().zip(homes).zip(&mut new) {
                // One test for "neither empty nor this feature".
                while slots[slot].min(slots[slot] ^ feature) != 0 {
                    slot = (slot + 1) & (len - 1);
                }
                *new = slots[slot] == 0;
                slots[slot] = feature;
            }
            for (feature, new) in group.into_iter().zip(new) {
                features[kept] = feature;
                kept += usize::from(new);
            }
        }
        features.truncate(kept);
    }
}
