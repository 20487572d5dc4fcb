//! The fixed filter against fastbloom, sbbf-rs-safe and Boost.Bloom.

#[cfg(boost)]
mod boost;
mod contenders;
pub mod other_kinds;

use anyhow::Result;
use bloom::{BloomFilter, Plan};

use crate::keys::{KeyList, Keys, Shape};
use crate::report::{Table, figure, least, seconds};
use contenders::{Contender, Operation, Ours};

/// Far above the number of any key that is inserted.
const ABSENT: u64 = 1 << 40;
/// Larger filters than this do not fit in the cache.
const CACHED_KEYS: u64 = 1_000_000;

const TIMES: [&str; 6] = ["one", "batch", "fastbloom", "sbbf", "Boost, one", "Boost, batch"];
const RATIOS: [&str; 4] = ["fastbloom ÷ one", "sbbf ÷ one", "best Rust ÷ batch", "Boost ÷ batch"];

/// The goal for each ratio, by the keys' shape, whether the filter is cached, and the case.
type Goals = fn(Shape, bool, &str) -> [Option<f64>; 4];

/// Ours, fastbloom, sbbf-rs-safe, then Boost's variants.
struct Field(Vec<Box<dyn Contender>>);

impl Field {
    /// Filters at capacity: `members` keys of each shape, and integers for the rest.
    fn new(plan: Plan, members: u64) -> Result<Self> {
        let (capacity, rate) = (plan.capacity() as usize, plan.rate());
        let mut field = Self(vec![
            Box::new(Ours(BloomFilter::builder(plan).build()?, Default::default())),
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

    /// Nanoseconds a key for each of [`TIMES`]. Keys are inserted into empty filters, so all are new.
    fn time(&mut self, operation: Operation, keys: &Keys<'_>) -> [f64; 6] {
        let mut time = |index: usize, batch| {
            let Some(contender) = self.0.get_mut(index) else { return f64::NAN };
            contender.prepare(keys);
            let round = || {
                if operation == Operation::Insert {
                    contender.clear();
                }
                seconds(|| contender.run(operation, keys, batch)).0
            };
            least(round) * 1e9 / keys.len() as f64
        };
        let [boost_one, boost_batch] =
            [false, true].map(|batch| time(3, batch).min(time(4, batch)));
        [time(0, false), time(0, true), time(1, false), time(2, false), boost_one, boost_batch]
    }
}

fn compare(topic: &str, plan: Plan, shapes: &[Shape], goals: Goals) -> Result<()> {
    let (capacity, rate) = (plan.capacity(), plan.rate());
    let cached = capacity <= CACHED_KEYS;
    let members = (capacity / 4).min(2_000_000);
    // Enough probes to defeat the branch predictor and, for large filters, the cache.
    let probes = if cached { 100_000 } else { 2_000_000 };
    let mut field = Field::new(plan, members)?;

    let absent =
        KeyList::new(Shape::Integer, ABSENT..ABSENT + (200.0 / rate).clamp(2e6, 4e7) as u64);
    let passed = field.run_once(Operation::Lookup, &absent.keys());
    let [ours, fastbloom, sbbf] = [0, 1, 2].map(|i| passed[i] as f64 / absent.keys().len() as f64);
    let title = format!(
        "{topic}, capacity {capacity}, rate {rate:e}: ns a key (measured rates: seen {ours:.2e}, fastbloom {fastbloom:.2e}, sbbf {sbbf:.2e})"
    );
    let table = Table::new(&title, &[&["case"], &TIMES[..], &RATIOS].concat());
    let mut row = |shape: Shape, case: &str, operation, list: KeyList| {
        let times @ [one, batch, fastbloom, sbbf, _, boost] = field.time(operation, &list.keys());
        let ratios = [fastbloom / one, sbbf / one, fastbloom.min(sbbf) / batch, boost / batch];
        let mut cells = vec![format!("{}, {case}", shape.name())];
        cells.extend(times.map(figure));
        cells.extend(
            (0..4).map(|i| table.ratio(RATIOS[i], ratios[i], goals(shape, cached, case)[i])),
        );
        table.row(&cells);
    };

    let mut random = fastrand::Rng::with_seed(1);
    for &shape in shapes {
        for (case, present) in [("present", 1.0), ("absent", 0.0), ("mixed", 0.5)] {
            let numbers = (0..probes)
                .map(|i| if random.f64() < present { random.u64(..members) } else { ABSENT + i });
            row(shape, case, Operation::Lookup, KeyList::new(shape, numbers));
        }
    }
    // These come last, since they empty the filters.
    for &shape in shapes {
        row(shape, "insert", Operation::Insert, KeyList::new(shape, 0..capacity.min(probes)));
    }
    Ok(())
}

fn goals_at_one_per_cent(shape: Shape, cached: bool, _: &str) -> [Option<f64>; 4] {
    match (shape, cached) {
        (Shape::Integer, true) => [3.0, 1.0, 2.0, 1.0],
        (Shape::Integer, false) => [2.0, 1.0, 2.0, 1.0],
        (_, true) => [2.0, 1.0, 1.2, 2.0],
        (_, false) => [2.0, 1.0, 4.0, 2.0],
    }
    .map(Some)
}

pub fn in_cache() -> Result<()> {
    for capacity in [50_000, CACHED_KEYS] {
        compare("In cache", Plan::new(capacity, 0.01)?, &Shape::ALL, goals_at_one_per_cent)?;
    }
    Ok(())
}

pub fn beyond_cache() -> Result<()> {
    compare("Beyond cache", Plan::new(200_000_000, 0.01)?, &Shape::ALL, goals_at_one_per_cent)
}

/// Does what [`beyond_cache`] does without the huge pages that only we ask for.
pub fn in_small_pages() -> Result<()> {
    rustix::thread::disable_transparent_huge_pages(true)?;
    let plan = Plan::new(200_000_000, 0.01)?;
    compare("Without huge pages", plan, &[Shape::Integer, Shape::Url], |_, _, _| [None; 4])?;
    Ok(rustix::thread::disable_transparent_huge_pages(false)?)
}

pub fn low_rates() -> Result<()> {
    let goals: Goals = |_, cached, case| {
        [(case == "absent").then_some(if cached { 2.0 } else { 1.3 }), None, None, None]
    };
    for rate in [1e-4, 1e-6] {
        for capacity in [50_000, 50_000_000] {
            compare("Low rates", Plan::new(capacity, rate)?, &[Shape::Integer, Shape::Url], goals)?;
        }
    }
    Ok(())
}

pub fn fastest() -> Result<()> {
    let goals: Goals = |shape, cached, _| match (shape, cached) {
        (Shape::Integer, true) => [None, Some(1.25), Some(2.0), Some(0.9)],
        (_, true) => [None, None, Some(1.2), Some(0.9)],
        (_, false) => [None; 4],
    };
    for (capacity, rate) in [(50_000, 0.01), (50_000, 1e-4), (50_000_000, 1e-4)] {
        compare(
            "`Plan::fastest`",
            Plan::fastest(capacity, rate)?,
            &[Shape::Integer, Shape::Url],
            goals,
        )?;
    }
    Ok(())
}
