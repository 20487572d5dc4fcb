//! Dropping repeated features, with a hash set that probes linearly.
//!
//! ```text
//! for each feature:
//!     slot = the feature's home slot
//!     while the slot holds another feature: slot += 1
//!     if the slot is empty: store the feature there, and keep it
//! ```
//!
//! The table is written by hand because that is quicker than `hashbrown` here.

use hashkit::Seed;

/// Up to this many features, a sparser table is worth its memory: it has fewer collisions, and
/// those are the only branch that the processor cannot predict.
const SPARSE_UP_TO: usize = 1 << 14;

/// The number of features that are looked up before any of them is written back.
const GROUP: usize = 8;

/// The value of a slot that holds no feature.
const EMPTY: u64 = 0;

/// Returns whether a slot is neither empty nor holds `feature`, with one branch in place of two.
///
/// `slot` is zero if it is empty, and `slot ^ feature` is zero if it holds the feature.
#[inline(always)]
fn holds_another(slot: u64, feature: u64) -> bool {
    slot.min(slot ^ feature) != 0
}

/// Drops repeated hashes from a list, in a table that is kept from one list to the next.
#[derive(Clone, Debug)]
pub(super) struct Distinct {
    slots: Vec<u64>,
    /// The odd multiplier that maps a feature to its home slot. It is random, so that no text can
    /// be written to pile up in one slot. Results do not depend on it.
    multiplier: u64,
}

impl Default for Distinct {
    fn default() -> Self {
        Self { slots: Vec::new(), multiplier: Seed::random().get() | 1 }
    }
}

impl Distinct {
    /// Keeps the first of each feature, in order. The features must be well-mixed hashes.
    pub fn retain(&mut self, features: &mut Vec<u64>) {
        let min_slots = if features.len() <= SPARSE_UP_TO {
            4 * features.len()
        } else {
            features.len() * 3 / 2
        };
        let len = min_slots.next_power_of_two().max(2);
        self.slots.clear();
        self.slots.resize(len, EMPTY);
        let (slots, shift) = (&mut self.slots[..len], 64 - len.ilog2());
        let home_slot = |feature: u64| (feature.wrapping_mul(self.multiplier) >> shift) as usize;

        // The last group is filled up with repeats, which are dropped like any others.
        let count = features.len();
        let filler = features.last().copied().unwrap_or(0);
        features.resize(count.next_multiple_of(GROUP), filler);

        // Where a feature is written back depends on the table. Doing that for a group at a time
        // lets the lookups overlap on processors that hold a load back behind such a store.
        let mut kept = 0;
        for start in (0..count).step_by(GROUP) {
            let group: [u64; GROUP] = *features[start..].first_chunk().expect("whole groups");
            let homes = group.map(home_slot);
            let mut new = [false; GROUP];
            for ((feature, mut slot), new) in group.into_iter().zip(homes).zip(&mut new) {
                while holds_another(slots[slot], feature) {
                    slot = (slot + 1) & (len - 1);
                }
                *new = slots[slot] == EMPTY;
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
