//! Sizing the blocked filter.

use seen_core::envelope::FormatError;

use super::kernel::{ALL_LANES, Shape};
use super::layout::Layout;
use super::line::{LANE_BITS, LINE_BYTES};
use crate::Error;
use crate::math::lanes::{self, LANES};
use crate::math::occupancy::{CorrelatedBits, Occupancy};
use crate::math::{Promise, bisect, collision_chance, largest_within, needs_wide_hash, textbook};

/// The multiple of the textbook size that a plan may take in order to touch fewer lines.
const SIZE_ALLOWANCE: f64 = 1.10;
const MAX_SECTIONS: u32 = 16;
/// The most lines that a filter may have, which is 64 TiB.
const MAX_LINES: u64 = 1 << 40;

/// The shape of a [`BloomFilter`](crate::BloomFilter), and what it promises.
///
/// Planning allocates nothing, so it also answers questions about size.
///
/// ```
/// use bloom::Plan;
///
/// let plan = Plan::new(1_000_000, 0.01)?;
/// assert!(plan.size_in_bytes() < 1_300_000);
/// assert!(plan.rate_at(2_000_000) > 0.1);
/// assert!(Plan::largest_within(1 << 20, 0.01)?.capacity() > 800_000);
/// assert!(Plan::lowest_rate_within(1 << 20, 400_000)?.rate() < 1e-4);
/// # Ok::<(), bloom::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    promise: Promise,
    pub(super) layout: Layout,
}

impl Plan {
    /// Returns the plan whose expected rate with `capacity` keys is at most `rate`.
    ///
    /// Of the plans within 10% of the textbook size, it is the one that touches the fewest cache
    /// lines. If there is none, as for a few keys, it is the smallest.
    ///
    /// # Errors
    /// Fails if the capacity is 0, the rate is not between 0 and 1, or the promise needs more than
    /// 64 TiB or more than a 128-bit hash.
    pub fn new(capacity: u64, rate: f64) -> Result<Self, Error> {
        Self::with_allowance(capacity, rate, SIZE_ALLOWANCE)
    }

    /// Plans the filter that touches the fewest lines within `allowance` times the textbook size.
    pub(super) fn with_allowance(capacity: u64, rate: f64, allowance: f64) -> Result<Self, Error> {
        let promise = Promise::new(capacity, rate)?;
        let most_sections = textbook::hashes(rate)?.min(MAX_SECTIONS);
        let allowed = promise.textbook_bits() * allowance / (8 * LINE_BYTES) as f64;
        let mut budget = (allowed as u64).max(1);
        while budget <= MAX_LINES && collision_chance(capacity, 128) < rate {
            let mut fitting =
                (1..=most_sections).filter_map(|sections| fit(promise, sections, budget));
            if let Some(layout) = fitting.next() {
                return Ok(Self { promise, layout });
            }
            // Nothing fits, as happens with a few keys, so allow about 3% more and try again.
            budget += budget.div_ceil(32);
        }
        Err(promise.unattainable())
    }

    /// Returns the plan that is quickest to ask and to fill: a key touches 32 bytes at any rate.
    ///
    /// That takes more memory than [`new`](Self::new), and ever more as the rate falls.
    ///
    /// ```
    /// use bloom::{BloomFilter, Plan};
    ///
    /// let mut filter = BloomFilter::builder(Plan::fastest(1_000_000, 1e-4)?).build()?;
    /// assert!(filter.insert("apple") && filter.contains("apple"));
    /// assert!(filter.plan().size_in_bytes() > Plan::new(1_000_000, 1e-4)?.size_in_bytes());
    /// # Ok::<(), bloom::Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails if the capacity is 0, the rate is not between 0 and 1, or the promise needs more than
    /// 64 TiB, a rate under about 1e-13, or more than a 64-bit hash.
    pub fn fastest(capacity: u64, rate: f64) -> Result<Self, Error> {
        let promise = Promise::new(capacity, rate)?;
        let layout = |section_lines| Layout {
            section_lines,
            sections: 1,
            shape: Shape::HalfLine,
            wide: false,
        };
        let lines = bisect(MAX_LINES, |lines| expected_rate(layout(lines), capacity) <= rate);
        lines.map(|lines| Self { promise, layout: layout(lines) }).ok_or(promise.unattainable())
    }

