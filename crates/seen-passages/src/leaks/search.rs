//! From the hits in one text to the items that it holds.

use std::ops::Range;

use seen_text::Letters;

use super::align::{Run, align};
use super::grams::{GRAM, Lookup};
use super::{Items, LEAST_LETTERS, Leak};

/// With a tenth of its words edited, an item has a hit for every ten of its grams or so. One for this
/// many is asked of a whole item, so that a shared phrase is seldom aligned.
const GRAMS_FOR_A_HIT: f32 = 32.0;
/// Hits belong to one place if they are no further apart than this, or than the item is long.
const LEAST_GAP: usize = 256;

/// A gram that an item and the text seem to share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hit {
    item: usize,
    in_text: usize,
    in_joined: usize,
}

/// The buffers of a search, which are kept from one text to the next.
#[derive(Default)]
pub(super) struct Search {
    letters: Letters,
    lookup: Lookup,
    hits: Vec<Hit>,
    runs: Vec<Run>,
}

impl Search {
    pub fn run(&mut self, items: &Items, text: &str) -> Vec<Leak> {
        let Self { letters, lookup, hits, runs } = self;
        let letters = letters.of(text);
        hits.clear();
        items.grams.look_up(letters, lookup, |in_text, in_joined| {
            hits.push(Hit { item: 0, in_text, in_joined })
        });
        // Apart from the lookup, these reads do not wait for one another.
        hits.iter_mut().for_each(|hit| hit.item = items.joined.item_at(hit.in_joined));
        hits.sort_unstable();

        let mut leaks = Vec::new();
        for hits in hits.chunk_by(|a, b| a.item == b.item) {
            let (item, indexed) = (hits[0].item, items.indexed[hits[0].item]);
            let least_hits = (indexed as f32 * items.min_share / GRAMS_FOR_A_HIT) as usize;
            if indexed == 0 || hits.len() < least_hits {
                continue;
            }
            let gap = items.joined.span(item).len().max(LEAST_GAP);
            let places = hits
                .chunk_by(|a, b| b.in_text - a.in_text <= gap)
                .filter(|hits| hits.len() >= least_hits);
            let found = places.filter_map(|hits| confirm(items, letters, hits, runs));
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
}

/// Returns the share of an item that lies around some hits and its place among the letters, if that is enough.
fn confirm(
    items: &Items,
    letters: &[u8],
    hits: &[Hit],
    runs: &mut Vec<Run>,
) -> Option<(f32, Range<usize>)> {
    let span = items.joined.span(hits[0].item);
    let (item, mut aligned_up_to) = (&items.joined.letters[span.clone()], 0);
    runs.clear();
    for hit in hits {
        let in_item = hit.in_joined - span.start;
        if hit.in_text >= aligned_up_to && item[in_item..][..GRAM] == letters[hit.in_text..][..GRAM]
        {
            // What lies before has been aligned, and going over it again could take quadratic time.
            let (earlier, rest) = (runs.len(), &letters[aligned_up_to..]);
            align(item, rest, [in_item, hit.in_text - aligned_up_to], runs);
            runs[earlier..].iter_mut().for_each(|run| run.text_start += aligned_up_to);
            aligned_up_to = runs[runs.len() - 1].text_end();
        }
    }

    // Of runs that have the same part of the item, the longest and then the first counts.
    runs.sort_unstable_by_key(|run| {
        (run.in_item.start, usize::MAX - run.in_item.end, run.text_start)
    });
    let mut covered_up_to = 0;
    runs.retain_mut(|run| {
        let repeated = covered_up_to.clamp(run.in_item.start, run.in_item.end) - run.in_item.start;
        (run.in_item.start, run.text_start) =
            (run.in_item.start + repeated, run.text_start + repeated);
        covered_up_to = covered_up_to.max(run.in_item.end);
        !run.in_item.is_empty()
    });
    if runs.iter().map(|run| run.in_item.len()).sum::<usize>() < LEAST_LETTERS {
        return None;
    }
    let weigh =
        |run: &Run| items.weights.of(span.start + run.in_item.start..span.start + run.in_item.end);
    let share =
        (runs.iter().map(weigh).sum::<u64>() as f64 / items.weights.of(span.clone()) as f64) as f32;
    let place =
        runs.iter().map(|run| run.text_start).min()?..runs.iter().map(Run::text_end).max()?;
    (share >= items.min_share).then_some((share, place))
}
