//! Dropping repeated features.

use hashkit::Seed;

/// Up to this many features, a sparser table is worth its memory: it has fewer collisions, and
/// those are the only branch that the processor cannot predict.
const SPARSE_UP_TO: usize = 1 << 14;

#[derive(Clone)]
pub(crate) struct Distinct {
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
    /// Keeps the first of each feature, in order.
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
        for i in 0..features.len() {
            let feature = features[i];
            let mut slot = (feature.wrapping_mul(self.scatter) >> shift) as usize;
            // One test for "neither empty nor this feature".
            while slots[slot].min(slots[slot] ^ feature) != 0 {
                slot = (slot + 1) & (len - 1);
            }
            features[kept] = feature;
            kept += usize::from(slots[slot] == 0);
            slots[slot] = feature;
        }
        features.truncate(kept);
    }
}
