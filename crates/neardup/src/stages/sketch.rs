//! The first stage: what the later ones need to know of a record without reading its text.

use fearless_simd::Level;
use hashkit::KeyHasher;
use seen_core::parts::{PART_SEPARATOR, has_parts, is_blank};
use seen_text::Tokens;

use super::effort::Effort;
use super::parity::Parity;
use super::screen::Likened;
use super::signature::Signature;

/// A hash of a text's bytes. Of the records with one digest, only the first goes on to be paired.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Digest(pub [u64; 2]);

impl Digest {
    /// Returns `None` for a blank text, which is always kept.
    pub fn of(text: &str) -> Option<Self> {
        let hash = KeyHasher::DEFAULT.hash(text).to_u128();
        (!is_blank(text)).then_some(Self([hash as u64, (hash >> 64) as u64]))
    }

    pub fn low(self) -> u64 {
        self.0[0]
    }
}

/// What the later stages know of a record without reading its text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sketch {
    pub signature: Signature,
    pub tokens_hash: u64,
    pub parity: Option<Parity>,
}

impl Likened for Sketch {
    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn parity(&self) -> Option<Parity> {
        self.parity
    }
}

/// The base of the polynomial hash of runs of tokens.
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
/// The lengths of run that are tried in turn, each with that power of the base.
const RUNS: [(usize, u64); 4] = [
    (2, BASE.wrapping_pow(2)),
    (4, BASE.wrapping_pow(4)),
    (8, BASE.wrapping_pow(8)),
    (16, BASE.wrapping_pow(16)),
];
/// A run counts as new unless it is among about 2^12 that came before it.
const RECENT_BITS: u32 = 12;

/// Sketches records, in buffers that are kept from one to the next.
pub(crate) struct Sketcher {
    level: Level,
    effort: Effort,
    tokens: Tokens,
    /// The hash of each prefix of the tokens, from which that of any run follows.
    prefixes: Vec<u64>,
    shingles: Vec<u32>,
    /// The runs that were met lately, each plus `generation`, so that it needs no clearing.
    recent: Box<[u64; 1 << RECENT_BITS]>,
    generation: u64,
}

impl Sketcher {
    pub fn new(effort: Effort) -> Self {
        Self {
            effort,
            level: Level::new(),
            tokens: Tokens::default(),
            prefixes: Vec::new(),
            shingles: Vec::new(),
            recent: Box::new([0; 1 << RECENT_BITS]),
            generation: 0,
        }
    }

    pub fn sketch(&mut self, text: &str) -> Sketch {
        if !has_parts(text) {
            return self.sketch_part(text);
        }
        let join = |before: Sketch, part: Sketch| Sketch {
            signature: before.signature.followed_by(&part.signature),
            tokens_hash: hashkit::mix(before.tokens_hash.wrapping_add(BASE)) ^ part.tokens_hash,
            parity: before.parity.zip(part.parity).map(|(before, part)| before ^ part),
        };
        let parts = text.split(PART_SEPARATOR).map(|part| self.sketch_part(part));
        parts.reduce(join).expect("a text has at least one part")
    }

    fn sketch_part(&mut self, text: &str) -> Sketch {
        self.tokens.read(text);
        self.find_shingles();
        Sketch {
            signature: Signature::new(self.level, &self.shingles, self.tokens.len()),
            tokens_hash: hashkit::mix(self.prefixes[self.tokens.len()]),
            parity: self.effort.takes_parity().then(|| Parity::new(&self.shingles)),
        }
    }

    /// Gives each token two shingles: itself, and the shortest run ending in it that is new.
    ///
    /// Prose so gets words and pairs, which survive edits. A text of few distinct tokens, such as a
    /// grid of digits, gets long runs, since it shares all the short ones with its siblings.
    fn find_shingles(&mut self) {
        self.generation += 1;
        self.shingles.clear();
        self.shingles.extend(self.tokens.iter().map(|token| (token.to_bits() >> 32) as u32));
        self.prefixes.clear();
        self.prefixes.push(0);
        let mut prefix = 0u64;
        self.prefixes.extend(self.tokens.iter().map(|token| {
            prefix = prefix.wrapping_mul(BASE).wrapping_add(token.to_bits());
            prefix
        }));
        let (prefixes, recent, generation) =
            (&self.prefixes[..], &mut *self.recent, self.generation);
        let mut found = self.shingles.len();
        self.shingles.resize(2 * found, 0);
        let shingles = &mut self.shingles[..];
        for (end, prefix) in prefixes.iter().enumerate().skip(2) {
            for (len, base_to_the_len) in RUNS {
                let before = prefixes[end.saturating_sub(len)];
                let run = prefix.wrapping_sub(before.wrapping_mul(base_to_the_len));
                let slot = &mut recent[(run >> (u64::BITS - RECENT_BITS)) as usize];
                let stamped = run.wrapping_add(generation);
                if std::mem::replace(slot, stamped) != stamped {
                    shingles[found] = (run >> 32) as u32;
                    found += 1;
                    break;
                }
            }
        }
        self.shingles.truncate(found);
    }
}
