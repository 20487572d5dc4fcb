//! Cutting the paragraphs that an earlier text had.

mod trimmed;

use std::io::{self, Read, Write};

use bloom::{FixedBitSet, HasherError, KeyHasher, Seed};
use foldhash::HashSet;
use scalable_bloom::ScalableBloomFilter;
use seen_core::envelope::{Body, Kind, Save};
use seen_core::parallel;

use crate::Error;
pub use trimmed::Trimmed;
use trimmed::lines_of;

/// The seed tells a saved trimmer from other filters. It spells "passages".
const HASHER: KeyHasher = KeyHasher::xxh3(Seed::new(u64::from_be_bytes(*b"passages")));
/// With these, a billion paragraphs take eight stages, and the first takes under half a megabyte.
const FIRST_CAPACITY: u64 = 1 << 16;
const GROWTH_FACTOR: u32 = 4;

/// Remembers the paragraphs of texts, and cuts them from later texts.
///
/// A paragraph is a line, and is compared byte for byte without the white space at its ends. Short ones
/// stay, as do URLs, the lines of JSON, and those that only their own text repeats. They are remembered in a Bloom filter
/// that grows, in 7 to 30 bytes each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trimmer {
    filter: ScalableBloomFilter,
    min_letters: usize,
}

/// A line that is long enough to be cut.
struct Paragraph {
    line: usize,
    hash: u128,
}

impl Default for Trimmer {
    fn default() -> Self {
        Self::new()
    }
}

impl Trimmer {
    /// By default, the chance that a new paragraph is cut is under this.
    pub const DEFAULT_RATE: f64 = 1e-9;
    /// By default, a line with fewer letters and digits stays. That is about eight English words.
    pub const DEFAULT_MIN_LETTERS: usize = 36;

    /// Creates a trimmer that has seen no text.
    pub fn new() -> Self {
        Self::with_rate(Self::DEFAULT_RATE).expect("the rate is valid, and the first stage small")
    }

    /// Creates a trimmer with another chance of cutting a new paragraph.
    ///
    /// # Errors
    /// Fails if the rate is not between 0 and 1, or is too low for a 128-bit hash.
    pub fn with_rate(rate: f64) -> Result<Self, Error> {
        let builder = ScalableBloomFilter::builder(rate).first_capacity(FIRST_CAPACITY);
        Self::of(builder.growth_factor(GROWTH_FACTOR).hasher(HASHER).build())
    }

    fn of(filter: Result<ScalableBloomFilter, scalable_bloom::Error>) -> Result<Self, Error> {
        match filter {
            Err(scalable_bloom::Error::Filter(bloom::Error::Hasher(HasherError::Mismatch {
                ..
            }))) => Err(Error::NotParagraphs),
            filter => Ok(Self { filter: filter?, min_letters: Self::DEFAULT_MIN_LETTERS }),
        }
    }

    /// Sets how many letters and digits a line needs to be cut. A Han, kana or Hangul character counts
    /// as three. It is not saved.
    #[must_use]
    pub fn min_letters(self, min_letters: usize) -> Self {
        Self { min_letters: min_letters.max(1), ..self }
    }

    /// Returns the chance of cutting a new paragraph, at most.
    pub fn rate(&self) -> f64 {
        self.filter.rate()
    }

