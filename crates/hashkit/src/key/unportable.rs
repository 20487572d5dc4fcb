//! Keys that have only the standard library's `Hash`.

use core::hash::{Hash, Hasher};

use super::{Key, Parts, Sink};
use crate::Hashed;

/// What a value writes is hashed in pieces of this many bytes, so that nothing is allocated.
const PIECE_LEN: usize = 128;

/// Makes a key of any [`Hash`] type, for a filter that is **never saved**.
///
/// `Hash` may change with the platform, the compiler and the type's crate. A saved filter would
/// then open without an error, and not find its keys. For files, implement [`Key`].
///
/// ```
/// use hashkit::{KeyHasher, Unportable};
///
/// #[derive(Hash)]
/// struct Query { table: &'static str, row: u32 }
///
/// let hash = |row| KeyHasher::DEFAULT.hash(&Unportable(Query { table: "users", row }));
/// assert!(hash(7) == hash(7) && hash(7) != hash(8));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unportable<T>(pub T);

impl<T: Hash> Key for Unportable<T> {
    #[inline]
    fn feed(&self, sink: Sink<'_>) -> Hashed {
        let mut pieces = Pieces { sink: &sink, full: None, last: [0; PIECE_LEN], last_len: 0 };
        self.0.hash(&mut pieces);
        let last = &pieces.last[..pieces.last_len];
        match pieces.full {
            Some(full) => full.part(last).finish(),
            None => Sink { ..sink }.bytes(last),
        }
    }
}

/// Takes what a value writes.
struct Pieces<'a> {
    sink: &'a Sink<'a>,
    full: Option<Parts<'a>>,
    last: [u8; PIECE_LEN],
    last_len: usize,
}

impl Hasher for Pieces<'_> {
    #[inline]
    fn write(&mut self, mut bytes: &[u8]) {
        while let Some(rest_of_piece) = bytes.split_off(..PIECE_LEN - self.last_len) {
            self.last[self.last_len..].copy_from_slice(rest_of_piece);
            let before = self.full.take().unwrap_or_else(|| Sink { ..*self.sink }.parts());
            (self.full, self.last_len) = (Some(before.part(&self.last)), 0);
        }
        self.last[self.last_len..][..bytes.len()].copy_from_slice(bytes);
        self.last_len += bytes.len();
    }

    /// Few types ask for this. It is a hash of all that was written so far.
    fn finish(&self) -> u64 {
        let full = self.full.as_ref().map_or(0, |full| full.state.low);
        Sink { ..*self.sink }.parts().part(&full).part(&self.last[..self.last_len]).finish().low
    }
}
