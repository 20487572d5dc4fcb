//! From the hits in one text to the items that it holds.

use std::ops::Range;

use seen_core::memory::prefetch;
use seen_text::Letters;

use super::align::Alignment;
use super::grams::{GRAM, Probes, STRIDE};
use super::{Items, LEAST_LETTERS, Leak};

/// With a tenth of its words edited, an item has a hit for every ten of its grams or so. One for this
/// many is asked of a whole item, so that a shared phrase is seldom aligned.
const GRAMS_FOR_A_HIT: f32 = 24.0;
/// Hits belong to one place if they are no further apart than this, or than the item is long.
const LEAST_GAP: usize = 256;

/// A gram that an item and the text seem to share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hit {
    item: usize,
    /// This is the number of a probe at first, and then where that starts among its text's letters.
    in_text: usize,
    in_joined: usize,
}

/// The buffers of a search, which are kept from one to the next.
#[derive(Default)]
pub(super) struct Search {
    folding: Letters,
    letters: Vec<u8>,
    probes: Probes,
    hits: Vec<Hit>,
    alignment: Alignment,
}

impl Search {
    /// Searches some texts together, so that short ones too keep many reads of the index in flight.
    pub fn run(&mut self, items: &Items, texts: &[impl AsRef<str>]) -> Vec<Vec<Leak>> {
        let Self { folding, letters, probes, hits, alignment } = self;
        letters.clear();
        probes.clear();
        hits.clear();
        let spans = Vec::from_iter(texts.iter().map(|text| {
            let (start, own) = (letters.len(), folding.of(text.as_ref()));
            letters.extend_from_slice(own);
            (start..letters.len(), probes.push(own))
        }));
        items.grams.look_up(probes, |probe, in_joined| {
            hits.push(Hit { item: 0, in_text: probe, in_joined });
        });
        // Apart from the lookup, these reads do not wait for one another.
        for hit in hits.iter_mut() {
            prefetch(&items.joined.letters[hit.in_joined]);
            hit.item = items.joined.item_at(hit.in_joined);
            prefetch(&items.indexed[hit.item]);
        }

        let mut later = &mut hits[..];
        let search = |(text, (own_letters, probes)): (&_, (Range<usize>, Range<usize>))| {
            let count = later.iter().take_while(|hit| hit.in_text < probes.end).count();
            let hits = later.split_off_mut(..count).expect("they were just counted");
            hits.iter_mut().for_each(|hit| hit.in_text = (hit.in_text - probes.start) * STRIDE);
            hits.sort_unstable();
            placed(leaks_among(hits, items, &letters[own_letters], alignment), AsRef::as_ref(text))
        };
        texts.iter().zip(spans).map(search).collect()
    }
}

/// Returns the items that a text's sorted hits lead to, with their places among its letters.
fn leaks_among(
    hits: &[Hit],
    items: &Items,
    letters: &[u8],
    alignment: &mut Alignment,
) -> Vec<Leak> {
    let mut leaks = Vec::new();
    for hits in hits.chunk_by(|a, b| a.item == b.item) {
        let item = hits[0].item;
        let least_hits = (items.indexed[item] as f32 * items.min_share / GRAMS_FOR_A_HIT) as usize;
        if hits.len() < least_hits {
            continue;
        }
        let gap = items.joined.span(item).len().max(LEAST_GAP);
        let places = hits
            .chunk_by(|a, b| b.in_text - a.in_text <= gap)
            .filter(|hits| hits.len() >= least_hits);
        let found = places.filter_map(|hits| confirm(items, letters, hits, alignment));
        if let Some((share, place)) =
            found.reduce(|best, next| if next.0 > best.0 { next } else { best })
        {
            leaks.extend(items.positions[item].iter().map(|&item| Leak {
                item,
                share,
                place: place.clone(),
            }));
        }
    }
    leaks
}

/// Turns places among a text's letters into places in the text, and puts them in order.
fn placed(mut leaks: Vec<Leak>, text: &str) -> Vec<Leak> {
    if !leaks.is_empty() {
        let places = Vec::from_iter(leaks.iter().map(|leak| leak.place.clone()));
        leaks
            .iter_mut()
            .zip(Letters::sources(text, &places))
            .for_each(|(leak, place)| leak.place = place);
        leaks.sort_by_key(|leak| (leak.place.start, leak.item));
    }
    leaks
}

/// Returns the share of an item that lies around some hits and its place among the letters, if that is enough.
fn confirm(
    items: &Items,
    letters: &[u8],
    hits: &[Hit],
    alignment: &mut Alignment,
) -> Option<(f32, Range<usize>)> {
    let span = items.joined.span(hits[0].item);
    let item = &items.joined.letters[span.clone()];
    alignment.reset(item.len());
    for hit in hits {
        let gram = hit.in_joined - span.start..hit.in_joined - span.start + GRAM;
        if !alignment.found.contains_all_in_range(gram.clone())
            && item[gram.clone()] == letters[hit.in_text..][..GRAM]
        {
            alignment.extend(item, letters, [gram.start, hit.in_text]);
        }
    }
    if alignment.found.count_ones(..) < LEAST_LETTERS {
        return None;
    }
    let share = items.weights.share(span, &alignment.found);
    alignment.place.clone().filter(|_| share >= items.min_share).map(|place| (share, place))
}
