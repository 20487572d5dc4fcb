//! An exact index of fingerprints by Hamming distance.

mod pairs;
mod plan;
mod run;
mod saved;
mod scan;
mod search;
mod store;

use std::fmt;
use std::ops::ControlFlow;

use crate::{Error, Fingerprint, Scheme};
pub(crate) use scan::distance;
use store::Store;

/// The most entries that an index can hold, because its tables keep row numbers in 32 bits.
const MAX_ENTRIES: usize = u32::MAX as usize;

/// Finds the fingerprints near a query. Its answers are exactly those of a scan.
///
/// It is a set of (id, fingerprint) entries: one fingerprint may have several ids and one id
/// several fingerprints. It holds up to 2^32 − 1 of them.
///
/// ```
/// use simhash::{Fingerprint, Index, Scheme};
///
/// let mut index = Index::new(Scheme::DEFAULT, 3);
/// index.insert_many([7u64, 0, 1, 15].map(|bits| (bits, Fingerprint::from(bits))))?;
/// let near = index.within(0u64.into(), 3)?;
/// assert_eq!(Vec::from_iter(near.iter().map(|found| found.id)), [0, 1, 7]);
/// # Ok::<(), simhash::Error>(())
/// ```
#[derive(Clone)]
pub struct Index {
    scheme: Scheme,
    scheme_tag: u32,
    radius: u32,
    stores: Stores,
}

/// The store of an index, by the number of 64-bit words in a fingerprint.
#[derive(Clone)]
enum Stores {
    One(Store<1>),
    Two(Store<2>),
    Four(Store<4>),
}

/// Runs one body on the store, compiled for each width.
macro_rules! with_store {
    ($stores:expr, |$store:ident| $body:expr) => {
        match $stores {
            Stores::One($store) => $body,
            Stores::Two($store) => $body,
            Stores::Four($store) => $body,
        }
    };
}
use with_store;

/// An entry near a query. Matches sort by distance, then by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Match {
    /// The number of bits in which the entry's fingerprint differs from the query.
    pub distance: u32,
    /// The id of the entry.
    pub id: u64,
}

/// Two entries near each other. Pairs sort by distance, then by ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pair {
    /// The number of bits in which the two entries' fingerprints differ.
    pub distance: u32,
    /// The ids of the two entries, the smaller first.
    pub ids: [u64; 2],
}

impl Index {
    /// Creates an empty index, tuned for queries within `radius`. Other radii are answered exactly
    /// too.
    pub fn new(scheme: Scheme, radius: u32) -> Self {
        let (bits, radius) = (scheme.bits(), radius.min(scheme.bits()));
        let stores = match bits {
            ..=64 => Stores::One(Store::new(bits, radius)),
            65..=128 => Stores::Two(Store::new(bits, radius)),
            _ => Stores::Four(Store::new(bits, radius)),
        };
        Self { scheme, scheme_tag: scheme.tag(), radius, stores }
    }

    /// Returns the scheme of the fingerprints in the index.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// Returns the radius that the index is tuned for.
    pub fn radius(&self) -> u32 {
        self.radius
    }

    /// Returns the number of entries.
    pub fn len(&self) -> usize {
        with_store!(&self.stores, |store| store.len())
    }

