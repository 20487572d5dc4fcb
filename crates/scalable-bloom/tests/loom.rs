//! Every interleaving of the shared filter's growth step. Run with `RUSTFLAGS="--cfg loom"`.
#![cfg(loom)]

use loom::sync::Arc;
use scalable_bloom::{ScalableBloomFilter, SharedScalableBloomFilter};

/// Two threads insert two keys each into a filter whose stages hold one, two and four.
fn race(memory_limit: u64, expected: usize) {
    let empty = ScalableBloomFilter::builder(0.01)
        .first_capacity(1)
        .memory_limit(memory_limit)
        .build()
        .unwrap();
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(move || {
        let filter = Arc::new(SharedScalableBloomFilter::from(empty.clone()));
        let insert = |keys: [u64; 2]| {
            let filter = Arc::clone(&filter);
            move || {
                let accepted = keys.into_iter().filter(|key| filter.insert(key).is_ok());
                Vec::from_iter(accepted.inspect(|key| assert!(filter.contains(key))))
            }
        };
        let other = loom::thread::spawn(insert([1, 2]));
        let accepted = [insert([3, 4])(), other.join().unwrap()].concat();

        let filter = filter.to_filter().unwrap();
        assert_eq!((accepted.len(), filter.estimated_count()), (expected, expected as u64));
        assert!(filter.contains_many(&accepted).is_full());
        assert!(filter.stages().all(|stage| stage.filter.estimated_count() == stage.count));
    });
}

#[test]
fn no_key_is_lost_and_no_stage_overfilled() {
    race(u64::MAX, 4);
}

#[test]
fn refused_growth_loses_no_accepted_key() {
    race(128, 3);
}
