//! Lining two texts up, token by token, in work that is linear in their length.
//!
//! Short texts get a longest common subsequence (LCS). Long ones are first pinned together at
//! *anchors*, runs of tokens that each text has once, and the LCS fills the stretches between
//! those, a window at a time. The general diff libraries are superlinear on long texts, and
//! allocate for each short one.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use seen_text::Token;

use super::score::hash_run;

/// An LCS is computed for at most this many pairs of tokens at a time.
const WINDOW_CELLS: usize = WINDOW_SIDE * WINDOW_SIDE;
const WINDOW_SIDE: usize = 512;
const ANCHOR_LEN: usize = 4;
/// A longer run of tokens does not match by chance.
const MOST_STRAY: usize = 16;
const WORD_BITS: usize = u64::BITS as usize;

/// A place where two texts differ: the tokens that each has there. One range may be empty.
pub(crate) type Change = [Range<usize>; 2];

/// Aligns pairs of texts, in buffers that are kept from one pair to the next.
#[derive(Default)]
pub(crate) struct Aligner {
    changes: Vec<Change>,
    /// Both texts are aligned up to these tokens.
    done: [usize; 2],
    lcs: Lcs,
    matches: Vec<[usize; 2]>,
}

impl Aligner {
    /// Returns the places where the texts differ, in order.
    pub fn align(&mut self, texts: [&[Token]; 2]) -> &[Change] {
        self.changes.clear();
        self.done = [0, 0];
        let ends = texts.map(<[Token]>::len);
        if ends[0].saturating_mul(ends[1]) > WINDOW_CELLS {
            for anchor in anchors(texts) {
                self.align_up_to(texts, anchor);
                self.record_match(texts, anchor, 1);
            }
        }
        self.align_up_to(texts, ends);
        self.record_match(texts, ends, 0);
        &self.changes
    }

    fn align_up_to(&mut self, texts: [&[Token]; 2], ends: [usize; 2]) {
        let [a, b] = [0, 1].map(|side| &texts[side][self.done[side]..ends[side]]);
        let prefix = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        let backwards = a[prefix..].iter().rev().zip(b[prefix..].iter().rev());
        let suffix = backwards.take_while(|(a, b)| a == b).count();
        if prefix > 0 {
            self.record_match(texts, self.done, prefix);
        }
        let (mut starts, ends) = (self.done, ends.map(|end| end - suffix));
        while starts[0] < ends[0] && starts[1] < ends[1] {
            starts = self.align_window(texts, starts, ends);
        }
        if suffix > 0 {
            self.record_match(texts, ends, suffix);
        }
    }

    /// Aligns as much as one window shows reliably, and returns where the next one starts.
    fn align_window(
        &mut self,
        texts: [&[Token]; 2],
        starts: [usize; 2],
        ends: [usize; 2],
    ) -> [usize; 2] {
        let left = [0, 1].map(|side| ends[side] - starts[side]);
        let lens =
            [0, 1].map(|side| left[side].min(WINDOW_CELLS / left[1 - side].min(WINDOW_SIDE)));
        // Near the edge of a window, the LCS may be misled by what it cannot see.
        let trusted = [0, 1].map(|side| lens[side] / if lens[side] < left[side] { 2 } else { 1 });

        let mut matches = std::mem::take(&mut self.matches);
        self.lcs.find([0, 1].map(|side| &texts[side][starts[side]..][..lens[side]]), &mut matches);
        let runs = matches.chunk_by(|a, b| a.map(|index| index + 1) == *b);
        let mut next = starts;
        for run in runs.take_while(|run| run[0][0] < trusted[0] && run[0][1] < trusted[1]) {
            self.record_match(texts, [0, 1].map(|side| starts[side] + run[0][side]), run.len());
            next = self.done;
        }
        self.matches = matches;

        // The side with more left always moves on, which bounds the work.
        let longer = usize::from(left[1] > left[0]);
        if (0..2).all(|side| next[side] - starts[side] < trusted[side].div_ceil(2)) || lens == left
        {
            next[longer] = starts[longer] + trusted[longer];
        }
        next
    }

