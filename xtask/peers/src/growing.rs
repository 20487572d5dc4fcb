//! The scalable filter against growable-bloom-filter, and the shared one against fastbloom's.

use anyhow::Result;
use bloom::SharedBloomFilter;
use foldhash::fast::FixedState;
use growable_bloom_filter::GrowableBloom;
use scalable_bloom::{ScalableBloomFilter, SharedScalableBloomFilter};

use crate::keys::{KeyList, Shape, count, with_keys};
use crate::report::{Table, VERSUS, least, nanoseconds_each, seconds};

const GROWN_TO: u64 = 1_000_000;

pub fn scalable() -> Result<()> {
    let table =
        Table::new("Scalable filter, at 1%, grown from 1,000 to a million keys: ns a key", VERSUS);
    let empty = ScalableBloomFilter::builder(0.01).first_capacity(1000).build()?;
    for (shape, batch_goal) in [(Shape::Integer, 10.0), (Shape::Url, 7.0)] {
        let row = |case: &str, one: f64, batch: f64, theirs: f64| {
            table.versus(
                &format!("{}, {case}, one", shape.name()),
                one,
                "growable-bloom-filter",
                theirs,
                Some(5.0),
            );
            table.versus(
                &format!("{}, {case}, batch", shape.name()),
                batch,
                "growable-bloom-filter",
                theirs,
                Some(batch_goal),
            );
        };
        let len = GROWN_TO as usize;
        let (mut ours, mut theirs) = (empty.clone(), GrowableBloom::new(0.01, 1000));
        let members = KeyList::new(shape, 0..GROWN_TO);
        with_keys!(&members.keys(), |keys| {
            let one = nanoseconds_each(len, || {
                ours.clear();
                count(keys, |key| ours.insert(key).expect("no limit"))
            });
            let batch = nanoseconds_each(len, || {
                ours.clear();
                ours.insert_many(keys)
            });
            let rival = nanoseconds_each(len, || {
                theirs = GrowableBloom::new(0.01, 1000);
                count(keys, |key| theirs.insert(key))
            });
            row("insert", one, batch, rival);
        });
        for (case, numbers) in [("present", 0..GROWN_TO), ("absent", GROWN_TO..2 * GROWN_TO)] {
            let mut numbers = Vec::from_iter(numbers);
            fastrand::Rng::with_seed(1).shuffle(&mut numbers);
            with_keys!(&KeyList::new(shape, numbers.into_iter()).keys(), |keys| {
                let one = nanoseconds_each(len, || count(keys, |key| ours.contains(key)));
                let batch = nanoseconds_each(len, || ours.contains_many(keys));
                row(
                    case,
                    one,
                    batch,
                    nanoseconds_each(len, || count(keys, |key| theirs.contains(key))),
                );
            });
        }
    }
    Ok(())
}

/// Nanoseconds a key to insert and to look up, on two threads, in filters that start empty.
fn in_halves<F: Sync, K: Sync>(
    keys: &[K],
    empty: impl Fn() -> F,
    insert: impl Fn(&F, &[K]) -> usize + Sync,
    contains: impl Fn(&F, &[K]) -> usize + Sync,
) -> [f64; 2] {
    fn both<K: Sync>(keys: &[K], work: impl Fn(&[K]) -> usize + Sync) -> f64 {
        let (left, right) = keys.split_at(keys.len() / 2);
        seconds(|| rayon::join(|| work(left), || work(right))).0 * 1e9 / keys.len() as f64
    }
    let mut filter = empty();
    let inserts = least(|| {
        filter = empty();
        both(keys, |keys| insert(&filter, keys))
    });
    [inserts, least(|| both(keys, |keys| contains(&filter, keys)))]
}

/// Does what [`in_halves`] does, key by key.
fn on_two_threads<F: Sync, K: Sync>(
    keys: &[K],
    empty: impl Fn() -> F,
    insert: impl Fn(&F, &K) -> bool + Sync,
    contains: impl Fn(&F, &K) -> bool + Sync,
) -> [f64; 2] {
    in_halves(
        keys,
        empty,
        |filter, keys| count(keys, |key| insert(filter, key)),
        |filter, keys| count(keys, |key| contains(filter, key)),
    )
}

pub fn shared() -> Result<()> {
    let table = Table::new("Shared filters, at 1%, two threads: ns a key", VERSUS);
    for (shape, capacity) in
        [(Shape::Integer, 1_000_000), (Shape::Url, 1_000_000), (Shape::Integer, 50_000_000)]
    {
        with_keys!(&KeyList::new(shape, 0..capacity).keys(), |keys| {
            let fixed = || SharedBloomFilter::new(capacity, 0.01).expect("a valid plan");
            let one = on_two_threads(keys, fixed, |f, key| f.insert(key), |f, key| f.contains(key));
            let batch = in_halves(
                keys,
                fixed,
                |f, keys| f.insert_many(keys),
                |f, keys| f.contains_many(keys).count_ones(..),
            );
            let rival = || {
                fastbloom::AtomicBloomFilter::with_false_pos(0.01)
                    .hasher(FixedState::default())
                    .expected_items(keys.len())
            };
            let theirs =
                on_two_threads(keys, rival, |f, key| f.insert(key), |f, key| f.contains(key));
            for (i, case) in ["insert", "present"].into_iter().enumerate() {
                for (way, ours, goal) in [("one", one, None), ("batch", batch, Some(2.0))] {
                    let case = format!("{capacity} {}, {case}, {way}", shape.name());
                    table.versus(&case, ours[i], "fastbloom, atomic", theirs[i], goal);
                }
            }
            if capacity == GROWN_TO {
                let growing = || SharedScalableBloomFilter::new(0.01).expect("a valid rate");
                let ours = on_two_threads(
                    keys,
                    growing,
                    |f, key| f.insert(key).expect("no limit"),
                    |f, key| f.contains(key),
                );
                let rival = || std::sync::RwLock::new(GrowableBloom::new(0.01, 1024));
                let insert = |f: &std::sync::RwLock<GrowableBloom>, key: &_| {
                    f.write().expect("no panic").insert(key)
                };
                let theirs = on_two_threads(keys, rival, insert, |f, key| {
                    f.read().expect("no panic").contains(key)
                });
                for (i, case) in ["insert", "present"].into_iter().enumerate() {
                    let case = format!("scalable, {capacity} {}, {case}", shape.name());
                    table.versus(
                        &case,
                        ours[i],
                        "growable-bloom-filter in a lock",
                        theirs[i],
                        None,
                    );
                }
            }
        });
    }
    Ok(())
}