    /// Cuts from a text the paragraphs of earlier ones, and remembers its others.
    ///
    /// # Errors
    /// Fails if the system refuses the memory.
    pub fn trim<'t>(&mut self, text: &'t str) -> Result<Trimmed<'t>, Error> {
        Ok(self.trim_all(&[text], None)?.remove(0))
    }

    /// Does what [`trim`](Self::trim) does for each text in turn, but quicker.
    ///
    /// # Errors
    /// Fails if the system refuses the memory.
    pub fn trim_many<'t>(
        &mut self,
        texts: &'t [impl AsRef<str>],
    ) -> Result<Vec<Trimmed<'t>>, Error> {
        self.trim_all(&Vec::from_iter(texts.iter().map(AsRef::as_ref)), None)
    }

    /// Does what [`trim_many`](Self::trim_many) does, and also remembers which text each paragraph came
    /// from, in as much memory again.
    ///
    /// A text that comes again unchanged and under the same name keeps what it kept before. So it is safe to run a
    /// batch again.
    ///
    /// # Errors
    /// Fails if the system refuses the memory.
    ///
    /// # Panics
    /// Panics unless there is a name for each text.
    pub fn trim_named<'t>(
        &mut self,
        names: &[&str],
        texts: &'t [impl AsRef<str>],
    ) -> Result<Vec<Trimmed<'t>>, Error> {
        assert_eq!(names.len(), texts.len(), "each text needs a name");
        self.trim_all(&Vec::from_iter(texts.iter().map(AsRef::as_ref)), Some(names))
    }

    fn trim_all<'t>(
        &mut self,
        texts: &[&'t str],
        names: Option<&[&str]>,
    ) -> Result<Vec<Trimmed<'t>>, Error> {
        let paragraphs = parallel::map(texts, || (), |(), text| self.paragraphs_of(text));
        let hashes = Vec::from_iter(paragraphs.iter().flatten().map(|paragraph| paragraph.hash));
        let mut stays = FixedBitSet::new();
        self.filter.insert_many_into(&hashes, &mut stays)?;
        if let Some(names) = names {
            let owner = |(): &mut (), index: usize| (hash(&(names[index], texts[index])), ());
            let (owners, _) = parallel::unzip_indices(texts.len(), || (), owner);
            self.keep_own(&paragraphs, &owners, &mut stays)?;
        }

        let starts = Vec::from_iter(
            paragraphs.iter().scan(0, |end, own| Some(std::mem::replace(end, *end + own.len()))),
        );
        let trim = |repeated: &mut HashSet<u128>, index: usize| {
            let own = || paragraphs[index].iter().zip(starts[index]..);
            repeated.clear();
            repeated
                .extend(own().filter(|&(_, at)| !stays[at]).map(|(paragraph, _)| paragraph.hash));
            // A paragraph that was new in this very text is no earlier one's.
            if !repeated.is_empty() {
                own()
                    .filter(|&(_, at)| stays[at])
                    .for_each(|(paragraph, _)| _ = repeated.remove(&paragraph.hash));
            }
            let cut =
                own().filter(|&(paragraph, at)| !stays[at] && repeated.contains(&paragraph.hash));
            (
                Trimmed::new(
                    texts[index],
                    &Vec::from_iter(cut.map(|(paragraph, _)| paragraph.line)),
                ),
                (),
            )
        };
        Ok(parallel::unzip_indices(texts.len(), HashSet::default, trim).0)
    }

    /// Remembers the owners of the new paragraphs, and lets the others stay in their owners.
    fn keep_own(
        &mut self,
        paragraphs: &[Vec<Paragraph>],
        owners: &[u128],
        stays: &mut FixedBitSet,
    ) -> Result<(), Error> {
        let claims_of = |(paragraphs, owner): (&Vec<Paragraph>, &u128)| {
            Vec::from_iter(paragraphs.iter().map(|paragraph| paragraph.hash.wrapping_add(*owner)))
        };
        let claims = Vec::from_iter(paragraphs.iter().zip(owners).flat_map(claims_of));
        self.filter.insert_iter(stays.ones().map(|index| claims[index]))?;
        let repeated = Vec::from_iter(stays.zeroes());
        let is_own = self.filter.contains_iter(repeated.iter().map(|&index| claims[index]));
        repeated.iter().zip(is_own).for_each(|(&index, is_own)| stays.set(index, is_own));
        Ok(())
    }

    fn paragraphs_of(&self, text: &str) -> Vec<Paragraph> {
        let long = lines_of(text).enumerate().filter(|(_, line)| {
            !line.is_in_json && self.is_long(line.text) && !is_one_token(line.text)
        });
        long.map(|(line, text)| Paragraph { line, hash: hash(text.text.trim()) }).collect()
    }

    fn is_long(&self, line: &str) -> bool {
        /// Most lines show within this many bytes that they are long, and those are counted at once.
        const START: usize = 64;
        let weight = |c: char| match c {
            '\u{3041}'..='\u{30fa}'
            | '\u{3400}'..='\u{9fff}'
            | '\u{ac00}'..='\u{d7a3}'
            | '\u{20000}'..='\u{3ffff}' => 3,
            _ => usize::from(c.is_alphanumeric()),
        };
        let ascii: u8 = line.as_bytes()[..line.len().min(START)]
            .iter()
            .map(|byte| u8::from(byte.is_ascii_alphanumeric()))
            .sum();
        let mut letters = 0;
        // No character weighs more than its bytes.
        usize::from(ascii) >= self.min_letters
            || line.len() >= self.min_letters
                && line.chars().any(|c| {
                    letters += weight(c);
                    letters >= self.min_letters
                })
    }

    /// Saves the paragraphs that were seen, as a scalable filter with a seed of its own.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.filter.to_bytes()
    }

    /// Writes what [`to_bytes`](Self::to_bytes) returns without holding it in memory, and flushes.
    ///
    /// # Errors
    /// Fails if the stream does.
    pub fn write_to(&self, stream: impl Write) -> io::Result<()> {
        self.filter.write_to(stream)
    }

    /// Opens what [`to_bytes`](Self::to_bytes) saved.
    ///
    /// # Errors
    /// Fails if the bytes are damaged, hold something else, or do not fit in memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::of(ScalableBloomFilter::from_bytes_with(bytes, HASHER))
    }

    /// Reads what [`write_to`](Self::write_to) wrote, and stops at its end.
    ///
    /// # Errors
    /// Fails if the stream does, or where [`from_bytes`](Self::from_bytes) would.
    pub fn read_from(stream: impl Read) -> Result<Self, Error> {
        Self::of(ScalableBloomFilter::read_from_with(stream, HASHER))
    }
}

impl Save for Trimmer {
    const KIND: Kind = ScalableBloomFilter::KIND;

    fn parameters(&self) -> Vec<u64> {
        self.filter.parameters()
    }

    fn body_len(&self) -> u64 {
        self.filter.body_len()
    }

    fn write_body(&self, body: &mut Body<'_>) {
        self.filter.write_body(body);
    }
}

/// Returns whether a line is a URL, an id or the like, which is a value and no paragraph.
fn is_one_token(line: &str) -> bool {
    line.trim_ascii().bytes().all(|byte| byte.is_ascii_graphic())
}

fn hash(key: &(impl bloom::Key + ?Sized)) -> u128 {
    KeyHasher::DEFAULT.hash(key).to_u128()
}
