//! The cases. Every value of each dimension occurs, but not every combination.

use anyhow::Result;
use bloom::guava::GuavaFilter;
use bloom::parquet::ParquetFilter;
use bloom::python_hashes::{PythonHashesFilter, Sizing};
use bloom::{
    BloomFilter, ClassicBloomFilter, ClassicLayout, ClassicPlan, KeyHasher, Plan, RemovableFilter,
    RemovablePlan,
};
use scalable_bloom::{ExpiringBloomFilter, ScalableBloomFilter, SharedScalableBloomFilter};

use super::broken::BrokenHasher;
use super::case::{Case, Method};
use super::forgetting::{Churned, Rotated};
use super::keys::Shape::{self, *};
use super::laws;
use super::subjects::{Saved, Subject, by_threads, by_union, in_batches, singly, with_values};
use super::trial::{Hasher, Load, Room};

const FITS: &str = "there is memory for the filter";
const LAYOUTS: [(&str, ClassicLayout); 2] =
    [("classic", ClassicLayout::Plain), ("partitioned", ClassicLayout::Partitioned)];

fn case<S: Subject + 'static>(
    kind: &str,
    load: Load,
    make: impl Fn(KeyHasher) -> S + Send + Sync + 'static,
) -> Case {
    let method = load.cheapest_method();
    load.case(kind, method, Box::new(move |hasher| Box::new(make(hasher))))
}

/// Returns a case that samples the rate of a filter whose hasher is already chosen.
fn sampled<S: Subject + Clone + 'static>(kind: &str, load: Load, empty: S) -> Case {
    load.case(kind, Method::Sampled, Box::new(move |_| Box::new(empty.clone())))
}

fn blocked_as<S: Subject + 'static>(
    kind: &str,
    load: Load,
    wrap: fn(BloomFilter) -> S,
) -> Result<Case> {
    let builder = BloomFilter::builder(Plan::new(load.keys, load.rate)?);
    Ok(case(kind, load, move |hasher| wrap(builder.hasher(hasher).build().expect(FITS))))
}

fn blocked(load: Load) -> Result<Case> {
    blocked_as("blocked", load, in_batches)
}

/// Returns the cases for `Plan::fastest`.
fn fastest() -> Result<Vec<Case>> {
    let at_one_per_cent = Shape::BUILT_IN.into_iter().map(|shape| Load::new(20_000, 0.01, shape));
    let others = [
        (1, 0.5),
        (40, 0.01),
        (30_000, 0.3),
        (30_000, 1e-3),
        (30_000, 1e-4),
        (30_000, 1e-6),
        (1000, 1e-9),
    ];
    let others = others.into_iter().zip(Shape::BUILT_IN.into_iter().cycle());
    let fastest = |load: Load| {
        let builder = BloomFilter::builder(Plan::fastest(load.keys, load.rate)?);
        Ok(case("fastest", load, move |hasher| {
            in_batches(builder.hasher(hasher).build().expect(FITS))
        }))
    };
    at_one_per_cent
        .chain(others.map(|((keys, rate), shape)| Load::new(keys, rate, shape)))
        .map(fastest)
        .collect()
}

fn classic((kind, layout): (&str, ClassicLayout), load: Load) -> Result<Case> {
    let builder = ClassicBloomFilter::builder(ClassicPlan::new(load.keys, load.rate, layout)?);
    Ok(case(kind, load, move |hasher| in_batches(builder.hasher(hasher).build().expect(FITS))))
}

/// Returns a case for a scalable filter just before each of its first `steps` growth steps.
fn scalable(load: Load, growth: u32, tightening: f64, steps: u32) -> impl Iterator<Item = Case> {
    let first = load.keys;
    let builder = ScalableBloomFilter::builder(load.rate)
        .first_capacity(first)
        .growth_factor(growth)
        .tightening(tightening);
    (1..=steps).map(move |stages| {
        let keys = (0..stages).map(|stage| first * u64::from(growth).pow(stage)).sum();
        let (kind, load) = (
            format!("scalable-{first}x{growth}-{tightening}"),
            Load { keys, room: Room::Grows, ..load.clone() },
        );
        case(&kind, load, move |hasher| in_batches(builder.hasher(hasher).build().expect(FITS)))
    })
}

