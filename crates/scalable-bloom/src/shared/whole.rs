//! The shared filter as a whole: its statistics, its checkpoints, and its plain form.

use alloc::vec::Vec;
use std::sync::OnceLock;

use bloom::storage::Live;
use bloom::{KeyHasher, part};
use seen_core::envelope::{Reader, Save};

use super::{AtomicU64, AtomicUsize, Mutex, SharedScalableBloomFilter, SharedStage};
use crate::{Error, ScalableBloomFilter, ScalableFilter};

impl SharedScalableBloomFilter {
    /// Returns a view of the stages that there are now, without a copy, while threads go on.
    ///
    /// It has every method of the plain filter that changes nothing, such as `stages` and `capacity`, and
    /// finds every key inserted before the call.
    pub fn view(&self) -> ScalableFilter<Live<'_>> {
        let stages = Vec::from_iter(self.stages().map(|stage| part::live(&stage.filter)));
        let newest_count = self.stage(stages.len() - 1).count();
        ScalableFilter::assemble(self.schedule, stages, newest_count)
    }

    /// Returns the promised false-positive rate.
    pub fn rate(&self) -> f64 {
        self.schedule.rate
    }

    /// Returns a bound on the chance that an absent key passes this very filter now. It reads all
    /// the bits.
    pub fn false_positive_rate(&self) -> f64 {
        self.view().false_positive_rate()
    }

    /// Returns the share of the filter's bits that are set. It reads them all.
    pub fn fill(&self) -> f64 {
        self.view().fill()
    }

    /// Returns how many inserts returned true.
    pub fn estimated_count(&self) -> u64 {
        self.stages().map(SharedStage::count).sum()
    }

    /// Returns whether no key has been inserted.
    pub fn is_empty(&self) -> bool {
        self.estimated_count() == 0
    }

    /// Returns the size of the filter's bits.
    pub fn size_in_bytes(&self) -> u64 {
        self.stages().map(|stage| stage.filter.plan().size_in_bytes()).sum()
    }

    /// Replaces the builder's memory limit, which is saved with the filter. `u64::MAX` means no
    /// limit.
    pub fn set_memory_limit(&mut self, bytes: u64) {
        self.schedule.memory_limit = bytes;
    }

    /// Removes all keys, and frees all stages but the first.
    pub fn clear(&mut self) {
        self.slots[1..].fill_with(OnceLock::new);
        self.published = AtomicUsize::new(1);
        let first = self.slots[0].get_mut().expect("there is a first stage");
        first.filter.clear();
        first.claims.0 = AtomicU64::new(0);
    }

    /// Returns a plain copy, while threads go on. It has every key inserted before the call.
    ///
    /// # Errors
    /// Fails if the system refuses the memory.
    pub fn to_filter(&self) -> Result<ScalableBloomFilter, Error> {
        let stages: Vec<_> =
            self.stages().map(|stage| stage.filter.to_filter()).collect::<Result<_, _>>()?;
        // Counted after the copy, so that the count covers the keys in it.
        let newest_count = self.stage(stages.len() - 1).count();
        Ok(ScalableBloomFilter::assemble(self.schedule, stages, newest_count))
    }

    /// Saves the filter as the plain one does, with every key inserted before the call.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.view().to_bytes()
    }

    /// Writes a checkpoint with every key inserted before the call, and flushes. It makes no copy,
    /// and no thread waits for it.
    ///
    /// # Errors
    /// Fails if the stream does.
    pub fn write_to(&self, stream: impl std::io::Write) -> std::io::Result<()> {
        self.view().write_to(stream)
    }

    seen_core::open_methods!(ScalableBloomFilter::KIND, KeyHasher, Error);

    fn load(reader: Reader<'_>, hasher: Option<KeyHasher>) -> Result<Self, Error> {
        ScalableBloomFilter::load(reader, hasher).map(Self::from)
    }
}

#[cfg(feature = "serde")]
seen_core::serde_as_bytes!(hashed SharedScalableBloomFilter);

impl Clone for SharedScalableBloomFilter {
    fn clone(&self) -> Self {
        self.to_filter().expect("out of memory").into()
    }
}

/// Equal filters save the same bytes.
impl PartialEq for SharedScalableBloomFilter {
    fn eq(&self, other: &Self) -> bool {
        self.view() == other.view()
    }
}

impl Eq for SharedScalableBloomFilter {}

impl From<ScalableBloomFilter> for SharedScalableBloomFilter {
    fn from(filter: ScalableBloomFilter) -> Self {
        let (schedule, hasher) = (filter.schedule, *filter.hasher());
        let counts = Vec::from_iter(filter.stages().map(|stage| (stage.capacity, stage.count)));
        let published = AtomicUsize::new(counts.len());
        let mut stages = filter.stages.into_iter().zip(counts);
        let slots = core::array::from_fn(|_| match stages.next() {
            Some((filter, (capacity, count))) => SharedStage::new(filter, capacity, count).into(),
            None => OnceLock::new(),
        });
        Self { schedule, hasher, slots, published, growth: Mutex::new(()) }
    }
}

impl From<SharedScalableBloomFilter> for ScalableBloomFilter {
    fn from(filter: SharedScalableBloomFilter) -> Self {
        let newest_count = filter.stages().next_back().map_or(0, SharedStage::count);
        let stages = filter.slots.into_iter().map_while(OnceLock::into_inner);
        Self::assemble(
            filter.schedule,
            stages.map(|stage| stage.filter.into()).collect(),
            newest_count,
        )
    }
}
