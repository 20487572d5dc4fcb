//! What is removed and what is kept.

mod distributed;
#[cfg(not(target_family = "wasm"))]
mod large;
mod parts;
mod rule;
mod search;
mod state;
#[cfg(not(target_family = "wasm"))]
mod store;

use fastrand::Rng;
use neardup::{Deduplicator, Original, Verdict};

/// Returns, for each text, the position of the one that stands for it.
fn groups(deduplicator: Deduplicator, texts: &[impl AsRef<str> + Sync]) -> Vec<usize> {
    let group = |(position, verdict): (usize, Verdict)| match verdict.duplicate() {
        None => position,
        Some(duplicate) => match duplicate.of {
            Original::InBatch(kept) => kept,
            other => panic!("{other:?} without a state"),
        },
    };
    deduplicator.deduplicate(texts).unwrap().into_iter().enumerate().map(group).collect()
}

fn count_kept(deduplicator: Deduplicator, texts: &[impl AsRef<str> + Sync]) -> usize {
    groups(deduplicator, texts)
        .into_iter()
        .enumerate()
        .filter(|(position, kept)| position == kept)
        .count()
}

/// Returns a made-up word, of letters alone. No two are spellings of one another.
fn word(number: u32) -> String {
    let digits = number.to_string();
    digits
        .bytes()
        .chain(digits.bytes().rev())
        .map(|digit| char::from(digit - b'0' + b'j'))
        .collect()
}

fn words(numbers: impl IntoIterator<Item = u32>) -> String {
    numbers.into_iter().map(|number| word(number) + " ").collect()
}

/// Returns the numbers of some words, which are as unevenly common as those of a language.
fn prose(random: &mut Rng, len: usize) -> Vec<u32> {
    (0..len).map(|_| 20_000f64.powf(random.f64()) as u32).collect()
}

/// Returns a number under `limit`. Drawing a `usize` would give others on a 32-bit target.
fn below(random: &mut Rng, limit: usize) -> usize {
    random.u64(..limit as u64) as usize
}

/// Returns a copy in which this many words are replaced by rare ones.
fn edited(random: &mut Rng, text: &[u32], edits: usize) -> Vec<u32> {
    let mut copy = text.to_vec();
    (0..edits).for_each(|_| copy[below(random, text.len())] = random.u32(20_000..900_000));
    copy
}
