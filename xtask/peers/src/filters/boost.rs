//! Boost.Bloom, through `rivals/boost.cpp`.

use std::ffi::c_void;

use super::contenders::{Contender, Operation};
use crate::keys::Keys;

#[repr(C)]
struct Text(*const u8, usize);

unsafe extern "C" {
    safe fn boost_new(one_word: bool, capacity: usize, rate: f64) -> *mut c_void;
    fn boost_run(
        filter: *mut c_void,
        keys: *const c_void,
        len: usize,
        text: bool,
        insert: bool,
        bulk: bool,
    ) -> usize;
    fn boost_clear(filter: *mut c_void);
    fn boost_free(filter: *mut c_void);
}

pub struct Boost {
    filter: *mut c_void,
    /// The last list of texts in C's layout, so that converting it is not timed again.
    texts: Vec<Text>,
}

impl Boost {
    /// `block<uint64_t, 5>` if `one_word`, else `fast_multiblock32<8>`.
    pub fn new(one_word: bool, capacity: usize, rate: f64) -> Self {
        Self { filter: boost_new(one_word, capacity, rate), texts: Vec::new() }
    }
}

impl Contender for Boost {
    fn clear(&mut self) {
        // SAFETY: the filter is live.
        unsafe { boost_clear(self.filter) }
    }

    fn prepare(&mut self, keys: &Keys<'_>) {
        if let Keys::Texts(texts) = keys {
            self.texts = texts.iter().map(|text| Text(text.as_ptr(), text.len())).collect();
        }
    }

    fn run(&mut self, operation: Operation, keys: &Keys<'_>, batch: bool) -> usize {
        let (start, len, text) = match keys {
            Keys::Integers(keys) => (keys.as_ptr().cast(), keys.len(), false),
            Keys::Texts(_) => (self.texts.as_ptr().cast(), self.texts.len(), true),
        };
        // SAFETY: the filter is live, and the only caller prepares the keys that it then runs.
        unsafe { boost_run(self.filter, start, len, text, operation == Operation::Insert, batch) }
    }
}

impl Drop for Boost {
    fn drop(&mut self) {
        // SAFETY: it came from `boost_new`, and is freed once.
        unsafe { boost_free(self.filter) }
    }
}
