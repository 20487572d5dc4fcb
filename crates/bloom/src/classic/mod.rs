//! The classic filter: k positions anywhere in m bits.

mod batch;
pub(crate) mod bits;
pub(crate) mod plan;
mod positions;
mod saved;
mod traits;

use fixedbitset::FixedBitSet;
use hashkit::{KeyHash, KeyHasher};

use crate::batch::{refuse_bytes, reset};
use crate::{Builder, Contains, Error};
use bits::Bits;
pub use plan::{ClassicLayout, ClassicPlan};
pub use positions::{NamedHasher, Positions};

/// The smallest Bloom filter for a capacity and rate, and the one whose hashing you can replace.
///
/// It is up to 9% smaller than a [`BloomFilter`](crate::BloomFilter), and several times slower.
///
/// ```
/// use bloom::{ClassicBloomFilter, ClassicLayout, ClassicPlan};
///
/// let plan = ClassicPlan::with_size(1 << 18, 10, ClassicLayout::Partitioned)?;
/// let mut filter = ClassicBloomFilter::builder(plan).seed(7).build()?;
/// filter.insert("apple");
/// assert!(filter.contains("apple"));
/// # Ok::<(), bloom::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassicBloomFilter<H = KeyHasher> {
    bits: Bits,
    plan: ClassicPlan,
    hasher: H,
}

impl ClassicBloomFilter {
    /// Creates an empty, plain filter whose expected rate with `capacity` keys is at most `rate`.
    ///
    /// # Errors
    /// Fails if [`ClassicPlan::new`] refuses the capacity and rate, or the system refuses the
    /// memory.
    pub fn new(capacity: u64, rate: f64) -> Result<Self, Error> {
        Self::builder(ClassicPlan::new(capacity, rate, ClassicLayout::Plain)?).build()
    }

    /// Starts a filter with another plan, seed or hasher.
    pub fn builder(plan: ClassicPlan) -> Builder<ClassicPlan> {
        Builder::new(plan)
    }

    /// Adds a key that was hashed before, as [`insert`](Self::insert) would.
    ///
    /// # Errors
    /// Fails if the hash comes from another hasher or seed.
    pub fn insert_hash(&mut self, hash: KeyHash) -> Result<bool, Error> {
        Ok(self.bits.insert(self.bit_indices_of_hash(hash)?))
    }

    /// Looks up a key that was hashed before, as [`contains`](Self::contains) would.
    ///
    /// # Errors
    /// Fails if the hash comes from another hasher or seed.
    pub fn contains_hash(&self, hash: KeyHash) -> Result<bool, Error> {
        Ok(self.bits.contains(self.bit_indices_of_hash(hash)?))
    }

    fn bit_indices_of_hash(
        &self,
        hash: KeyHash,
    ) -> Result<impl Iterator<Item = u64> + use<>, Error> {
        let hash = hash.bits_for(self.hasher.id())?;
        let positions = positions::of_hash(hash, self.plan.hashes(), self.plan.range());
        Ok(bit_indices(self.plan, positions))
    }
}

impl<H: NamedHasher> Builder<ClassicPlan, H> {
    /// Allocates the empty filter.
    ///
    /// # Errors
    /// Fails if the system refuses the memory, or a seed came before the hasher.
    pub fn build(self) -> Result<ClassicBloomFilter<H>, Error> {
        let (plan, hasher) = self.into_parts()?;
        Ok(ClassicBloomFilter { bits: Bits::zeroed(plan.bits())?, plan, hasher })
    }
}

#[inline(always)]
fn bit_indices_of<K: ?Sized>(
    key: &K,
    hasher: &impl Positions<K>,
    plan: ClassicPlan,
) -> impl Iterator<Item = u64> {
    bit_indices(plan, hasher.positions(key, plan.hashes(), plan.range()))
}

/// Turns a key's positions, each within its own slice, into indices into the whole filter.
#[inline]
fn bit_indices(
    plan: ClassicPlan,
    positions: impl Iterator<Item = u64>,
) -> impl Iterator<Item = u64> {
    let range = plan.range();
    let stride = if plan.layout() == ClassicLayout::Partitioned { range } else { 0 };
    let mut next_slice = 0;
    positions.take(plan.hashes() as usize).map(move |position| {
        assert!(position < range, "`Positions` gave a position outside its range");
        next_slice += stride;
        next_slice - stride + position
    })
}

impl<H: NamedHasher> ClassicBloomFilter<H> {
    /// Returns the filter's plan: its shape, and the rate that it promises.
    pub fn plan(&self) -> &ClassicPlan {
        &self.plan
    }

    /// Returns the filter's hasher.
    pub fn hasher(&self) -> &H {
        &self.hasher
    }

    /// Returns the filter's bits.
    pub fn as_bitset(&self) -> &FixedBitSet {
        &self.bits.0
    }

    /// Adds a key, and returns whether it was surely not there yet.
    #[inline]
    pub fn insert<K: ?Sized>(&mut self, key: &K) -> bool
    where
        H: Positions<K>,
    {
        self.bits.insert(bit_indices_of(key, &self.hasher, self.plan))
    }

    /// Returns true for every key that was inserted, and for others at the false-positive rate.
    #[inline]
    pub fn contains<K: ?Sized>(&self, key: &K) -> bool
    where
        H: Positions<K>,
    {
        self.bits.contains(bit_indices_of(key, &self.hasher, self.plan))
    }

