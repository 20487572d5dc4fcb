//! The loop behind every batch.
//!
//! ```text
//! for each key i:
//!     answer for key i, whose lines were asked for 32 keys ago
//!     hash key i + 32 and ask for its lines
//! ```
//!
//! Beyond the cache, that keeps many reads in flight. Within it, that splits one long chain of
//! dependent instructions into two short ones, which the processor overlaps better.

use fixedbitset::FixedBitSet;

/// How many keys lie between fetching and answering. Their answers make one `u32`.
pub const AHEAD: usize = 32;

/// Runs `prepare` and then `answer` on each key, each in order, and gives `report` the index of
/// every 32nd key with the answers from there on.
#[inline(always)]
pub fn pipeline<F: ?Sized, K, T: Copy + Default>(
    filter: &mut F,
    keys: &[K],
    prepare: impl Fn(&F, &K) -> T,
    mut answer: impl FnMut(&mut F, T) -> bool,
    mut report: impl FnMut(usize, u32),
) {
    let mut ring = [T::default(); AHEAD];
    // The first round only prepares, and the last only answers.
    let mut waiting = 0;
    for start in (0..keys.len() + AHEAD).step_by(AHEAD) {
        let upcoming = keys.get(start..).unwrap_or_default();
        // Doubling is cheaper than a shift by the index; the bits are put in order below.
        let mut answers = 0u32;
        match upcoming.first_chunk::<AHEAD>() {
            Some(upcoming) if waiting == AHEAD => {
                for (slot, key) in ring.iter_mut().zip(upcoming) {
                    answers = 2 * answers + u32::from(answer(filter, *slot));
                    *slot = prepare(filter, key);
                }
            }
            _ => {
                for &slot in &ring[..waiting] {
                    answers = 2 * answers + u32::from(answer(filter, slot));
                }
                for (slot, key) in ring.iter_mut().zip(upcoming) {
                    *slot = prepare(filter, key);
                }
            }
        }
        if waiting > 0 {
            report(start - AHEAD, answers.reverse_bits() >> (AHEAD - waiting));
        }
        waiting = upcoming.len().min(AHEAD);
    }
}

/// Empties `answers` and gives it a clear bit for each of `len` keys, reusing its memory.
pub fn reset(answers: &mut FixedBitSet, len: usize) {
    if answers.len() == len {
        answers.clear();
    } else {
        answers.clone_from(&FixedBitSet::new());
        answers.grow(len);
    }
}

/// Sets `bits` from `start` on, which is a multiple of 32.
#[inline(always)]
pub fn record(answers: &mut FixedBitSet, start: usize, bits: u32) {
    const BLOCK: usize = usize::BITS as usize;
    answers.as_mut_slice()[start / BLOCK] |= (bits as usize) << (start % BLOCK);
}