/// Returns a case for a removable filter. It computes only a bound, so its rate is sampled wherever
/// that can be afforded.
fn removable<S: Subject + 'static>(
    kind: &str,
    load: Load,
    wrap: fn(RemovableFilter) -> S,
) -> Result<Case> {
    let builder = RemovableFilter::builder(RemovablePlan::new(load.keys, load.rate)?);
    let method = if load.rate >= 1e-4 { Method::Sampled } else { Method::Bits };
    let make = move |hasher| Box::new(wrap(builder.hasher(hasher).build().expect(FITS))) as _;
    Ok(Load { room: Room::Bounded, ..load }.case(kind, method, Box::new(make)))
}

fn expiring(generations: u32, tightening: f64, load: Load) -> Case {
    let builder = ExpiringBloomFilter::builder(generations, load.rate)
        .first_capacity(10)
        .tightening(tightening);
    let (kind, keys) = (format!("expiring-{generations}-{tightening}"), load.keys);
    case(&kind, Load { room: Room::Bounded, ..load }, move |hasher| {
        Rotated::new(builder.hasher(hasher).build().expect(FITS), keys)
    })
}

pub fn standard() -> Result<Vec<Case>> {
    Ok([fixed()?, fastest()?, treated()?, growing(), forgetting()?, foreign()?, laws::cases()?]
        .into_iter()
        .flatten()
        .collect())
}

fn fixed() -> Result<Vec<Case>> {
    let mut shapes = Shape::BUILT_IN.into_iter().cycle();
    let mut load = |keys, rate| Load::new(keys, rate, shapes.next().expect("a cycle has no end"));
    let mut cases = Vec::new();
    for _ in Shape::BUILT_IN {
        cases.push(blocked(load(20_000, 0.01))?);
    }
    for rate in [0.5, 0.25, 0.1, 0.05, 0.03, 1e-3, 5e-4, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-15]
    {
        cases.push(blocked(load(30_000, rate))?);
    }
    // Around one line, and around a line for each section.
    for (keys, rate) in [
        (1, 0.5),
        (3, 0.99),
        (1, 0.01),
        (50, 0.01),
        (105, 0.1),
        (1000, 0.01),
        (300, 1e-3),
        (1, 1e-9),
        (22, 1e-9),
    ] {
        cases.push(blocked(load(keys, rate))?);
    }
    for keys in [1, 2, 10, 100, 500] {
        cases.push(blocked(load(keys, 1e-7).hasher(Hasher::Seeded))?);
        cases.push(classic(LAYOUTS[0], load(keys, 1e-7).hasher(Hasher::Seeded))?);
    }
    for (keys, rate, shape) in [
        (10, 1e-6, Sequential),
        (109_397, 0.01, Url),
        (866_000, 0.01, Random),
        (1_000_000, 1e-3, Sequential),
    ] {
        cases.push(blocked(Load::new(keys, rate, shape))?);
    }
    for hasher in [Hasher::Seeded, Hasher::Keyed, Hasher::Sha256, Hasher::Md5] {
        cases.push(blocked(load(10_000, 0.01).hasher(hasher))?);
        cases.push(classic(LAYOUTS[hasher as usize % 2], load(5000, 1e-4).hasher(hasher))?);
    }
    for layout in LAYOUTS {
        for (keys, rate) in [
            (1, 0.5),
            (1, 0.01),
            (7, 1e-3),
            (100, 0.1),
            (20_000, 0.5),
            (109_397, 0.01),
            (10_000, 1e-9),
        ] {
            cases.push(classic(layout, load(keys, rate))?);
        }
    }
    Ok(cases)
}

