//! Finding the kept record that a record matches best, with bounded work.
//!
//! Duplicates share much of their weight, so each kept record is listed under a sample, by weight,
//! of its features that occur elsewhere at all. A template weighs little and is seldom in it. The
//! listed records are screened by SimHash, and the best few are compared exactly.

use std::cmp::Reverse;

use hashkit::memory::prefetch;

use crate::batch::Record;
use crate::frequencies::Frequencies;
use crate::rule::{Comparison, Judge, weight};
use crate::table::Table;

/// How many features a record is listed and looked up under.
const KEYS: usize = 10;
/// How many records one feature lists.
const LISTED: usize = 12;
/// Unrelated records often have one key in common, and duplicates nearly always several.
const LEAST_COMMON_KEYS: usize = 2;
/// How many candidates are compared exactly.
const COMPARED: usize = 6;
/// How many standard deviations the screen allows beyond the threshold's distance.
const SCREEN_DEVIATIONS: f64 = 3.5;

/// A record with what the corpus says about it.
#[derive(Clone, Copy)]
pub(crate) struct Profile<'a> {
    pub features: &'a [u32],
    signature: [u64; 4],
    weight: u64,
    /// Zero where it has fewer.
    keys: [u32; KEYS],
}

impl<'a> Profile<'a> {
    pub fn new(
        record: &'a Record,
        frequencies: &Frequencies,
        threshold: f32,
        lots: &mut Vec<u64>,
    ) -> Self {
        let len = record.features.len();
        let (mut total, mut count) = (0, 0);
        lots.clear();
        frequencies.for_each(&record.features, |feature, frequency| {
            total += weight(frequency);
            count += usize::from(frequency > 0);
            // The lowest of hash × frequency are a sample by weight, the same in every record.
            // A feature that no other record has wraps round to the highest.
            let priority = (u64::from(feature) * u64::from(frequency)).wrapping_sub(1) >> 20;
            lots.push(
                priority.min(u32::MAX as u64 - u64::from(frequency > 0)) << 32 | u64::from(feature),
            );
        });

        let mut keys = [0; KEYS];
        // Even with a record of just its shareable features, its cosine is only √(count/len).
        if count > 0 && count as f32 + 1.0 >= threshold * threshold * len as f32 {
            let sample = count.min(KEYS);
            lots.select_nth_unstable(sample - 1);
            keys.iter_mut().zip(&lots[..sample]).for_each(|(key, lot)| *key = *lot as u32);
        }
        Self { features: &record.features, signature: record.signature, weight: total, keys }
    }

    pub fn keys(&self) -> impl Iterator<Item = u32> {
        self.keys.iter().copied().take_while(|&key| key != 0)
    }
}

/// Kept records, by their keys.
pub(crate) struct Lists(Table);

impl Lists {
    pub fn with_room_for(profiles: &[Profile<'_>]) -> Self {
        Self(Table::with_capacity(profiles.iter().map(|profile| profile.keys().count()).sum()))
    }

    pub fn prefetch(&self, profile: &Profile<'_>) {
        profile.keys().for_each(|key| self.0.prefetch(key));
    }

    pub fn insert(&mut self, rank: usize, profile: &Profile<'_>) {
        profile.keys().for_each(|key| self.0.push(key, rank as u32, LISTED));
    }
}

/// A kept record that matches.
#[derive(Clone, Copy)]
pub(crate) struct Match {
    pub rank: usize,
    pub comparison: Comparison,
}

impl Match {
    /// The higher score wins, and then the record that was kept first.
    pub fn better(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter()
            .chain(b)
            .max_by_key(|found| (found.comparison.score.to_bits(), Reverse(found.rank)))
    }
}

/// Buffers that are kept from one search to the next.
pub(crate) struct Finder<'a> {
    profiles: &'a [Profile<'a>],
    judge: Judge<'a>,
    farthest: u32,
    listed: Vec<u32>,
    /// How many keys it lacks, its SimHash distance, and its rank: the least is the likeliest.
    screened: Vec<(usize, u32, usize)>,
}

impl<'a> Finder<'a> {
    pub fn new(profiles: &'a [Profile<'a>], frequencies: &'a Frequencies, threshold: f32) -> Self {
        let differs = libm::acos(threshold.into()) / std::f64::consts::PI;
        let farthest = (256.0 * differs
            + SCREEN_DEVIATIONS * (256.0 * differs * (1.0 - differs)).sqrt())
            as u32;
        Self {
            profiles,
            judge: Judge::new(frequencies, threshold),
            farthest,
            listed: Vec::new(),
            screened: Vec::new(),
        }
    }

    pub fn best_match(&mut self, profile: &Profile<'_>, lists: &Lists) -> Option<Match> {
        prefetch(profile.features.as_ptr());
        self.listed.clear();
        for key in profile.keys() {
            lists.0.for_each(key, |rank| self.listed.push(rank));
        }
        self.listed.sort_unstable();

        self.screened.clear();
        for common in
            self.listed.chunk_by(|a, b| a == b).filter(|common| common.len() >= LEAST_COMMON_KEYS)
        {
            prefetch(&self.profiles[common[0] as usize].signature);
            self.screened.push((KEYS.saturating_sub(common.len()), 0, common[0] as usize));
        }
        self.screened.retain_mut(|(_, distance, rank)| {
            let other = &self.profiles[*rank];
            prefetch(other.features.as_ptr());
            *distance = profile
                .signature
                .iter()
                .zip(other.signature)
                .map(|(a, b)| (a ^ b).count_ones())
                .sum();
            *distance <= self.farthest
                && self.judge.sizes_allow(profile.features.len(), other.features.len())
        });
        if self.screened.is_empty() {
            return None;
        }
        self.screened.sort_unstable();

        self.judge.take_up(profile.features);
        self.screened.iter().take(COMPARED).fold(None, |best, &(_, _, rank)| {
            let other = &self.profiles[rank];
            let comparison = self.judge.compare(other.features, profile.weight.min(other.weight));
            Match::better(best, comparison.rule.is_match().then_some(Match { rank, comparison }))
        })
    }
}