    /// Returns the plan for the most keys at `rate` that takes at most `bytes`.
    ///
    /// # Errors
    /// Fails if the rate is not between 0 and 1, or not even one key fits.
    pub fn largest_within(bytes: u64, rate: f64) -> Result<Self, Error> {
        largest_within(bytes, |capacity| Self::new(capacity, rate), Self::size_in_bytes)
    }

    /// Returns the plan with the lowest rate for `capacity` keys that takes at most `bytes`.
    ///
    /// # Errors
    /// Fails if `bytes` is under 64, or the capacity is 0 or would fill the filter.
    pub fn lowest_rate_within(bytes: u64, capacity: u64) -> Result<Self, Error> {
        let budget = (bytes / LINE_BYTES as u64).min(MAX_LINES);
        let layouts =
            (1..=MAX_SECTIONS).flat_map(|sections| layouts(sections, budget, sections > 1));
        let allowed = "at least 64";
        let (mut layout, rate) = layouts
            .map(|layout| (layout, expected_rate(layout, capacity)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .ok_or(Error::Parameter { name: "memory budget", allowed, value: bytes })?;
        layout.wide &= needs_wide_hash(capacity, rate);
        Ok(Self { promise: Promise::computed(capacity, expected_rate(layout, capacity))?, layout })
    }

    /// Returns how many keys the promise covers.
    pub fn capacity(&self) -> u64 {
        self.promise.capacity
    }

    /// Returns the promised false-positive rate.
    pub fn rate(&self) -> f64 {
        self.promise.rate
    }

    /// Returns the expected false-positive rate with `keys` distinct keys.
    pub fn rate_at(&self, keys: u64) -> f64 {
        expected_rate(self.layout, keys)
    }

    /// Returns the size of the filter's bits.
    pub fn size_in_bytes(&self) -> u64 {
        self.layout.lines() * LINE_BYTES as u64
    }

    /// Returns how many cache lines a key touches.
    pub fn lines_per_key(&self) -> u32 {
        self.layout.sections.into()
    }

    /// Returns how many bits a key sets in each of its lines.
    pub fn bits_per_line(&self) -> u32 {
        self.layout.shape.bits().into()
    }

    /// Returns over how many bytes of a line a key's bits are spread: 64, or 32 in the fastest plan.
    pub fn block_bytes(&self) -> u32 {
        LINE_BYTES as u32 / if self.layout.shape == Shape::HalfLine { 2 } else { 1 }
    }

    /// Returns how many bits of a key's hash are used: 64 or 128.
    pub fn hash_bits(&self) -> u32 {
        self.layout.hash_bits()
    }

    /// Saves the plan, to be stored once for many
    /// [raw filters](crate::BlockedFilter::to_raw_bytes). A later release may plan differently, so
    /// store it rather than plan again.
    pub fn to_bytes(&self) -> [u8; 32] {
        bytemuck::cast(self.to_words().map(u64::to_le))
    }

    /// Opens what [`to_bytes`](Self::to_bytes) saved.
    ///
    /// # Errors
    /// Fails if the length or a field is wrong. A plan has no checksum of its own.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let words = bytemuck::try_pod_read_unaligned::<[u64; 4]>(bytes);
        let words = words.map_err(|_| FormatError::Invalid("plan length"))?;
        Ok(Self::from_words(words.map(u64::from_le))?)
    }

    /// Returns the parameters that stand for this plan in a file's header.
    ///
    /// The last packs the sections, the lanes, the hash's width and whether a key has half a line into
    /// its four low bytes.
    pub(super) fn to_words(self) -> [u64; 4] {
        let Layout { section_lines, sections, shape, .. } = self.layout;
        let is_half = u8::from(shape == Shape::HalfLine);
        let shape = u64::from_le_bytes([
            sections,
            shape.bits(),
            self.hash_bits() as u8,
            is_half,
            0,
            0,
            0,
            0,
        ]);
        [self.capacity(), self.rate().to_bits(), section_lines, shape]
    }

    /// Checks and restores a plan from the parameters in a file's header.
    pub(super) fn from_words(
        [capacity, rate, section_lines, shape]: [u64; 4],
    ) -> Result<Self, FormatError> {
        let promise = Promise::from_words([capacity, rate])?;
        // These limits belong to the format, so they stay even if the planner's change.
        let (sections, shape, hash_bits) = match shape.to_le_bytes() {
            [sections @ 1..=16, lanes @ 1..=8, hash_bits @ (64 | 128), 0, 0, 0, 0, 0] => {
                (sections, Shape::Lanes(lanes), hash_bits)
            }
            [1, 8, 64, 1, 0, 0, 0, 0] => (1, Shape::HalfLine, 64),
            _ => return Err(FormatError::Invalid("layout")),
        };
        FormatError::check(
            (1..=MAX_LINES / u64::from(sections)).contains(&section_lines),
            "line count",
        )?;
        Ok(Self {
            promise,
            layout: Layout { section_lines, sections, shape, wide: hash_bits == 128 },
        })
    }

    /// Returns the model that relates the number of set bits to the number of keys.
    pub(super) fn occupancy(&self) -> Occupancy {
        let ((blocks, lane_bits), used) = (blocks_of(self.layout), self.bits_per_line());
        let (blocks, lane_bits) = (blocks as f64, f64::from(lane_bits));
        let correlated = core::array::from_fn(|index| {
            // A key sets bits in two lanes this far apart only if its window covers both.
            let distance = index as u32 + 1;
            let covering_windows =
                (lanes::window(used, 0) & lanes::window(used, distance)).count_ones();
            let both_lanes = f64::from(covering_windows) / LANES as f64;
            let joint_chance = both_lanes / (lane_bits * lane_bits * blocks);
            CorrelatedBits { count: lane_bits, joint_chance }
        });
        let section_bits = blocks * LANES as f64 * lane_bits;
        Occupancy {
            sections: self.lines_per_key().into(),
            section_bits,
            draws_per_key: 1.0,
            bit_chance: f64::from(used) / section_bits,
            correlated,
        }
    }
}

#[cfg(feature = "serde")]
seen_core::serde_as_bytes!(Plan);

/// Returns how many blocks of eight lanes a section has, and the bits in each lane.
fn blocks_of(layout: Layout) -> (u64, u32) {
    match layout.shape {
        Shape::Lanes(_) => (layout.section_lines, LANE_BITS),
        Shape::HalfLine => (2 * layout.section_lines, LANE_BITS / 2),
    }
}

/// Returns the expected false-positive rate of a layout that holds `keys` keys.
///
/// Sections share no line, so a probe passes each independently.
fn expected_rate(layout: Layout, keys: u64) -> f64 {
    let (blocks, lane_bits) = blocks_of(layout);
    let section = lanes::rate(keys, blocks, lane_bits, layout.shape.bits().into());
    // Integers can collide in either of their hash's two rounds.
    let collisions = 2.0 * collision_chance(keys, layout.hash_bits());
    (libm::pow(section, layout.sections.into()) + collisions).min(1.0)
}

/// Returns the ways to use `budget` lines as `sections` sections, from all eight lanes down.
fn layouts(sections: u32, budget: u64, wide: bool) -> impl Iterator<Item = Layout> {
    let section_lines = budget / u64::from(sections);
    let lanes = (1..=ALL_LANES.bits()).rev().filter(move |_| section_lines > 0);
    lanes.map(move |lanes| Layout {
        section_lines,
        sections: sections as u8,
        shape: Shape::Lanes(lanes),
        wide,
    })
}

/// Returns the smallest layout of `sections` sections within `budget` lines that keeps the promise.
fn fit(Promise { capacity, rate }: Promise, sections: u32, budget: u64) -> Option<Layout> {
    let mut best: Option<Layout> = None;
    for layout in layouts(sections, budget, needs_wide_hash(capacity, rate)) {
        let resized = |section_lines| Layout { section_lines, ..layout };
        let limit = best.map_or(layout.section_lines, |best| best.section_lines - 1);
        let fewest_lines = bisect(limit, |lines| expected_rate(resized(lines), capacity) <= rate);
        best = fewest_lines.map(resized).or(best);
        // All eight lanes are quickest, so they win wherever they fit.
        if best.is_some_and(|best| best.shape == ALL_LANES) {
            break;
        }
    }
    best
}
