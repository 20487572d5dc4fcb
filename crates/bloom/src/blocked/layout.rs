//! Where a key's bits lie in a blocked filter.
//!
//! The filter's lines are divided into equal sections, and a key has one line in each:
//!
//! ```text
//! for each section s:
//!     word    = hash.word(s)
//!     line    = s · section_lines + ⌊word · section_lines / 2^64⌋
//!     pattern = word · SPREAD mod 2^64
//! ```
//!
//! The [`Pattern`] then picks the key's bits within that line.

use fearless_simd::Simd;
use hashkit::{Hashed, Key, KeyHasher};
use seen_core::memory::prefetch;

use super::kernel::{ALL_LANES, Pattern, Shape};
use super::line::{Line, PlainLine};
use crate::math::multiply_high;

/// The arrangement of a filter's lines, and of a key's bits in them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    /// The number of lines in each section.
    pub section_lines: u64,
    /// The number of sections. A key has one line in each.
    pub sections: u8,
    pub shape: Shape,
    /// This is true if all 128 bits of the hash are used, and false if only the low 64 are.
    pub wide: bool,
}

impl Layout {
    /// Returns the layout for the usual rates, in which a key uses all the lanes of one line.
    ///
    /// It is made from constants, which lets the compiler drop every loop.
    #[inline(always)]
    pub fn one_line(lines: usize) -> Self {
        Self { section_lines: lines as u64, sections: 1, shape: ALL_LANES, wide: false }
    }

    /// Returns the number of lines in the whole filter.
    pub fn lines(self) -> u64 {
        self.section_lines * u64::from(self.sections)
    }

    pub fn hash_bits(self) -> u32 {
        if self.wide { 128 } else { 64 }
    }

    /// Returns where a key's bits lie in one section.
    #[inline(always)]
    pub fn probe(self, hash: Hashed, section: u8) -> Probe {
        let hash = if self.wide { hash } else { hash.low_half() };
        let word = hash.word(section.into());
        let section_start = u64::from(section) * self.section_lines;
        let line = section_start + multiply_high(word, self.section_lines);
        let pattern = match self.shape {
            Shape::HalfLine => Pattern::new(word)
                .in_half(HalfProbe::new(self.section_lines as usize, word).half % 2),
            Shape::Lanes(_) => Pattern::new(word),
        };
        Probe { line: line as usize, pattern }
    }
}

/// A key's place in one section.
#[derive(Clone, Copy, Default)]
pub(crate) struct Probe {
    /// The index of the key's line, counted from the start of the filter.
    pub line: usize,
    pub pattern: Pattern,
}

/// A key's place in a filter of half lines.
#[derive(Clone, Copy, Default)]
pub(crate) struct HalfProbe {
    /// The index of the key's half line, counted from the start of the filter.
    pub half: usize,
    pub pattern: Pattern,
}

impl HalfProbe {
    #[inline(always)]
    pub fn new(lines: usize, word: u64) -> Self {
        Self { half: multiply_high(word, 2 * lines as u64) as usize, pattern: Pattern::new(word) }
    }

    /// Starts to fetch the key's line, and returns the probe unchanged.
    #[inline(always)]
    pub fn prefetched<L>(self, lines: &[L]) -> Self {
        prefetch(lines.as_ptr().wrapping_byte_add(self.half * size_of::<L>() / 2));
        self
    }
}

/// A key's places in a filter of `N` sections that uses all eight lanes. With `N` known, its
/// loops unroll, which is twice as quick.
#[derive(Clone, Copy)]
pub(crate) struct Probes<const N: usize>([Probe; N]);

impl<const N: usize> Default for Probes<N> {
    fn default() -> Self {
        Self([Probe::default(); N])
    }
}

impl<const N: usize> Probes<N> {
    #[inline(always)]
    pub fn new(layout: Layout, hash: Hashed) -> Self {
        let (mut probes, layout) = (Self::default(), Layout { shape: ALL_LANES, ..layout });
        for (section, probe) in (0..).zip(&mut probes.0) {
            *probe = layout.probe(hash, section);
        }
        probes
    }

    /// Starts to fetch the key's lines, and returns the probes unchanged.
    #[inline(always)]
    pub fn prefetched<L>(self, lines: &[L]) -> Self {
        for probe in self.0 {
            prefetch(lines.as_ptr().wrapping_add(probe.line));
        }
        self
    }

    /// Returns whether all the key's bits are set.
    #[inline(always)]
    pub fn are_in(self, simd: impl Simd, lines: &[impl Line]) -> bool {
        let mut found = true;
        for Probe { line, pattern } in self.0 {
            found &= pattern.is_in(simd, ALL_LANES, &lines[line]);
        }
        found
    }

    /// Sets the key's bits, and returns whether any was clear.
    #[inline(always)]
    pub fn add_to(self, simd: impl Simd, lines: &mut [PlainLine]) -> bool {
        let mut new = false;
        for Probe { line, pattern } in self.0 {
            new |= pattern.add_to(simd, ALL_LANES, &mut lines[line]);
        }
        new
    }
}

/// Returns the low word of a key's hash, which alone decides its place in the first section.
#[inline(always)]
pub(crate) fn first_word<K: Key + ?Sized>(hasher: &KeyHasher, key: &K) -> u64 {
    hasher.hash_to_width(key, false).low()
}

impl Probes<1> {
    /// Returns a key's place in the first section, of this many lines, of a filter that uses all lanes.
    #[inline(always)]
    pub fn first(section_lines: usize, word: u64) -> Self {
        Self::new(Layout::one_line(section_lines), Hashed::assume_random(word))
    }

    #[inline(always)]
    pub fn only(self) -> Probe {
        self.0[0]
    }
}

/// Runs `$unrolled` with the constant `$n` if [`Probes`] serves the layout, as it does for rates
/// from about 3% to 1e-9, and else `$general`.
macro_rules! by_sections {
    ($layout:expr, $n:ident => $unrolled:expr, _ => $general:expr $(,)?) => {
        match ($layout.shape, $layout.sections) {
            (ALL_LANES, 1) => by_sections!($n = 1, $unrolled),
            (ALL_LANES, 2) => by_sections!($n = 2, $unrolled),
            (ALL_LANES, 3) => by_sections!($n = 3, $unrolled),
            _ => $general,
        }
    };
    ($n:ident = $sections:literal, $unrolled:expr) => {{
        const $n: usize = $sections;
        $unrolled
    }};
}
pub(crate) use by_sections;
