//! Sizing the classic filter.

use seen_core::envelope::FormatError;

use crate::Error;
use crate::math::occupancy::Occupancy;
use crate::math::{Promise, any_of, bisect, collision_chance, largest_within, textbook};

pub(crate) const MAX_HASHES: u32 = 128;
/// The most bits that a filter may have, which is 64 TiB.
const MAX_BITS: u64 = 1 << 49;

/// The rule for where in a classic filter a key's k positions may fall.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ClassicLayout {
    /// Each position may fall anywhere in the filter.
    #[default]
    Plain,
    /// One position falls in each of k equal slices, so they never coincide.
    Partitioned,
}

/// The shape of a [`ClassicBloomFilter`](crate::ClassicBloomFilter), and what it promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassicPlan {
    promise: Promise,
    shape: Shape,
}

/// The dimensions of a classic filter, apart from what it promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Shape {
    /// The number of values that one position can take, which is the length of a slice.
    range: u64,
    hashes: u32,
    layout: ClassicLayout,
}

impl Shape {
    fn new(bits: u64, hashes: u32, layout: ClassicLayout) -> Self {
        let whole = Self { range: bits, hashes, layout };
        Self { range: bits / whole.slices(), ..whole }
    }

    /// Returns the number of slices. A plain filter is one slice.
    fn slices(self) -> u64 {
        match self.layout {
            ClassicLayout::Plain => 1,
            ClassicLayout::Partitioned => self.hashes.into(),
        }
    }

    /// Returns how many of a key's positions fall in each slice.
    fn draws_per_slice(self) -> f64 {
        (u64::from(self.hashes) / self.slices()) as f64
    }

    fn rate_at(self, keys: u64) -> f64 {
        let fill = any_of(keys as f64 * self.draws_per_slice(), 1.0 / self.range.max(1) as f64);
        let rate = match self.layout {
            ClassicLayout::Plain => plain_rate(self.range, self.hashes, fill),
            ClassicLayout::Partitioned => libm::pow(fill, self.hashes.into()),
        };
        (rate + collision_chance(keys, 128)).min(1.0)
    }
}

/// Returns an upper bound on the rate of a plain filter whose bits are set with chance `fill`.
///
/// The textbook's rate is too low, because a probe's positions may coincide, and then fewer bits
/// must be set for it to pass. So this averages over the number of distinct positions:
///
/// ```text
/// Σ over d of P(d distinct positions) · fill^d
/// ```
///
/// One set bit makes another a little less likely, so that errs on the safe side.
pub(crate) fn plain_rate(bits: u64, hashes: u32, fill: f64) -> f64 {
    // Entry d is the chance that the positions drawn so far take d distinct values.
    let mut distinct = [0.0; MAX_HASHES as usize + 1];
    distinct[0] = 1.0;
    let repeat = |known: usize| (known as f64 / bits as f64).min(1.0);
    for drawn in 1..=hashes as usize {
        for d in (1..=drawn).rev() {
            distinct[d] = distinct[d] * repeat(d) + distinct[d - 1] * (1.0 - repeat(d - 1));
        }
        distinct[0] = 0.0;
    }
    // Horner's rule evaluates the sum as a polynomial in `fill`.
    distinct[..=hashes as usize].iter().rev().fold(0.0, |sum, chance| sum * fill + chance)
}

/// Returns the smallest size that keeps the promise, and the number of hashes for it.
///
/// `rate` gives the rate for a size and a number of hashes. The caller picks the unit of size, such
/// as bits or words.
pub(crate) fn smallest(
    promise: Promise,
    most_units: u64,
    rate: impl Fn(u64, u32) -> f64,
) -> Result<(u64, u32), Error> {
    let mut best: Option<(u64, u32)> = None;
    for hashes in 1..=textbook::hashes(promise.rate)?.min(MAX_HASHES) {
        let limit = best.map_or(most_units, |(units, _)| units - 1);
        if let Some(units) = bisect(limit, |units| rate(units, hashes) <= promise.rate) {
            best = Some((units, hashes));
        }
    }
    best.ok_or(promise.unattainable())
}

impl ClassicPlan {
    /// Returns the smallest plan whose expected rate with `capacity` keys is at most `rate`.
    ///
    /// # Errors
    /// Fails if the capacity is 0, the rate is not between 0 and 1, or the promise needs more than
    /// 64 TiB or more than a 128-bit hash.
    pub fn new(capacity: u64, rate: f64, layout: ClassicLayout) -> Result<Self, Error> {
        let promise = Promise::new(capacity, rate)?;
        let (bits, hashes) = smallest(promise, MAX_BITS, |bits, hashes| {
            Shape::new(bits, hashes, layout).rate_at(capacity)
        })?;
        Ok(Self { promise, shape: Shape::new(bits, hashes, layout) })
    }

