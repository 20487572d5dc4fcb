//! Where a key's bits lie, and the vector code that tests and sets them.
//!
//! ```text
//! for each section s:
//!     word = hash.word(s)
//!     line = s · section_lines + ⌊word · section_lines / 2^64⌋
//!     bits = word · SPREAD mod 2^64
//!     for each lane i in use: bit (byte i of bits) mod 64 of lane i of the line
//! ```
//!
//! The line comes from the word's high bits. The multiplication brings the low bits into every
//! byte, so two keys in one line still differ in all lanes. The loop over lanes is one vector
//! operation, written once here and compiled for each instruction set.

use fearless_simd::prelude::*;
use fearless_simd::{Level, u64x8};
use hashkit::Hashed;
use seen_core::memory::prefetch;

use super::line::{self, LANE_BITS, Line, PlainLine};
use crate::math::lanes::{LANES, window};
use crate::math::reduce;

pub(crate) const ALL_LANES: u8 = LANES as u8;
const SPREAD: u64 = 0xd134_2543_de82_ef95;

/// How a filter's lines are arranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub section_lines: u64,
    /// A key has one line in each.
    pub sections: u8,
    /// How many lanes of a line a key uses.
    pub lanes: u8,
    /// Whether all 128 bits of the hash are used.
    pub wide: bool,
}

impl Layout {
    /// The layout for the usual rates. Made from constants, it lets the compiler drop every loop.
    #[inline(always)]
    pub fn one_line(lines: usize) -> Self {
        Self { section_lines: lines as u64, sections: 1, lanes: ALL_LANES, wide: false }
    }

    pub fn lines(self) -> u64 {
        self.section_lines * u64::from(self.sections)
    }

    pub fn hash_bits(self) -> u32 {
        if self.wide { 128 } else { 64 }
    }

    /// Where a key lies in one section.
    #[inline(always)]
    pub fn probe(self, hash: Hashed, section: u8) -> Probe {
        let word = if self.wide { hash } else { Hashed::narrow(hash.low()) }.word(section.into());
        let line = u64::from(section) * self.section_lines + reduce(word, self.section_lines);
        Probe { line: line as usize, pattern: Pattern(word.wrapping_mul(SPREAD)) }
    }
}

/// A key's place in one section.
#[derive(Clone, Copy, Default)]
pub(crate) struct Probe {
    pub line: usize,
    pub pattern: Pattern,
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
        let mut probes = Self::default();
        for (section, probe) in (0..).zip(&mut probes.0) {
            *probe = layout.probe(hash, section);
        }
        probes
    }

    #[inline(always)]
    pub fn prefetched<L>(self, lines: &[L]) -> Self {
        for probe in self.0 {
            prefetch(lines.as_ptr().wrapping_add(probe.line));
        }
        self
    }

    #[inline(always)]
    pub fn are_in(self, simd: impl Simd, lines: &[impl Line]) -> bool {
        let mut found = true;
        for Probe { line, pattern } in self.0 {
            found &= pattern.is_in(simd, ALL_LANES, &lines[line]);
        }
        found
    }

    #[inline(always)]
    pub fn add_to(self, simd: impl Simd, lines: &mut [PlainLine]) -> bool {
        let mut new = false;
        for Probe { line, pattern } in self.0 {
            new |= pattern.add_to(simd, ALL_LANES, &mut lines[line]);
        }
        new
    }
}

/// Runs `$unrolled` with the constant `$n` if [`Probes`] serves the layout, as it does for rates
/// from about 3% to 1e-9, and else `$general`.
macro_rules! by_sections {
    ($layout:expr, $n:ident => $unrolled:expr, _ => $general:expr $(,)?) => {
        match ($layout.lanes, $layout.sections) {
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

/// A key's bits within a line: the low six bits of each byte pick a bit of that lane.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pattern(u64);

/// For each number of lanes in use, a 1 for each lane of the window, twice round.
static WINDOWS: [[u64; 2 * LANES]; LANES] = {
    let mut windows = [[0; 2 * LANES]; LANES];
    let mut i = 0;
    while i < 2 * LANES * LANES {
        let (row, column) = (i / (2 * LANES), i % (2 * LANES));
        windows[row][column] = (window(row as u32 + 1, 0) >> (column % LANES)) as u64 & 1;
        i += 1;
    }
    windows
};

impl Pattern {
    /// One bit in each of `lanes` lanes.
    #[inline(always)]
    pub fn mask<S: Simd>(self, simd: S, lanes: u8) -> u64x8<S> {
        let ones = if lanes == ALL_LANES {
            u64x8::splat(simd, 1)
        } else {
            // Three bits that no lane reads turn the window.
            let turn = (self.0 >> 62 | self.0 >> 53 & 4) as usize;
            u64x8::from_slice(simd, &WINDOWS[usize::from(lanes - 1) % LANES][turn..turn + LANES])
        };
        let bytes =
            u64x8::splat(simd, self.0) >> u64x8::load_array(simd, [0, 8, 16, 24, 32, 40, 48, 56]);
        ones << (bytes & u64::from(LANE_BITS - 1))
    }

    /// Whether all its bits are set in `line`.
    #[inline(always)]
    pub fn is_in<S: Simd>(self, simd: S, lanes: u8, line: &impl Line) -> bool {
        covers(line, self.mask(simd, lanes))
    }

    /// Sets its bits in `line`, and tells whether any was clear.
    #[inline(always)]
    pub fn add_to<S: Simd>(self, simd: S, lanes: u8, line: &mut PlainLine) -> bool {
        let (before, mask) = (*line, self.mask(simd, lanes));
        *line = line::from_lanes((u64x8::load_array(simd, before.load()) | mask).to_array());
        !covers(&before, mask)
    }
}

/// Whether all the bits of `mask` are set in `line`.
#[inline(always)]
pub(crate) fn covers<S: Simd>(line: &impl Line, mask: u64x8<S>) -> bool {
    let missing = (mask & !u64x8::load_array(mask.simd, line.load())).split();
    (missing.0 | missing.1).simd_eq(0).all_true()
}

/// `dispatch!` for a kernel that lasts a nanosecond: what it captures is moved, so that a line and
/// a pattern travel in registers, and the code for old processors stays out of callers' loops.
macro_rules! call_kernel {
    ($level:expr, $simd:ident => $kernel:expr) => {
        match $level {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2($simd) => $simd.vectorize(#[inline(always)] move || $kernel),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512($simd) => $simd.vectorize(#[inline(always)] move || $kernel),
            _ => $crate::blocked::kernel::rarely($level, move |level| {
                dispatch!(level, $simd => $kernel)
            }),
        }
    };
}
pub(crate) use call_kernel;

#[cfg_attr(any(target_arch = "x86", target_arch = "x86_64"), cold, inline(never))]
#[cfg_attr(not(any(target_arch = "x86", target_arch = "x86_64")), inline(always))]
pub(crate) fn rarely(level: Level, kernel: impl FnOnce(Level) -> bool) -> bool {
    kernel(level)
}

/// The best instruction set of this processor or, without `std`, of the compilation target.
#[inline]
pub(crate) fn best_level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}
