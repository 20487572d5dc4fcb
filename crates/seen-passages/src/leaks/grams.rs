//! The index of the items' grams, behind a Bloom filter.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use bloom::{BloomFilter, FixedBitSet, Hashed, Key, Sink};
use seen_core::memory::{self, prefetch};
use seen_core::parallel;

use super::joined::Joined;
use crate::Error;

/// A gram has this many bytes, which is under four English words or over five Chinese characters.
pub(super) const GRAM: usize = 16;
/// A search tries the gram at every so many bytes, so it meets any shared run of 19.
pub(super) const STRIDE: usize = 4;
/// A gram that more items have is a stock phrase, and is left out of the index.
pub(super) const MOST_SHARERS: usize = 16;
const FILTER_RATE: f64 = 0.01;
/// The index has about this many entries in a bucket.
const BUCKET_ENTRIES: usize = 4;

/// Half the bits of a gram's hash. They only suggest a place, and the letters there decide.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Tag(u32);

impl Tag {
    /// Hashes a gram by one folded multiplication.
    #[inline(always)]
    fn of(gram: &[u8; GRAM]) -> Self {
        let gram = u128::from_le_bytes(*gram);
        // Each constant has a byte that UTF-8 never uses, so neither factor can be zero.
        let (low, high) =
            (gram as u64 ^ 0xfb58_476d_1ce4_e5b9, (gram >> 64) as u64 ^ 0x94d0_f9bb_1331_11eb);
        let product = u128::from(low) * u128::from(high);
        Self(((product >> 96) ^ (product >> 32)) as u32)
    }

    /// Returns the first `bits` bits, of which there are 1 to 32.
    #[inline(always)]
    fn first_bits(self, bits: u32) -> usize {
        (self.0 >> (u32::BITS - bits)) as usize
    }
}

impl Key for Tag {
    #[inline(always)]
    fn feed(&self, _: Sink<'_>) -> Hashed {
        // The tag is well mixed, so it need only be spread over a word.
        Hashed::assume_random(u64::from(self.0) << 32 | u64::from(self.0.wrapping_mul(0x9e37_79b1)))
    }
}

/// A gram's tag, and then where it starts among the joined letters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u64);

impl Entry {
    #[inline(always)]
    fn tag(self) -> Tag {
        Tag((self.0 >> 32) as u32)
    }

    #[inline(always)]
    fn start(self) -> usize {
        self.0 as u32 as usize
    }
}

#[inline(always)]
fn gram_at(letters: &[u8], start: usize) -> &[u8; GRAM] {
    letters[start..].first_chunk().expect("a gram starts there")
}

/// The grams of all items, and how many items have each.
pub(super) struct Census {
    entries: Vec<Entry>,
    /// For each letter, how many items have the gram that starts there.
    pub sharers: Vec<u8>,
}

impl Census {
    pub fn new(joined: &Joined) -> Self {
        let (mut entries, mut sharers) = (sorted_entries(joined), vec![1; joined.letters.len()]);
        count_sharers(joined, &mut entries, &mut sharers);
        Self { entries, sharers }
    }
}

pub(super) struct Grams {
    filter: BloomFilter,
    /// These are sorted. An item has one for each distinct gram that is no stock phrase.
    entries: Vec<Entry>,
    /// Where the entries of each bucket start, and then where the last end.
    buckets: Vec<u32>,
    bucket_bits: u32,
}

/// Every fourth gram of some texts.
#[derive(Default)]
pub(super) struct Probes {
    tags: Vec<Tag>,
    passed: FixedBitSet,
    /// The numbers of the probes that passed the filter.
    candidates: Vec<usize>,
    matches: Vec<(usize, usize)>,
}

impl Probes {
    pub fn clear(&mut self) {
        self.tags.clear();
    }

    /// Adds those of another text, and returns their numbers.
    pub fn push(&mut self, letters: &[u8]) -> Range<usize> {
        let start = self.tags.len();
        let grams = letters.as_chunks::<STRIDE>().0.array_windows::<{ GRAM / STRIDE }>();
        self.tags.extend(grams.map(|gram| Tag::of(gram_at(gram.as_flattened(), 0))));
        start..self.tags.len()
    }
}

impl Grams {
    /// Indexes the grams of a census, but for those that start at a letter which is left out.
    pub fn new(Census { mut entries, .. }: Census, left_out: &FixedBitSet) -> Result<Self, Error> {
        entries.retain(|entry| !left_out.contains(entry.start()));
        let bucket_bits = (entries.len() / BUCKET_ENTRIES).max(2).ilog2();
        let buckets = starts_of_buckets(bucket_bits, entries.iter().map(|entry| entry.tag()));
        let mut filter = BloomFilter::new(entries.len().max(1) as u64, FILTER_RATE)?;
        filter.insert_iter(entries.iter().map(|entry| entry.tag()));
        Ok(Self { filter, entries, buckets, bucket_bits })
    }