/// Returns the cases for filters that were saved, merged, shared, or fed one key at a time.
fn treated() -> Result<Vec<Case>> {
    let load = |rate, shape| Load::new(20_000, rate, shape);
    let growing = |rate, shape| Load { keys: 31 * 1024, room: Room::Grows, ..load(rate, shape) };
    let scalable = |rate| ScalableBloomFilter::new(rate).expect(FITS);
    let classic = ClassicBloomFilter::new(20_000, 0.01)?;
    Ok(vec![
        blocked_as("blocked-singly", load(0.01, Sequential), singly)?,
        blocked_as("blocked-singly", load(0.1, Url), singly)?,
        blocked_as("blocked-singly", load(1e-6, Cjk), singly)?,
        blocked_as("blocked-saved", load(0.01, Url), Saved::from)?,
        blocked_as("blocked-union", load(0.01, Cjk), by_union)?,
        blocked_as("blocked-threads", load(0.01, Random), by_threads)?,
        blocked_as("blocked-threads", load(1e-6, Url), by_threads)?,
        case("classic-saved", load(0.01, Sequential), move |_| Saved::from(classic.clone())),
        case("scalable-saved", growing(0.01, Url), move |_| Saved::from(scalable(0.01))),
        case("scalable-threads", growing(0.01, Random), move |_| {
            SharedScalableBloomFilter::from(scalable(0.01))
        }),
    ])
}

fn growing() -> Vec<Case> {
    let series = [
        scalable(Load::new(1, 0.01, Sequential), 2, 0.9, 20),
        scalable(Load::new(100, 0.01, Url), 2, 0.9, 7),
        scalable(Load::new(10, 1e-5, Cjk).hasher(Hasher::Seeded), 2, 0.9, 10),
        // These use up nearly all their rate within a few stages.
        scalable(Load::new(1000, 0.5, Random), 2, 0.1, 5),
        scalable(Load::new(1000, 1e-3, Shifted), 4, 0.25, 4),
        scalable(Load::new(1024, 1e-9, Ipv4).hasher(Hasher::Keyed), 2, 0.5, 5),
    ];
    series.into_iter().flatten().collect()
}

fn forgetting() -> Result<Vec<Case>> {
    let mut cases = vec![
        removable("removable", Load::new(1, 0.01, Url), in_batches)?,
        removable("removable", Load::new(20_000, 0.5, Cjk), in_batches)?,
        removable("removable", Load::new(500_000, 1e-3, Sequential), in_batches)?,
        removable("removable", Load::new(20_000, 1e-4, Shifted), in_batches)?,
        removable("removable", Load::new(5000, 0.02, Ipv4).hasher(Hasher::Keyed), in_batches)?,
        removable("removable-saved", Load::new(5000, 0.01, BigEndian), Saved::from)?,
        expiring(1, 0.9, Load::new(10_000, 0.01, Sequential)),
        expiring(30, 0.9, Load::new(30_000, 0.01, Url)),
        // This one uses up much of its rate.
        expiring(7, 0.1, Load::new(21_000, 0.1, Random)),
        expiring(7, 0.1, Load::new(700, 1e-9, Cjk).hasher(Hasher::Seeded)),
    ];
    for (keys, rate, shape) in
        [(30, 0.01, Sequential), (20_000, 0.01, Url), (20_000, 1e-3, Random), (5000, 1e-15, Cjk)]
    {
        cases.push(removable("removable-churned", Load::new(keys, rate, shape), Churned::from)?);
    }
    Ok(cases)
}

