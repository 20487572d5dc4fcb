//! Telling exactly one of the threads that race with a key that it is new.
//!
//! A key's bits lie in several words, so no atomic operation sets them all. The threads that have
//! the same key take turns instead, under a lock that its hash picks.

use std::sync::{Mutex, PoisonError};

use hashkit::Hashed;

/// A lock in a cache line of its own.
#[repr(align(128))]
struct KeyLock(Mutex<()>);

/// All filters share these, so that a filter stays the size of its bits.
static LOCKS: [KeyLock; 256] = [const { KeyLock(Mutex::new(())) }; _];

/// Runs `insert` while no other thread does so for this hash. It must not call this again.
#[inline]
pub fn one_at_a_time<T>(hash: Hashed, insert: impl FnOnce() -> T) -> T {
    let KeyLock(lock) = &LOCKS[hash.low() as usize % LOCKS.len()];
    let _turn = lock.lock().unwrap_or_else(PoisonError::into_inner);
    insert()
}
