//! One trial of a filter: fill it, find every key again, and measure its rate.

use std::sync::OnceLock;

use bloom::{KeyHasher, Seed};
use indicatif::{ProgressBar, ProgressStyle};

use super::case::{Case, Method, Trial};
use super::keys::Shape;
use super::statistics::Hits;
use super::subjects::Subject;

/// From this many keys on, all trials probe one filter. Such filters hardly differ.
const HUGE: u64 = 20_000_000;
/// A filter's rate scatters by less than this share over the square root of its capacity.
const SPREAD: f64 = 20.0;
/// In the first few trials, the rate from the bits is checked with this many probes.
const CHECKED_TRIALS: usize = 8;
const CHECK_PROBES: u64 = 200_000;
/// No case inserts and probes more keys than about this, unless its promise binds it to.
const WORK: u64 = 40_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Hasher {
    Default,
    Seeded,
    Keyed,
    Sha256,
    Md5,
}

impl Hasher {
    fn name(self) -> &'static str {
        ["default", "seeded", "keyed", "sha256", "md5"][self as usize]
    }

    fn make(self, seed: Seed) -> KeyHasher {
        match self {
            Self::Default => KeyHasher::DEFAULT,
            Self::Seeded => KeyHasher::xxh3(seed),
            Self::Keyed => KeyHasher::keyed(u128::from(seed.get()).to_le_bytes()),
            Self::Sha256 => KeyHasher::sha256(seed),
            Self::Md5 => KeyHasher::md5(seed),
        }
    }
}

pub type Maker = Box<dyn Fn(KeyHasher) -> Box<dyn Subject> + Send + Sync>;

/// What a filter does with more keys than it was made for.
#[derive(Clone, Copy, PartialEq)]
pub enum Room {
    /// It takes them, and its rate rises.
    Overfills,
    /// It grows, so only new keys count towards its load.
    Grows,
    /// It refuses them or forgets others, so it never gets more.
    Bounded,
}

/// How many keys of which shape a filter is fed, and what rate it promises.
#[derive(Clone)]
pub struct Load {
    pub keys: u64,
    pub rate: f64,
    pub shape: Shape,
    pub hasher: Hasher,
    pub room: Room,
}

/// A filter, and the number of the first key that is not in it.
struct Filled {
    subject: Box<dyn Subject>,
    next: u64,
    false_negatives: u64,
}

impl Load {
    pub fn new(keys: u64, rate: f64, shape: Shape) -> Self {
        Self { keys, rate, shape, hasher: Hasher::Default, room: Room::Overfills }
    }

    pub fn hasher(self, hasher: Hasher) -> Self {
        Self { hasher, ..self }
    }

    /// Returns the method for this load. Sampling is the plainer proof, wherever it is affordable.
    pub fn cheapest_method(&self) -> Method {
        let quick_hasher = matches!(self.hasher, Hasher::Default | Hasher::Seeded);
        let quick_to_fill = self.room != Room::Grows || self.keys < 100_000 || self.keys >= HUGE;
        if self.rate >= 1e-3 && self.keys >= 10_000 && quick_hasher && quick_to_fill {
            Method::Sampled
        } else {
            Method::Bits
        }
    }

    fn fill(&self, make: &Maker, seed: Seed) -> Filled {
        let progress = (self.keys >= HUGE).then(|| {
            let style =
                ProgressStyle::with_template("{wide_bar} {percent}% of a large filter, {eta} left");
            ProgressBar::new(2 * self.keys).with_style(style.expect("a valid template"))
        });
        let advance = |keys: usize| progress.iter().for_each(|progress| progress.inc(keys as u64));
        let mut subject = make(self.hasher.make(seed));
        // Trials must differ: in their seed, or else in their keys.
        let first = if self.hasher == Hasher::Default { seed.get() >> 24 } else { 0 };
        let (mut next, mut taken) = (first, 0);
        while taken < self.keys {
            let numbers = next..next + self.keys - taken;
            next = numbers.end;
            let new = self.shape.sum(numbers, |keys| {
                let new = subject.insert(keys);
                advance(new);
                new
            });
            taken = if self.room == Room::Grows { taken + new } else { self.keys };
        }
        let found = self.shape.sum(first..next, |keys| {
            let found = subject.count(keys);
            advance(found);
            found
        });
        progress.inspect(ProgressBar::finish_and_clear);
        Filled { subject, next, false_negatives: next - first - found }
    }

    /// Probes with the absent keys from the `skip`th on.
    fn probe(&self, filled: &Filled, skip: u64, probes: u64) -> u64 {
        self.shape
            .sum(filled.next + skip..filled.next + skip + probes, |keys| filled.subject.count(keys))
    }

    fn measure(&self, filled: &Filled, method: Method, skip: u64, probes: u64) -> Trial {
        let (found, from_bits) =
            (self.probe(filled, skip, probes), filled.subject.rate_from_bits());
        let value = match method {
            Method::Bits => from_bits.expect("this filter computes its rate"),
            _ => found as f64 / probes as f64,
        };
        let hits = from_bits
            .map_or(Hits::default(), |rate| Hits { found, predicted: rate * probes as f64 });
        Trial {
            value,
            probes,
            false_negatives: filled.false_negatives,
            hits: [hits, Hits::default()],
        }
    }

    /// Overfills the filter until its rate can be sampled, to check the way it computes that rate.
    fn overfill(&self, mut filled: Filled) -> Hits {
        while filled.subject.rate_from_bits().is_some_and(|rate| rate < 0.01) {
            let more = filled.next..filled.next + self.keys.div_ceil(4);
            filled.next = more.end;
            self.shape.sum(more, |keys| filled.subject.insert(keys));
        }
        self.measure(&filled, Method::Bits, 0, CHECK_PROBES).hits[0]
    }

    pub fn case(self, kind: &str, method: Method, make: Maker) -> Case {
        let Self { keys, rate, .. } = self;
        let name = format!("{kind}/{}/{}/{keys}/{rate:e}", self.hasher.name(), self.shape.name());
        // Small filters differ more, so they get more trials and fewer probes in each.
        let hits_per_trial = (keys as f64 / 40.0).clamp(4.0, 290.0);
        let probes = if method == Method::Sampled { (hits_per_trial / rate) as u64 } else { 0 };
        let most_trials = if rate >= 1e-3 { usize::MAX } else { (WORK / (keys + probes)) as usize };

        let shared = OnceLock::new();
        let trial = move |number: usize, case_seed: Seed| {
            let checked = method == Method::Bits && number < CHECKED_TRIALS;
            let probes = if checked { CHECK_PROBES } else { probes };
            if keys >= HUGE {
                let filled = shared.get_or_init(|| self.fill(&make, case_seed));
                return self.measure(filled, method, number as u64 * probes, probes);
            }
            let filled = self.fill(&make, case_seed.derive(&number));
            let mut trial = self.measure(&filled, method, 0, probes);
            if checked && self.room == Room::Overfills {
                trial.hits[1] = self.overfill(filled);
            }
            trial
        };
        let hidden_spread = if keys >= HUGE { SPREAD / (keys as f64).sqrt() } else { 0.0 };
        Case {
            name,
            method,
            promised: rate,
            control: false,
            hidden_spread,
            most_trials,
            trial: Box::new(trial),
        }
    }
}