    /// Records that `len` tokens match from `starts` on, and that all before them is a change.
    fn record_match(&mut self, texts: [&[Token]; 2], starts: [usize; 2], len: usize) {
        let mut change = [0, 1].map(|side| self.done[side]..starts[side]);
        self.done = starts.map(|start| start + len);
        if change.iter().all(Range::is_empty) {
            return;
        }
        // An LCS may match a stray "the" in the middle of added text. If the same tokens also stand
        // at the end of the addition, they are matched there, and two changes become one.
        while let Some(previous) = self.changes.last() {
            let between = &texts[0][previous[0].end..change[0].start];
            let Some(added) = (0..2).find(|&side| change[1 - side].is_empty()) else { break };
            if between.len() > MOST_STRAY || !texts[added][..change[added].end].ends_with(between) {
                break;
            }
            change = [0, 1].map(|side| previous[side].start..change[side].end - between.len());
            self.changes.pop();
        }
        self.changes.push(change);
    }
}

/// Returns the starts of runs of tokens that each text has once: as many as are in the same order.
fn anchors(texts: [&[Token]; 2]) -> Vec<[usize; 2]> {
    const ABSENT: usize = usize::MAX;
    const REPEATED: usize = usize::MAX - 1;
    /// One run in this many is tried, chosen by its hash so that both texts choose alike.
    const SAMPLING: u64 = 4;

    let sampled_runs = |side: usize| {
        texts[side]
            .array_windows::<ANCHOR_LEN>()
            .map(hash_run)
            .enumerate()
            .filter(|run| run.1 <= u64::MAX / SAMPLING)
    };
    let mut places = HashMap::with_capacity(texts[0].len() / SAMPLING as usize);
    let mut note = |hash, side: usize, start| {
        let place: &mut usize = &mut places.entry(hash).or_insert([ABSENT; 2])[side];
        *place = if *place == ABSENT { start } else { REPEATED };
    };
    (0..2).for_each(|side| sampled_runs(side).for_each(|(start, hash)| note(hash, side, start)));
    let is_anchor = |&[a, b]: &[usize; 2]| a.max(b) < REPEATED && texts[0][a] == texts[1][b];
    let mut anchors = Vec::from_iter(places.into_values().filter(is_anchor));
    anchors.sort_unstable();
    longest_rising_chain(&anchors)
}