fn foreign() -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (keys, rate, shape) in [
        (20, 0.01, Url),
        (20_000, 0.5, Cjk),
        (109_397, 0.01, Sequential),
        (866_000, 0.01, Random),
        (20_000, 1e-3, Random),
    ] {
        cases.push(sampled(
            "parquet",
            Load::new(keys, rate, shape),
            with_values(ParquetFilter::smallest(keys, rate)?, u64::cast_signed),
        ));
    }
    for (keys, rate, shape) in
        [(1, 0.01, Url), (10, 1e-3, Sequential), (100, 1e-5, Random), (20_000, 0.01, Cjk)]
    {
        cases.push(sampled(
            "guava",
            Load::new(keys, rate, shape),
            with_values(GuavaFilter::new(keys, rate)?, u64::cast_signed),
        ));
    }
    for (keys, rate, shape) in [(3, 0.1, Cjk), (70_000, 0.01, Url)] {
        cases.push(sampled(
            "python-hashes",
            Load::new(keys, rate, shape),
            with_values(PythonHashesFilter::new(keys, rate)?, u64::to_le_bytes),
        ));
    }
    Ok(cases)
}

/// Returns filters that are broken on purpose. A suite that passes one of them proves nothing.
pub fn controls() -> Result<Vec<Case>> {
    let broken = |plan, hasher| {
        let filter = ClassicBloomFilter::builder(plan).hasher(hasher).build();
        filter.map(|filter| with_values(filter, u64::to_le_bytes))
    };
    let one_byte =
        broken(ClassicPlan::new(100, 0.02, ClassicLayout::Plain)?, BrokenHasher::OneByte)?;
    let sizing = Sizing::python_hashes(130_000, 0.01)?;
    let beyond_reach =
        ClassicPlan::with_size(sizing.bits(), sizing.hashes(), ClassicLayout::Plain)?;
    let too_small = Plan::new(970_000, 0.01)?;
    // Asking for P/(1 − r) gives the stages the rates P rⁱ.
    let without_factor = ScalableBloomFilter::new(0.01 / (1.0 - 0.9))?;
    // Asking for seven times the rate gives each generation the whole of it.
    let unshared = ExpiringBloomFilter::builder(7, 7.0 * 0.1).tightening(0.1);
    let cases = [
        sampled("control-one-byte-sha256", Load::new(100, 0.02, Url), one_byte),
        sampled(
            "control-python-hashes-beyond-2^20",
            Load::new(130_000, 0.01, Url),
            broken(beyond_reach, BrokenHasher::PythonHashes(sizing))?,
        ),
        sampled(
            "control-3%-too-small",
            Load::new(1_000_000, 0.01, Random),
            in_batches(BloomFilter::builder(too_small).build()?),
        ),
        sampled(
            "control-scalable-without-(1-r)",
            Load { room: Room::Grows, ..Load::new(7 * 1024, 0.01, Random) },
            in_batches(without_factor),
        ),
        case(
            "control-expiring-unshared-rate",
            Load { room: Room::Bounded, ..Load::new(21_000, 0.1, Random) },
            move |_| Rotated::new(unshared.build().expect(FITS), 21_000),
        ),
    ];
    Ok(cases.map(|case| Case { control: true, ..case }).into())
}

/// Returns the cases with more than 2^32 bits, and with a billion keys.
pub fn huge() -> Result<Vec<Case>> {
    let mut cases = vec![
        blocked(Load::new(350_000_000, 0.01, Random))?,
        blocked(Load::new(1_000_000_000, 0.01, Sequential))?,
        blocked(Load::new(500_000_000, 1e-12, Random))?,
        classic(LAYOUTS[0], Load::new(460_000_000, 0.01, Sequential))?,
    ];
    cases.extend(scalable(Load::new(47_700_000, 0.01, Random), 4, 0.5, 3));
    Ok(cases)
}

/// Returns a user's own case, for the three kinds of filter that they might choose.
pub fn own(load: Load) -> Result<Vec<Case>> {
    let empty = ScalableBloomFilter::builder(load.rate);
    empty.build()?;
    let growing = case("scalable", Load { room: Room::Grows, ..load.clone() }, move |hasher| {
        in_batches(empty.hasher(hasher).build().expect(FITS))
    });
    // So that a size beyond the memory is an error here, and not a panic in a trial.
    BloomFilter::new(load.keys, load.rate)?;
    Ok(vec![blocked(load.clone())?, classic(LAYOUTS[0], load)?, growing])
}
