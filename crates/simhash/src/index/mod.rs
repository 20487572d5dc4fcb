//! An exact index of fingerprints by Hamming distance.

mod plan;
mod run;
mod saved;
mod scan;
mod store;

use std::fmt;
use std::ops::ControlFlow;

use crate::{Error, Fingerprint, Scheme};
pub(crate) use scan::distance;
use store::Store;

/// Rows are 32-bit.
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

/// An entry near a query. They sort by distance, then by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Match {
    /// In how many bits it differs from the query.
    pub distance: u32,
    /// Its id.
    pub id: u64,
}

/// Two entries near each other. They sort by distance, then by ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pair {
    /// In how many bits they differ.
    pub distance: u32,
    /// Their ids, the smaller first.
    pub ids: [u64; 2],
}

impl Index {
    /// An empty index, tuned for queries within `radius`. Other radii are answered exactly too.
    pub fn new(scheme: Scheme, radius: u32) -> Self {
        let (bits, radius) = (scheme.bits(), radius.min(scheme.bits()));
        let stores = match bits {
            ..=64 => Stores::One(Store::new(bits, radius)),
            65..=128 => Stores::Two(Store::new(bits, radius)),
            _ => Stores::Four(Store::new(bits, radius)),
        };
        Self { scheme, scheme_tag: scheme.tag(), radius, stores }
    }

    /// The scheme of its fingerprints.
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// The radius that it is tuned for.
    pub fn radius(&self) -> u32 {
        self.radius
    }

    /// How many entries it has.
    pub fn len(&self) -> usize {
        with_store!(&self.stores, |store| store.len())
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its entries, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (u64, Fingerprint)> {
        let entries: Box<dyn Iterator<Item = _> + Send> = with_store!(&self.stores, |store| {
            Box::new(store.entries().map(|(print, id)| (id, store.to_fingerprint(print))))
        });
        entries.map(|(id, fingerprint)| {
            (id, Fingerprint { scheme_tag: self.scheme_tag, ..fingerprint })
        })
    }

    fn check(&self, fingerprint: Fingerprint) -> Result<(), Error> {
        fingerprint.check_comparable(self.scheme.bits(), self.scheme_tag)
    }

    /// Adds an entry. True if it was not there yet.
    ///
    /// # Errors
    /// If the fingerprint has another width or scheme, or the index is full.
    pub fn insert(&mut self, id: u64, fingerprint: Fingerprint) -> Result<bool, Error> {
        self.check(fingerprint)?;
        check_room(self.len(), 1)?;
        Ok(with_store!(&mut self.stores, |store| store.insert((store.to_print(fingerprint), id))))
    }

    /// Adds many entries, far quicker than one by one, and returns how many were new.
    ///
    /// # Errors
    /// As [`insert`](Self::insert); then nothing is added.
    pub fn insert_many(
        &mut self,
        entries: impl IntoIterator<Item = (u64, Fingerprint)>,
    ) -> Result<usize, Error> {
        self.try_insert_many(entries.into_iter().map(Ok))
    }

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
                checked.push((store.to_print(fingerprint), id));
            }
            check_room(before, checked.len())?;
            store.insert_many(checked);
        });
        Ok(self.len() - before)
    }

    /// Adds the entries of `other`.
    ///
    /// # Errors
    /// If it has another width or scheme, or this index is full; then nothing is added.
    pub fn union_with(&mut self, other: &Self) -> Result<(), Error> {
        self.check(Fingerprint {
            scheme_tag: other.scheme_tag,
            ..Fingerprint::unchecked([0; 4], other.scheme.bits())
        })?;
        self.insert_many(other.iter()).map(drop)
    }

    /// Whether it has this entry.
    ///
    /// # Errors
    /// If the fingerprint has another width or scheme.
    pub fn contains(&self, id: u64, fingerprint: Fingerprint) -> Result<bool, Error> {
        self.check(fingerprint)?;
        Ok(with_store!(&self.stores, |store| store.contains(&(store.to_print(fingerprint), id))))
    }

    /// Removes all entries.
    pub fn clear(&mut self) {
        *self = Self::new(self.scheme, self.radius);
    }

    /// Removes an entry. True if it was there.
    ///
    /// # Errors
    /// If the fingerprint has another width or scheme.
    pub fn remove(&mut self, id: u64, fingerprint: Fingerprint) -> Result<bool, Error> {
        self.check(fingerprint)?;
        Ok(with_store!(&mut self.stores, |store| store.remove(&(store.to_print(fingerprint), id))))
    }

    /// The entries at distance `radius` or less, closest first.
    ///
    /// # Errors
    /// If the query has another width or scheme.
    pub fn within(&self, query: Fingerprint, radius: u32) -> Result<Vec<Match>, Error> {
        self.check(query)?;
        Ok(with_store!(&self.stores, |store| store
            .within(&store.to_print(query), radius.min(query.bits()))))
    }

    /// The `count` closest entries, closest first. Among equals, the smaller id wins.
    ///
    /// # Errors
    /// If the query has another width or scheme.
    pub fn nearest(&self, query: Fingerprint, count: usize) -> Result<Vec<Match>, Error> {
        self.check(query)?;
        Ok(with_store!(&self.stores, |store| store.nearest(&store.to_print(query), count)))
    }

    /// All pairs of entries at distance `radius` or less, closest first.
    ///
    /// n equal fingerprints make n²/2 pairs; if there may be many, use [`for_each_pair`](Self::for_each_pair).
    pub fn pairs(&self, radius: u32) -> Vec<Pair> {
        let mut pairs = Vec::new();
        self.for_each_pair(radius, |pair| {
            pairs.push(pair);
            ControlFlow::Continue(())
        });
        pairs.sort_unstable();
        pairs
    }

    /// Visits the same pairs in no particular order, until `visit` breaks.
    pub fn for_each_pair(&self, radius: u32, mut visit: impl FnMut(Pair) -> ControlFlow<()>) {
        let radius = radius.min(self.scheme.bits());
        with_store!(&self.stores, |store| store.pairs(radius, |pair| visit(pair).is_continue()));
    }
}

fn check_room(len: usize, more: usize) -> Result<(), Error> {
    match more <= MAX_ENTRIES - len {
        true => Ok(()),
        false => Err(Error::TooMany { what: "entries in one index", limit: MAX_ENTRIES as u64 }),
    }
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
