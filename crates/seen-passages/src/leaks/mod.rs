//! Finding the items of a test set inside other texts.
//!
//! Both sides are cut down to their [letters](Letters), so that no change of form matters. A *gram* is
//! 16 bytes of those.
//!
//! | Step | Does |
//! |---|---|
//! | [`grams`] | screens every fourth gram of a text by a Bloom filter, and looks up those that pass |
//! | [`search`] | gathers the hits of each item that lie close together |
//! | [`align`] | follows the item from those hits, across edits, and so confirms them |
//! | [`weights`] | says what share of the item that is, in which what other items have too counts little |

mod align;
mod grams;
mod joined;
mod search;
mod weights;

use std::fmt;
use std::ops::Range;

use bloom::FixedBitSet;
use foldhash::HashMap;
use seen_core::parallel;
use seen_text::Letters;

use crate::Error;
use grams::{Census, Grams, MOST_SHARERS, STRIDE};
use joined::Joined;
use search::Search;
use weights::{MOST_VARIANTS, Weights};

/// An item needs this many bytes of letters, and a text must have as many of them. That is about seven
/// English words, or ten Chinese characters.
const LEAST_LETTERS: usize = 30;

/// An item that a text holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leak {
    /// The position of the item.
    pub item: usize,
    /// How much of the item the text has, up to 1. What other items have too counts little.
    pub share: f32,
    /// The bytes of the text from the first letter that was found to the last.
    pub place: Range<usize>,
}

impl Leak {
    /// Returns the places of all that was found in a text, counted in characters instead of bytes.
    pub fn in_characters(leaks: &[Self], text: &str) -> impl Iterator<Item = Range<usize>> {
        let (mut counted, mut start) = (0, 0);
        leaks.iter().map(move |Self { place, .. }| {
            (counted, start) = (place.start, start + text[counted..place.start].chars().count());
            start..start + text[place.clone()].chars().count()
        })
    }
}

/// The items of a test set, ready to be found in other texts.
///
/// Its memory is about fourteen times the items' letters, and a search needs only a few times its own text.
pub struct Items {
    joined: Joined,
    grams: Grams,
    weights: Weights,
    /// For each item in `joined`, the positions of all those that have its letters.
    positions: Vec<Vec<usize>>,
    /// For each item in `joined`, how many of its grams are in the index.
    indexed: Vec<u32>,
    unjudged: Vec<usize>,
    mostly_shared: Vec<usize>,
    len: usize,
    min_share: f32,
}

impl Items {
    /// A text holds an item if it has this share of it, unless [`min_share`](Self::min_share) says otherwise.
    pub const DEFAULT_MIN_SHARE: f32 = 0.7;

    /// Indexes the items. The parts of one are read as one text.
    ///
    /// # Errors
    /// Fails if the items have over 2 GiB of letters, or the system refuses the memory.
    pub fn new(items: &[impl AsRef<str> + Sync]) -> Result<Self, Error> {
        let (mut unjudged, mut mostly_shared) = (Vec::new(), Vec::new());
        let (joined, positions) = join(items, &mut unjudged)?;
        let census = Census::new(&joined);
        let weights = Weights::new(&joined, census.sharers.clone());
        let (mut left_out, mut indexed) =
            (FixedBitSet::with_capacity(joined.letters.len()), Vec::new());
        for (item, positions) in positions.iter().enumerate() {
            // A text cannot hold an item without its weighty grams. The others would bring most false hits.
            let fewest_sharers = weights.fewest_sharers(joined.span(item));
            let most_sharers = (2 * fewest_sharers).min(MOST_SHARERS);
            let starts = joined.starts_of_grams(item);
            left_out.extend(
                starts.clone().filter(|&start| usize::from(census.sharers[start]) > most_sharers),
            );
            indexed.push(left_out.count_zeroes(starts.clone()) as u32);
            // A search could step over fewer grams, and a text that many items are is a stock phrase.
            if (indexed[item] as usize) < STRIDE || positions.len() > MOST_SHARERS {
                unjudged.extend(positions);
                left_out.insert_range(starts);
            } else if fewest_sharers > MOST_VARIANTS.into() {
                mostly_shared.extend(positions);
            }
        }
        unjudged.sort_unstable();
        mostly_shared.sort_unstable();
        let (grams, len) = (Grams::new(census, &left_out)?, items.len());
        Ok(Self {
            joined,
            grams,
            weights,
            positions,
            indexed,
            unjudged,
            mostly_shared,
            len,
            min_share: Self::DEFAULT_MIN_SHARE,
        })
    }

    /// Sets how much of an item a text must have.
    ///
    /// # Errors
    /// Fails unless the share is above 0 and at most 1.
    pub fn min_share(self, min_share: f32) -> Result<Self, Error> {
        let is_valid = min_share > 0.0 && min_share <= 1.0;
        is_valid.then_some(Self { min_share, ..self }).ok_or(Error::Share(min_share))
    }

    /// Returns the positions of the items that are never found, because they are too short to judge:
    /// they have under 30 bytes of letters, or next to nothing that over 16 items do not share.
    pub fn unjudged(&self) -> &[usize] {
        &self.unjudged
    }

    /// Returns the positions of the items whose own text is too short to judge, such as a few words behind
    /// a shared instruction. They are found only where a text has both.
    pub fn mostly_shared(&self) -> &[usize] {
        &self.mostly_shared
    }

    /// Returns how many items there are, with the unjudged ones.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Returns whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Returns each item that a text holds, at its best place, in the order of those places.
    pub fn find(&self, text: &str) -> Vec<Leak> {
        Search::default().run(self, &[text]).remove(0)
    }

    /// Does what [`find`](Self::find) does for each text, on all threads.
    pub fn find_many(&self, texts: &[impl AsRef<str> + Sync]) -> Vec<Vec<Leak>> {
        const GROUP_BYTES: usize = 8 << 10;
        let bytes: usize = texts.iter().map(|text| text.as_ref().len()).sum();
        let groups =
            Vec::from_iter(texts.chunks((GROUP_BYTES / (bytes / texts.len().max(1) + 1)).max(1)));
        let found =
            parallel::map(&groups, Search::default, |search, texts| search.run(self, texts));
        found.into_iter().flatten().collect()
    }
}

/// Returns the distinct items that are long enough, with the positions of each. Those of the others go
/// to `too_short`.
fn join(
    items: &[impl AsRef<str> + Sync],
    too_short: &mut Vec<usize>,
) -> Result<(Joined, Vec<Vec<usize>>), Error> {
    let letters =
        parallel::map(items, Letters::default, |letters, item| letters.of(item.as_ref()).to_vec());
    let (mut distinct, mut positions) = (Vec::new(), Vec::new());
    let mut known = HashMap::default();
    for (position, letters) in letters.iter().enumerate() {
        if letters.len() < LEAST_LETTERS {
            too_short.push(position);
            continue;
        }
        let item = *known.entry(letters).or_insert_with(|| {
            distinct.push(&letters[..]);
            positions.push(Vec::new());
            distinct.len() - 1
        });
        positions[item].push(position);
    }
    Ok((Joined::new(&distinct)?, positions))
}

impl fmt::Debug for Items {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Items")
            .field("len", &self.len)
            .field("min_share", &self.min_share)
            .finish_non_exhaustive()
    }
}