    /// Inserts the keys in order, and returns how many were new.
    pub fn insert_many<K>(&mut self, keys: &[K]) -> usize
    where
        H: Positions<K>,
    {
        refuse_bytes::<K>();
        self.bits.count_new(keys, |key| bit_indices_of(key, &self.hasher, self.plan))
    }

    /// Inserts the keys of an iterator, and returns how many were new.
    pub fn insert_iter<K>(&mut self, keys: impl IntoIterator<Item = K>) -> usize
    where
        H: Positions<K>,
    {
        crate::batch::sum(keys, |keys| {
            self.bits.count_new(keys, |key| bit_indices_of(key, &self.hasher, self.plan))
        })
    }

    /// Looks up the keys of an iterator, and gives the answers in order.
    pub fn contains_iter<K>(&self, keys: impl IntoIterator<Item = K>) -> impl Iterator<Item = bool>
    where
        H: Positions<K>,
    {
        crate::batch::answers(keys, |keys, found| self.contains_many_into(keys, found))
    }

    /// Inserts the keys in order, and makes bit `i` of `new` say whether `keys[i]` was new.
    pub fn insert_many_into<K>(&mut self, keys: &[K], new: &mut FixedBitSet)
    where
        H: Positions<K>,
    {
        reset(new, keys);
        let indices = |key| bit_indices_of(key, &self.hasher, self.plan);
        self.bits.insert_each(keys, indices, |index, is_new| new.set(index, is_new));
    }

    /// Looks up each key, and returns a set in which bit `i` is the answer for `keys[i]`.
    pub fn contains_many<K>(&self, keys: &[K]) -> FixedBitSet
    where
        H: Positions<K>,
    {
        Contains::contains_many(self, keys)
    }

    /// Looks up each key, and makes bit `i` of `found` the answer for `keys[i]`. The memory of
    /// `found` is reused.
    pub fn contains_many_into<K>(&self, keys: &[K], found: &mut FixedBitSet)
    where
        H: Positions<K>,
    {
        self.bits.contains_each(keys, |key| bit_indices_of(key, &self.hasher, self.plan), found);
    }

    /// Adds the keys of `other`. The bits are those of one filter fed both sets of keys.
    ///
    /// # Errors
    /// Fails if the filters differ in hasher, seed, size or layout; then nothing changes.
    pub fn union_with(&mut self, other: &Self) -> Result<(), Error> {
        self.check_compatible(other).map(|()| self.bits.0.union_with(&other.bits.0))
    }

    /// Keeps what both filters find, and some stray bits.
    ///
    /// # Errors
    /// Fails if the filters differ in hasher, seed, size or layout.
    pub fn intersect_with(&mut self, other: &Self) -> Result<(), Error> {
        self.check_compatible(other).map(|()| self.bits.0.intersect_with(&other.bits.0))
    }

    /// Returns whether `other` finds every key that this filter finds.
    ///
    /// # Errors
    /// Fails if the filters differ in hasher, seed, size or layout.
    pub fn is_subset(&self, other: &Self) -> Result<bool, Error> {
        self.check_compatible(other).map(|()| self.bits.0.is_subset(&other.bits.0))
    }

    fn check_compatible(&self, other: &Self) -> Result<(), Error> {
        self.hasher.id().require(other.hasher.id())?;
        let (ours, theirs) = (self.plan, other.plan);
        Error::check_equal([
            ("number of bits", ours.bits(), theirs.bits()),
            ("number of hashes", ours.hashes().into(), theirs.hashes().into()),
            ("number of slices", ours.bits() / ours.range(), theirs.bits() / theirs.range()),
        ])
    }

    /// Removes all keys.
    pub fn clear(&mut self) {
        self.bits.0.clear();
    }

    /// Returns whether no key has been inserted.
    pub fn is_empty(&self) -> bool {
        self.bits.0.is_clear()
    }

    /// Returns the share of the filter's bits that are set: about a half at capacity.
    pub fn fill(&self) -> f64 {
        self.count_ones() as f64 / self.bits.len() as f64
    }

    /// Returns about how many distinct keys the filter holds. A full filter gives only a lower
    /// bound.
    pub fn estimated_count(&self) -> u64 {
        self.plan.occupancy().estimated_count(self.count_ones())
    }

    /// Returns whether the filter surely holds more keys than its capacity: that many would set as
    /// many bits with a chance under 1e-9.
    pub fn is_overfull(&self) -> bool {
        self.plan.occupancy().is_overfull(self.count_ones(), self.plan.capacity())
    }

    /// Returns the chance that an absent key passes this very filter now, if its positions are
    /// uniform.
    pub fn false_positive_rate(&self) -> f64 {
        let range = self.plan.range() as usize;
        let slices = (0..self.bits.0.len()).step_by(range);
        let fills =
            slices.map(|start| self.bits.0.count_ones(start..start + range) as f64 / range as f64);
        libm::pow(fills.product(), self.plan.occupancy().draws_per_key)
    }

    fn count_ones(&self) -> u64 {
        self.bits.0.count_ones(..) as u64
    }
}

impl<K, H: Positions<K>> Extend<K> for ClassicBloomFilter<H> {
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        self.insert_iter(keys);
    }
}
