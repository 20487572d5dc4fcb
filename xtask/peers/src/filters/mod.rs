//! The fixed filter against fastbloom, sbbf-rs-safe and Boost.Bloom.

#[cfg(boost)]
mod boost;
mod contenders;

use anyhow::Result;
use bloom::{BloomFilter, KeyHasher};

use crate::keys::{KeyList, Keys, Shape, with_keys};
use crate::report::{Table, figure, nanoseconds_each};
use contenders::{Contender, Operation, Ours};

/// Far above the number of any key that is inserted.
const ABSENT: u64 = 1 << 40;
/// Larger filters than this do not fit in the cache.
const CACHED_KEYS: usize = 1_000_000;

const RATIOS: [&str; 4] = ["fastbloom ÷ one", "sbbf ÷ one", "best Rust ÷ batch", "Boost ÷ batch"];

/// Ours, fastbloom, sbbf-rs-safe, then Boost's variants.
struct Field(Vec<Box<dyn Contender>>);

impl Field {
    /// Filters at capacity: `members` keys of each shape, and integers for the rest.
    fn new(capacity: usize, rate: f64, members: u64) -> Result<Self> {
        let mut field = Self(vec![
            Box::new(Ours(BloomFilter::new(capacity as u64, rate)?, Default::default())),
            Box::new(contenders::fastbloom(capacity, rate)),
            Box::new(contenders::sbbf(capacity, rate)),
            #[cfg(boost)]
            Box::new(boost::Boost::new(false, capacity, rate)),
        ]);
        // At lower rates a one-word block needs many times the memory.
        #[cfg(boost)]
        field
            .0
            .extend((rate >= 0.01).then(|| Box::new(boost::Boost::new(true, capacity, rate)) as _));
        for shape in Shape::ALL {
            field.run_once(Operation::Insert, &KeyList::new(shape, 0..members).keys());
        }
        let filler = members..capacity as u64 - 3 * members;
        for start in filler.clone().step_by(1 << 20) {
            field.run_once(
                Operation::Insert,
                &KeyList::new(Shape::Integer, start..filler.end.min(start + (1 << 20))).keys(),
            );
        }
        Ok(field)
    }

    fn run_once(&mut self, operation: Operation, keys: &Keys<'_>) -> Vec<usize> {
        let run = |contender: &mut Box<dyn Contender>| {
            contender.prepare(keys);
            contender.run(operation, keys, true)
        };
        self.0.iter_mut().map(run).collect()
    }

    /// Nanoseconds a key for ours singly, ours in a batch, fastbloom, sbbf, and Boost's best.
    fn time(&mut self, operation: Operation, keys: &Keys<'_>) -> [f64; 5] {
        let mut time = |index: usize, batch| {
            let Some(contender) = self.0.get_mut(index) else { return f64::NAN };
            contender.prepare(keys);
            nanoseconds_each(keys.len(), || contender.run(operation, keys, batch))
        };
        let boost = [time(3, false), time(3, true), time(4, false), time(4, true)]
            .into_iter()
            .fold(f64::NAN, f64::min);
        [time(0, false), time(0, true), time(1, false), time(2, false), boost]
    }
}

/// What no filter can beat: the hash alone in cache, and bare prefetched reads beyond it.
fn limit(capacity: usize, keys: &Keys<'_>, lines: &[[u64; 8]]) -> f64 {
    if capacity <= CACHED_KEYS {
        let hash_all = || {
            with_keys!(keys, |keys| keys
                .iter()
                .fold(0, |sum, key| sum ^ KeyHasher::DEFAULT.hash_to_width(key, false).low()))
        };
        return nanoseconds_each(keys.len(), hash_all);
    }
    let places = Vec::from_iter((0..keys.len()).map(|_| fastrand::usize(..lines.len())));
    let read = |sum: u64, ahead: &[usize]| {
        seen_core::memory::prefetch(&lines[ahead[32]]);
        sum ^ lines[ahead[0]][0]
    };
    nanoseconds_each(places.len(), || places.windows(33).fold(0, read))
}

fn compare(capacity: usize, rate: f64, shapes: &[Shape]) -> Result<()> {
    let cached = capacity <= CACHED_KEYS;
    let members = (capacity as u64 / 4).min(2_000_000);
    // Enough probes to defeat the branch predictor and, for large filters, the cache.
    let probes = if cached { 100_000 } else { 2_000_000 };
    let mut field = Field::new(capacity, rate, members)?;
    let mut lines = seen_core::memory::zeroed(capacity / 50);
    lines.fill([1; 8]);

    let absent =
        KeyList::new(Shape::Integer, ABSENT..ABSENT + (200.0 / rate).clamp(2e6, 4e7) as u64);
    let passed = field.run_once(Operation::Lookup, &absent.keys());
    let [ours, fastbloom, sbbf] = [0, 1, 2].map(|i| passed[i] as f64 / absent.keys().len() as f64);
    let place = if cached { "In cache" } else { "Beyond cache" };
    let title = format!(
        "{place}, capacity {capacity}, rate {rate:e}: ns a key (measured rates: seen {ours:.2e}, fastbloom {fastbloom:.2e}, sbbf {sbbf:.2e})"
    );
    let table = Table::new(
        &title,
        &[&["case", "one", "batch", "limit", "fastbloom", "sbbf", "Boost"], &RATIOS[..]].concat(),
    );

    let mut random = fastrand::Rng::with_seed(1);
    for &shape in shapes {
        let integers = shape == Shape::Integer;
        let goals = [
            if integers && cached { 3.0 } else { 2.0 },
            1.0,
            if integers {
                2.0
            } else if cached {
                1.2
            } else {
                4.0
            },
            if integers { 1.0 } else { 2.0 },
        ];
        let lookup = Operation::Lookup;
        for (name, operation, present) in [
            ("insert", Operation::Insert, 1.0),
            ("present", lookup, 1.0),
            ("absent", lookup, 0.0),
            ("mixed", lookup, 0.5),
        ] {
            let numbers = (0..probes)
                .map(|i| if random.f64() < present { random.u64(..members) } else { ABSENT + i });
            let list = KeyList::new(shape, numbers);
            let keys = list.keys();
            let [one, batch, fastbloom, sbbf, boost] = field.time(operation, &keys);
            let times = [one, batch, limit(capacity, &keys, &lines), fastbloom, sbbf, boost];
            let ratios = [fastbloom / one, sbbf / one, fastbloom.min(sbbf) / batch, boost / batch];
            let mut cells = vec![format!("{}, {name}", shape.name())];
            cells.extend(times.map(figure));
            cells
                .extend((0..4).map(|i| {
                    table.ratio(RATIOS[i], ratios[i], (rate == 0.01).then_some(goals[i]))
                }));
            table.row(&cells);
        }
    }
    Ok(())
}

pub fn in_cache() -> Result<()> {
    [50_000, CACHED_KEYS].into_iter().try_for_each(|capacity| compare(capacity, 0.01, &Shape::ALL))
}

pub fn beyond_cache() -> Result<()> {
    compare(200_000_000, 0.01, &Shape::ALL)
}

pub fn low_rates() -> Result<()> {
    for rate in [1e-4, 1e-6] {
        compare(50_000, rate, &[Shape::Integer, Shape::Url])?;
        compare(50_000_000, rate, &[Shape::Integer, Shape::Url])?;
    }
    Ok(())
}