/// Returns the longest chain of these pairs, sorted by their first halves, whose second ones rise.
fn longest_rising_chain(pairs: &[[usize; 2]]) -> Vec<[usize; 2]> {
    // This is patience sorting: `tails[n]` ends the chain of n + 1 pairs that ends lowest.
    let mut tails: Vec<usize> = Vec::new();
    let mut predecessors = Vec::with_capacity(pairs.len());
    for (index, pair) in pairs.iter().enumerate() {
        let len = tails.partition_point(|&tail| pairs[tail][1] < pair[1]);
        predecessors.push(len.checked_sub(1).map(|before| tails[before]));
        match tails.get_mut(len) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    let backwards = std::iter::successors(tails.last().copied(), |&index| predecessors[index]);
    let mut chain = Vec::from_iter(backwards.map(|index| pairs[index]));
    chain.reverse();
    chain
}

/// Finds a longest common subsequence by Hyyrö's bit-parallel method, 64 cells of the table at once.
struct Lcs {
    /// Row i has bit j clear if token j of the second text lengthens the LCS with the first i + 1
    /// tokens of the first. The rows' first words come first, then their second words, and so on.
    rows: Vec<u64>,
    /// Each row's carry from one word into the next.
    carries: Vec<bool>,
    /// For each of four bytes of a token's hash, which of 64 tokens have each value there. The
    /// tokens that equal a given one are those in all four of its masks. It is zero between uses.
    masks: Box<[[u64; 256]; 4]>,
}

impl Default for Lcs {
    fn default() -> Self {
        Self { rows: Vec::new(), carries: Vec::new(), masks: Box::new([[0; 256]; 4]) }
    }
}

impl Lcs {
    /// Replaces `matches` by the positions of the subsequence in both texts.
    fn find(&mut self, [a, b]: [&[Token]; 2], matches: &mut Vec<[usize; 2]>) {
        self.fill_rows(a, b);
        let lengthens =
            |i: usize, j: usize| self.rows[j / WORD_BITS * a.len() + i] >> (j % WORD_BITS) & 1 == 0;
        matches.clear();
        let (mut i, mut j) = (a.len(), b.len());
        while i > 0 && j > 0 {
            if !lengthens(i - 1, j - 1) {
                j -= 1;
                continue;
            }
            i -= 1;
            if i == 0 || !lengthens(i - 1, j - 1) {
                j -= 1;
                // The masks see only half of a hash.
                matches.extend((a[i] == b[j]).then_some([i, j]));
            }
        }
        matches.reverse();
    }

    fn fill_rows(&mut self, a: &[Token], b: &[Token]) {
        let slots = |token: &Token| ((token.to_bits() >> 32) as u32).to_le_bytes().map(usize::from);
        self.rows.clear();
        self.carries.clear();
        self.carries.resize(a.len(), false);
        for columns in b.chunks(WORD_BITS) {
            for (column, token) in columns.iter().enumerate() {
                self.masks
                    .iter_mut()
                    .zip(slots(token))
                    .for_each(|(masks, slot)| masks[slot] |= 1 << column);
            }
            let mut row = u64::MAX;
            self.rows.extend(a.iter().zip(&mut self.carries).map(|(token, carry)| {
                let equal = self
                    .masks
                    .iter()
                    .zip(slots(token))
                    .fold(u64::MAX, |all, (masks, slot)| all & masks[slot]);
                let sum;
                (sum, *carry) = row.carrying_add(row & equal, *carry);
                row = sum | row & !equal;
                row
            }));
            for token in columns {
                self.masks.iter_mut().zip(slots(token)).for_each(|(masks, slot)| masks[slot] = 0);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use seen_text::Tokens;

    use super::*;

    /// Aligns the texts, checks that what lies between the changes is equal, and counts that.
    fn shared_tokens(texts: [&[u32]; 2]) -> usize {
        let [a, b] = texts
            .map(|text| Tokens::new(&String::from_iter(text.iter().map(|n| format!("w{n} ")))));
        let (mut done, mut shared) = ([0, 0], 0);
        let end = [a.len()..a.len(), b.len()..b.len()];
        for [in_a, in_b] in Aligner::default().align([&a, &b]).iter().chain([&end]) {
            assert_eq!(a[done[0]..in_a.start], b[done[1]..in_b.start]);
            shared += in_a.start - done[0];
            done = [in_a.end, in_b.end];
        }
        shared
    }

    fn textbook_lcs([a, b]: [&[u32]; 2]) -> usize {
        let mut row = vec![0; b.len() + 1];
        for x in a {
            let above = row.clone();
            for (j, y) in b.iter().enumerate() {
                row[j + 1] = if x == y { above[j] + 1 } else { row[j].max(above[j + 1]) };
            }
        }
        row[b.len()]
    }

    #[test]
    fn short_texts_get_a_longest_common_subsequence() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..600 {
            let (vocabulary, longest) = (random.u32(1..30), random.usize(1..200));
            let [a, b] = [(); 2].map(|()| {
                Vec::from_iter((0..random.usize(..longest)).map(|_| random.u32(..vocabulary)))
            });
            assert_eq!(shared_tokens([&a, &b]), textbook_lcs([&a, &b]));
        }
    }

    #[test]
    fn long_texts_align_across_edits_and_large_additions() {
        let mut random = fastrand::Rng::with_seed(1);
        let repeated = Vec::from_iter((0..20_000).map(|i| i % 50));
        let [few_words, many_words] =
            [3, 5000].map(|words| Vec::from_iter((0..20_000).map(|_| random.u32(..words))));
        for (text, added) in [(repeated, 100), (few_words, 100), (many_words, 3000)] {
            let mut edited = text.clone();
            edited.retain(|_| random.u8(..100) > 0);
            let left = edited.len();
            edited.splice(9000..9000, 10_000..10_000 + added);
            assert!(shared_tokens([&text, &edited]) >= left - left / 100);
            assert!(shared_tokens([&edited, &text]) >= left - left / 100);
        }
    }
}