    /// Gives `visit` the number of a probe and where a gram starts among the joined letters, for each
    /// that may be equal. The probes come in order.
    #[inline]
    pub fn look_up(
        &self,
        Probes { tags, passed, candidates, matches }: &mut Probes,
        mut visit: impl FnMut(usize, usize),
    ) {
        self.filter.contains_many_into(tags, passed);

        // Each pass fetches what the next one reads.
        let bucket_of = |probe: usize| tags[probe].first_bits(self.bucket_bits);
        candidates.clear();
        for probe in passed.ones() {
            prefetch(&self.buckets[bucket_of(probe)]);
            candidates.push(probe);
        }
        let entries_of = |probe: usize| {
            let bucket = bucket_of(probe);
            self.buckets[bucket] as usize..self.buckets[bucket + 1] as usize
        };
        let mut most = 0;
        for entries in candidates.iter().map(|&probe| entries_of(probe)) {
            prefetch(self.entries.as_ptr().wrapping_add(entries.start));
            prefetch(self.entries.as_ptr().wrapping_add(entries.end).wrapping_sub(1));
            most += entries.len();
        }
        // Every entry is written and only a match is counted, since no branch could predict which.
        matches.resize(matches.len().max(most), (0, 0));
        let mut len = 0;
        for &probe in candidates.iter() {
            for entry in &self.entries[entries_of(probe)] {
                matches[len] = (probe, entry.start());
                len += usize::from(entry.tag() == tags[probe]);
            }
        }
        matches[..len].iter().for_each(|&(probe, start)| visit(probe, start));
    }
}

/// Returns where each bucket starts when these tags are sorted, and then where the last ends.
fn starts_of_buckets(bits: u32, tags: impl Iterator<Item = Tag>) -> Vec<u32> {
    let mut starts: Vec<u32> = memory::zeroed((1 << bits) + 1);
    tags.for_each(|tag| starts[tag.first_bits(bits) + 1] += 1);
    (1..starts.len()).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
    starts
}

/// Returns an entry for each gram of each item. They are dealt into piles that the cache holds, and
/// the threads sort those.
fn sorted_entries(joined: &Joined) -> Vec<Entry> {
    const PILE_ENTRIES: usize = 1 << 13;
    let entry =
        |start| Entry(u64::from(Tag::of(gram_at(&joined.letters, start)).0) << 32 | start as u64);
    let all = || (0..joined.len()).flat_map(|item| joined.starts_of_grams(item)).map(entry);
    let bits = (joined.letters.len() / PILE_ENTRIES).max(2).ilog2();
    let mut next = starts_of_buckets(bits, all().map(Entry::tag));

    let len = next[next.len() - 1] as usize;
    let mut entries = memory::with_capacity(len);
    entries.resize(len, Entry(0));
    all().for_each(|entry| {
        let next = &mut next[entry.tag().first_bits(bits)];
        entries[*next as usize] = entry;
        *next += 1;
    });

    let (mut rest, mut start) = (&mut entries[..], 0);
    let pile =
        |&end: &u32| rest.split_off_mut(..(end - std::mem::replace(&mut start, end)) as usize);
    let piles = Vec::from_iter(next.iter().filter_map(pile).map(Mutex::new));
    parallel::map(
        &piles,
        || (),
        |(), pile| pile.lock().unwrap_or_else(PoisonError::into_inner).sort_unstable(),
    );
    entries
}

/// Notes how many items have each gram. Drops the entries of stock phrases, and an item's repeats.
fn count_sharers(joined: &Joined, entries: &mut Vec<Entry>, sharers: &mut [u8]) {
    /// The letters of an entry are fetched this many entries before they are read.
    const AHEAD: usize = 64;
    let gram = |entry: &Entry| gram_at(&joined.letters, entry.start());
    let (mut read, mut kept, mut run) = (0, 0, Vec::new());
    while let Some(&first) = entries.get(read) {
        let len = entries[read..].iter().take_while(|entry| entry.tag() == first.tag()).count();
        for pair in entries.get(read + AHEAD..read + AHEAD + len + 1).unwrap_or_default().windows(2)
        {
            if pair[0].tag() == pair[1].tag() {
                pair.iter().for_each(|entry| prefetch(gram(entry)));
            }
        }
        if len == 1 {
            (entries[kept], kept, read) = (first, kept + 1, read + 1);
            continue;
        }
        run.clear();
        run.extend_from_slice(&entries[read..read + len]);
        read += len;
        // Different grams may have one tag. The sort is stable, so each item's entries stay together.
        run.sort_by_key(|entry| u128::from_le_bytes(*gram(entry)));
        for equal in run.chunk_by(|a, b| gram(a) == gram(b)) {
            let by_item =
                || equal.chunk_by(|a, b| joined.item_at(a.start()) == joined.item_at(b.start()));
            let count = by_item().take(u8::MAX.into()).count();
            equal.iter().for_each(|entry| sharers[entry.start()] = count as u8);
            for of_one_item in by_item().take_while(|_| count <= MOST_SHARERS) {
                (entries[kept], kept) = (of_one_item[0], kept + 1);
            }
        }
    }
    entries.truncate(kept);
}
