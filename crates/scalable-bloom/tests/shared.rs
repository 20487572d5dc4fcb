//! Claims and checkpoints, while threads go on.
#![cfg(all(feature = "std", not(target_family = "wasm"), not(loom)))]

use std::io::Write;
use std::sync::Barrier;

use bloom::SharedBloomFilter;
use scalable_bloom::{ScalableBloomFilter, ScalableBloomView, SharedScalableBloomFilter};

/// Lets threads race through the same keys, and returns how many wins they had in all.
fn wins(keys: u64, claim: impl Fn(u64) -> bool + Sync) -> u64 {
    let start = Barrier::new(4);
    let race = || {
        start.wait();
        (0..keys).filter(|&key| claim(key)).count() as u64
    };
    std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(race)).map(|racer| racer.join().unwrap()).iter().sum()
    })
}

#[test]
fn exactly_one_thread_claims_a_key() {
    let fixed = SharedBloomFilter::new(300_000, 1e-15).unwrap();
    assert_eq!(wins(300_000, |key| fixed.claim(&key)), 300_000);
    let growing = SharedScalableBloomFilter::new(1e-15).unwrap();
    assert_eq!(wins(100_000, |key| growing.claim(&key).unwrap()), 100_000);
    assert_eq!(growing.estimated_count(), 100_000);
}

/// A stream that lets something happen once it has taken the header.
struct Interrupted<F>(Vec<u8>, Option<F>);

impl<F: FnOnce()> Write for Interrupted<F> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.1.take().into_iter().for_each(|meanwhile| meanwhile());
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[test]
fn keys_that_come_during_a_checkpoint_never_overfill_a_stage() {
    for meanwhile in [5000, 50_000] {
        let plain = ScalableBloomFilter::builder(0.01).first_capacity(10_000).build().unwrap();
        let shared = SharedScalableBloomFilter::from(plain);
        shared.insert_iter(0..1000).unwrap();
        let mut stream =
            Interrupted(Vec::new(), Some(|| _ = shared.insert_iter(1000..meanwhile).unwrap()));
        shared.write_to(&mut stream).unwrap();

        let by_view = ScalableBloomView::from_bytes(&stream.0).unwrap().to_filter().unwrap();
        let resumed = SharedScalableBloomFilter::from_bytes(&stream.0).unwrap();
        assert!(resumed.view() == by_view && resumed.contains_iter(0..1000).all(|found| found));
        resumed.insert_iter(-100_000..0).unwrap();
        assert!(resumed.view().stages().all(|stage| !stage.filter.is_overfull()));
    }
}

#[test]
fn it_answers_as_the_plain_filter_does() {
    let mut plain = ScalableBloomFilter::new(0.01).unwrap();
    let mut shared = SharedScalableBloomFilter::from(plain.clone());
    for _ in 0..2 {
        assert!(shared.is_empty());
        assert_eq!(shared.insert_iter(0..5000).unwrap(), plain.insert_iter(0..5000).unwrap());
        assert!(shared.to_bytes() == plain.to_bytes() && shared.clone() == shared);
        assert_eq!(
            [shared.fill(), shared.false_positive_rate()],
            [plain.fill(), plain.false_positive_rate()]
        );
        shared.clear();
        plain.clear();
    }
    shared.set_memory_limit(0);
    assert!(shared.insert_iter(0..5000).unwrap_err().accepted() >= 1024);
}