    /// Returns whether the index has no entries.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns the entries as (id, fingerprint), in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (u64, Fingerprint)> {
        let entries: Box<dyn Iterator<Item = _> + Send> = with_store!(&self.stores, |store| {
            Box::new(store.entries().map(|(signature, id)| (id, store.to_fingerprint(signature))))
        });
        entries.map(|(id, fingerprint)| {
            (id, Fingerprint { scheme_tag: self.scheme_tag, ..fingerprint })
        })
    }

    /// Fails if the fingerprint has another width or scheme than the index.
    fn check(&self, fingerprint: Fingerprint) -> Result<(), Error> {
        fingerprint.check_comparable(self.scheme.bits(), self.scheme_tag)
    }

    /// Adds an entry, and returns whether it was new.
    ///
    /// # Errors
    /// Fails if the fingerprint has another width or scheme than the index, or if the index is
    /// full.
    pub fn insert(&mut self, id: u64, fingerprint: Fingerprint) -> Result<bool, Error> {
        self.check(fingerprint)?;
        check_room(self.len(), 1)?;
        Ok(with_store!(&mut self.stores, |store| {
            let entry = (store.to_signature(fingerprint), id);
            store.insert(entry)
        }))
    }

    /// Adds many entries, far quicker than one by one, and returns how many were new.
    ///
    /// # Errors
    /// Fails if any fingerprint has another width or scheme than the index, or if the entries do
    /// not fit. Nothing is added then.
    pub fn insert_many(
        &mut self,
        entries: impl IntoIterator<Item = (u64, Fingerprint)>,
    ) -> Result<usize, Error> {
        self.try_insert_many(entries.into_iter().map(Ok))
    }

    /// Adds all the entries and returns how many were new, or adds none if any is an error.
    fn try_insert_many(
        &mut self,
        entries: impl Iterator<Item = Result<(u64, Fingerprint), Error>>,
    ) -> Result<usize, Error> {
        let (before, bits, scheme_tag) = (self.len(), self.scheme.bits(), self.scheme_tag);
        check_room(before, entries.size_hint().0)?;
        with_store!(&mut self.stores, |store| {
            // Zeroed memory comes in huge pages, which are much quicker to fill.
            let mut checked = seen_core::memory::zeroed(entries.size_hint().0);
            checked.clear();
            for entry in entries {
                let (id, fingerprint) = entry?;
                fingerprint.check_comparable(bits, scheme_tag)?;
                checked.push((store.to_signature(fingerprint), id));
            }
            check_room(before, checked.len())?;
            store.insert_many(checked);
        });
        Ok(self.len() - before)
    }

    /// Adds the entries of `other`.
    ///
    /// # Errors
    /// Fails if `other` has another width or scheme, or if its entries do not fit. Nothing is added
    /// then.
    pub fn union_with(&mut self, other: &Self) -> Result<(), Error> {
        self.check(Fingerprint {
            scheme_tag: other.scheme_tag,
            ..Fingerprint::unchecked([0; 4], other.scheme.bits())
        })?;
        self.insert_many(other.iter()).map(drop)
    }

    /// Returns whether the index has an entry with this id and fingerprint.
    ///
    /// # Errors
    /// Fails if the fingerprint has another width or scheme than the index.
    pub fn contains(&self, id: u64, fingerprint: Fingerprint) -> Result<bool, Error> {
        self.check(fingerprint)?;
        Ok(with_store!(&self.stores, |store| {
            let entry = (store.to_signature(fingerprint), id);
            store.contains(&entry)
        }))
    }

    /// Removes all entries.
    pub fn clear(&mut self) {
        *self = Self::new(self.scheme, self.radius);
    }

    /// Removes an entry, and returns whether it was there.
    ///
    /// # Errors
    /// Fails if the fingerprint has another width or scheme than the index.
    pub fn remove(&mut self, id: u64, fingerprint: Fingerprint) -> Result<bool, Error> {
        self.check(fingerprint)?;
        Ok(with_store!(&mut self.stores, |store| {
            let entry = (store.to_signature(fingerprint), id);
            store.remove(&entry)
        }))
    }

    /// Returns the fingerprints of an id, in order.
    ///
    /// The first use of an id sorts the entries by id, which takes four more bytes for each.
    pub fn get(&self, id: u64) -> Vec<Fingerprint> {
        let mut found: Vec<_> = with_store!(&self.stores, |store| {
            store.entries_of(id).into_iter().map(|entry| store.to_fingerprint(entry.0)).collect()
        });
        found.iter_mut().for_each(|fingerprint| fingerprint.scheme_tag = self.scheme_tag);
        found.sort_unstable();
        found
    }

    /// Removes all entries of an id, and returns how many there were.
    pub fn remove_id(&mut self, id: u64) -> usize {
        with_store!(&mut self.stores, |store| {
            store.entries_of(id).iter().filter(|entry| store.remove(entry)).count()
        })
    }

    /// Makes this the only fingerprint of an id, and returns how many it had before.
    ///
    /// # Errors
    /// Fails if the fingerprint has another width or scheme than the index, or if the id is new and the
    /// index is full. Nothing changes then.
    pub fn replace(&mut self, id: u64, fingerprint: Fingerprint) -> Result<usize, Error> {
        self.check(fingerprint)?;
        let before = self.remove_id(id);
        self.insert(id, fingerprint).map(|_| before)
    }

    /// Returns the entries at distance `radius` or less from `query`, closest first.
    ///
    /// # Errors
    /// Fails if the query has another width or scheme than the index.
    pub fn within(&self, query: Fingerprint, radius: u32) -> Result<Vec<Match>, Error> {
        self.check(query)?;
        let radius = radius.min(query.bits());
        Ok(with_store!(&self.stores, |store| store.within(&store.to_signature(query), radius)))
    }

    /// Returns the `count` entries closest to `query`, closest first. Among equals, the smaller id
    /// wins.
    ///
    /// # Errors
    /// Fails if the query has another width or scheme than the index.
    pub fn nearest(&self, query: Fingerprint, count: usize) -> Result<Vec<Match>, Error> {
        self.check(query)?;
        Ok(with_store!(&self.stores, |store| store.nearest(&store.to_signature(query), count)))
    }

    /// Returns all pairs of entries at distance `radius` or less, closest first.
    ///
    /// A thousand equal fingerprints make half a million pairs. If there may be many, use
    /// [`for_each_pair`](Self::for_each_pair).
    pub fn pairs(&self, radius: u32) -> Vec<Pair> {
        let mut pairs = Vec::new();
        self.for_each_pair(radius, |pair| {
            pairs.push(pair);
            ControlFlow::Continue(())
        });
        pairs.sort_unstable();
        pairs
    }

    /// Visits each pair of entries at distance `radius` or less, in no particular order, until
    /// `visit` breaks.
    pub fn for_each_pair(&self, radius: u32, mut visit: impl FnMut(Pair) -> ControlFlow<()>) {
        let radius = radius.min(self.scheme.bits());
        with_store!(&self.stores, |store| store.pairs(radius, |pair| visit(pair).is_continue()));
    }
}

/// Fails if an index of `len` entries has no room for `more`.
fn check_room(len: usize, more: usize) -> Result<(), Error> {
    let has_room = more <= MAX_ENTRIES - len;
    has_room.ok_or(Error::TooMany { what: "entries in one index", limit: MAX_ENTRIES as u64 })
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index")
            .field("scheme", &self.scheme)
            .field("radius", &self.radius)
            .field("len", &self.len())
            .finish()
    }
}