    /// Returns the plan with m = `bits` and k = `hashes`.
    ///
    /// A partitioned plan rounds m down to equal slices. The capacity is the number of keys that
    /// set half the bits.
    ///
    /// # Errors
    /// Fails unless k is from 1 to 128, and m from 2 a slice to 2^49.
    pub fn with_size(bits: u64, hashes: u32, layout: ClassicLayout) -> Result<Self, Error> {
        Error::check(
            (1..=MAX_HASHES).contains(&hashes),
            "number of hashes",
            "from 1 to 128",
            hashes.into(),
        )?;
        let shape = Shape::new(bits, hashes, layout);
        Error::check(
            shape.range >= 2 && bits <= MAX_BITS,
            "number of bits",
            "from 2 a slice to 2^49",
            bits,
        )?;
        let half_full = shape.range as f64 * core::f64::consts::LN_2 / shape.draws_per_slice();
        let capacity = (half_full as u64).max(1);
        Ok(Self { promise: Promise::computed(capacity, shape.rate_at(capacity))?, shape })
    }

    /// Returns the plan for the most keys at `rate` that takes at most `bytes`.
    ///
    /// # Errors
    /// Fails if the rate is not between 0 and 1, or not even one key fits.
    pub fn largest_within(bytes: u64, rate: f64, layout: ClassicLayout) -> Result<Self, Error> {
        largest_within(bytes, |capacity| Self::new(capacity, rate, layout), Self::size_in_bytes)
    }

    /// Returns the plan with the lowest rate for `capacity` keys that takes at most `bytes`.
    ///
    /// # Errors
    /// Fails if the capacity is 0 or would fill the filter.
    pub fn lowest_rate_within(
        bytes: u64,
        capacity: u64,
        layout: ClassicLayout,
    ) -> Result<Self, Error> {
        Error::check(bytes > 0, "memory budget", "at least 1", bytes)?;
        let shape = |hashes| Shape::new(bytes.min(MAX_BITS / 8) * 8, hashes, layout);
        let lower = |best: Shape, next: Shape| {
            if next.rate_at(capacity) < best.rate_at(capacity) { next } else { best }
        };
        let shape = (2..=MAX_HASHES).map(shape).fold(shape(1), lower);
        Ok(Self { promise: Promise::computed(capacity, shape.rate_at(capacity))?, shape })
    }

    /// Returns how many keys the promise covers.
    pub fn capacity(&self) -> u64 {
        self.promise.capacity
    }

    /// Returns the promised false-positive rate.
    pub fn rate(&self) -> f64 {
        self.promise.rate
    }

    /// Returns an upper bound on the expected false-positive rate with `keys` distinct keys.
    pub fn rate_at(&self, keys: u64) -> f64 {
        self.shape.rate_at(keys)
    }

    /// Returns the size of the filter's bits.
    pub fn size_in_bytes(&self) -> u64 {
        self.bits().div_ceil(8)
    }

    /// Returns the number of bits in the filter, which the literature calls m.
    pub fn bits(&self) -> u64 {
        self.shape.range * self.shape.slices()
    }

    /// Returns the number of positions for each key, which the literature calls k.
    pub fn hashes(&self) -> u32 {
        self.shape.hashes
    }

    /// Returns whether the filter is plain or partitioned.
    pub fn layout(&self) -> ClassicLayout {
        self.shape.layout
    }

    /// Returns how many values one position can take.
    pub(super) fn range(&self) -> u64 {
        self.shape.range
    }

    /// Returns the model that relates the number of set bits to the number of keys.
    pub(super) fn occupancy(&self) -> Occupancy {
        let (sections, section_bits) = (self.shape.slices() as f64, self.shape.range as f64);
        Occupancy {
            sections,
            section_bits,
            draws_per_key: self.shape.draws_per_slice(),
            bit_chance: 1.0 / section_bits,
            // A draw sets one bit, so it never sets two together.
            correlated: Default::default(),
        }
    }

    /// Returns the parameters that stand for this plan in a file's header.
    pub(super) fn to_words(self) -> [u64; 5] {
        [
            self.capacity(),
            self.rate().to_bits(),
            self.bits(),
            self.hashes().into(),
            self.layout() as u64,
        ]
    }

    /// Checks and restores a plan from the parameters in a file's header.
    pub(super) fn from_words(
        [capacity, rate, bits, hashes, layout]: [u64; 5],
    ) -> Result<Self, FormatError> {
        let promise = Promise::from_words([capacity, rate])?;
        FormatError::check((1..=MAX_HASHES.into()).contains(&hashes), "number of hashes")?;
        let layout = match layout {
            0 => ClassicLayout::Plain,
            1 => ClassicLayout::Partitioned,
            _ => return Err(FormatError::Invalid("layout")),
        };
        let plan = Self { promise, shape: Shape::new(bits, hashes as u32, layout) };
        FormatError::check(
            plan.range() >= 2 && plan.bits() == bits && bits <= MAX_BITS,
            "number of bits",
        )?;
        Ok(plan)
    }
}
