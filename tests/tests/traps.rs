//! Code that looks right must be right, or fail early and clearly.
//!
//! The two mistakes that fail to compile are tested in the docs of `bloom::batch::refuse_bytes` and
//! `hashkit::Hashed::assume_random`.

use std::error::Error;
use std::io;

use bloom::parquet::ParquetFilter;
use bloom::{
    BloomFilter, BloomView, ClassicBloomFilter, ClassicLayout, ClassicPlan, Hashed, Insert, Key,
    KeyHash, KeyHasher, Plan, RemovableFilter, RemovablePlan, Seed, SharedBloomFilter, Sink,
};
use scalable_bloom::{ExpiringBloomFilter, ScalableBloomFilter, SharedScalableBloomFilter};
use seen_tests::examples::SECRET;
use serde_json::{from_str, to_string};
use simhash::{Fingerprint, Scheme, SimHasher};

/// Runs a body on the builder of each kind of filter.
macro_rules! each_builder {
    (|$builder:ident| $body:expr) => {
        each_builder!(@ $builder, $body,
            BloomFilter::builder(Plan::new(500, 1e-6).unwrap()),
            ClassicBloomFilter::builder(ClassicPlan::new(500, 1e-6, ClassicLayout::Plain).unwrap()),
            RemovableFilter::builder(RemovablePlan::new(500, 1e-6).unwrap()),
            ScalableBloomFilter::builder(1e-6),
            ExpiringBloomFilter::builder(3, 1e-6))
    };
    (@ $builder:ident, $body:expr, $($start:expr),+) => {$({
        let $builder = $start;
        $body;
    })+};
}

#[test]
fn serde_refuses_a_filter_that_it_could_not_read_back() {
    let keyed = KeyHasher::keyed(SECRET);
    let check = |result: serde_json::Result<String>| {
        assert!(result.unwrap_err().to_string().contains("to_bytes"));
    };
    each_builder!(|builder| {
        check(to_string(&builder.hasher(keyed).build().unwrap()));
        let seeded = builder.seed(7).build().unwrap();
        let copies = [from_str(&to_string(&seeded).unwrap()).unwrap(), seeded];
        assert_eq!(copies[0], copies[1]);
    });
    let fixed = BloomFilter::builder(Plan::new(9, 0.1).unwrap()).hasher(keyed).build().unwrap();
    check(to_string(&SharedBloomFilter::from(fixed)));
    let growing = ScalableBloomFilter::builder(0.1).hasher(keyed).build().unwrap();
    check(to_string(&SharedScalableBloomFilter::from(growing)));
}

#[test]
fn a_seed_is_never_dropped() {
    let keyed = KeyHasher::keyed(SECRET);
    each_builder!(|builder| {
        let message = builder.seed(1).hasher(keyed).build().unwrap_err().to_string();
        assert!(message.contains("`.seed()` after `.hasher()`"), "{message}");
        let filter = builder.hasher(keyed).seed(1).build().unwrap();
        assert_eq!(*filter.hasher(), keyed.with_seed(Seed::new(1)));
    });
}

#[test]
fn batches_take_hashes_for_their_keys() {
    let keys = Vec::from_iter((0..500).map(|key| format!("user:{key}")));
    each_builder!(|builder| {
        let [mut by_hash, mut by_key] = [(); 2].map(|()| builder.seed(7).build().unwrap());
        let hashes: Vec<KeyHash> = keys.iter().map(|key| by_hash.hasher().hash(key)).collect();
        by_hash.try_insert_many(&hashes).unwrap();
        by_key.try_insert_many(&keys).unwrap();
        assert!(by_hash == by_key && by_key.contains_many(&hashes).is_full());
    });
}

#[test]
fn checked_bytes_notice_another_plan_or_hasher() {
    let plan = Plan::new(100, 1e-4).unwrap();
    let twin = Plan::largest_within(plan.size_in_bytes(), 0.1).unwrap();
    assert_eq!(plan.size_in_bytes(), twin.size_in_bytes());
    let mut filter = BloomFilter::builder(plan).build().unwrap();
    filter.extend(0..100);
    let mut bytes = filter.to_checked_bytes();
    assert_eq!(bytes.len() as u64, plan.size_in_bytes() + 8);
    assert_eq!(BloomFilter::from_checked_bytes(&bytes, plan, KeyHasher::DEFAULT).unwrap(), filter);

    let is_refused = |bytes: &[u8], plan, hasher| {
        matches!(
            BloomView::from_checked_bytes(bytes, plan, hasher),
            Err(bloom::Error::OtherPlanOrHasher)
        )
    };
    assert!(is_refused(&bytes, twin, KeyHasher::DEFAULT));
    assert!(is_refused(&bytes, plan, KeyHasher::xxh3(Seed::new(1))));
    bytes[0] ^= 1;
    assert!(is_refused(&bytes, plan, KeyHasher::DEFAULT));
}

#[test]
fn a_key_that_is_an_id_keeps_the_rate() {
    struct User(u64);

    impl Key for User {
        fn feed(&self, sink: Sink<'_>) -> Hashed {
            self.0.feed(sink)
        }
    }

    let mut filter = BloomFilter::new(10_000, 0.01).unwrap();
    filter.extend((0..10_000).map(User));
    assert!(
        filter.contains_iter((10_000..110_000).map(User)).filter(|&found| found).count() < 1200
    );
}

#[test]
fn serde_keeps_what_a_fingerprint_knows() {
    let reopen = |fingerprint| from_str::<Fingerprint>(&to_string(&fingerprint).unwrap()).unwrap();
    let of = |scheme, text| SimHasher::new(scheme).unwrap().fingerprint(text);
    let [ours, python] =
        [Scheme::DEFAULT, Scheme::PYTHON_SIMHASH].map(|scheme| of(scheme, "a text"));
    assert!(reopen(ours).distance(python).is_err() && reopen(ours).distance(ours).unwrap() == 0);
    assert!(reopen(ours).has_features() && !reopen(of(Scheme::DEFAULT, "?!")).has_features());

    // The bare digits are what 0.6 wrote.
    let bare: Fingerprint = from_str(&format!("\"{ours}\"")).unwrap();
    assert!(bare == ours && bare.distance(python).is_ok() && reopen(bare) == bare);
    assert!(from_str::<Fingerprint>("\"ff;scheme=z\"").is_err());
}

#[test]
fn a_failed_read_is_in_the_chain_of_sources() {
    struct Unplugged;

    impl io::Read for Unplugged {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::new(io::ErrorKind::NotConnected, "unplugged"))
        }
    }

    let errors: [Box<dyn Error>; 6] = [
        BloomFilter::read_from(Unplugged).unwrap_err().into(),
        RemovableFilter::read_from(Unplugged).unwrap_err().into(),
        ScalableBloomFilter::read_from(Unplugged).unwrap_err().into(),
        ExpiringBloomFilter::read_from(Unplugged).unwrap_err().into(),
        simhash::Index::read_from(Unplugged).unwrap_err().into(),
        neardup::State::read_from(Unplugged).unwrap_err().into(),
    ];
    for error in errors {
        let mut chain = std::iter::successors(Some(&*error), |&error| error.source());
        let cause = chain.find_map(|error| error.downcast_ref::<io::Error>());
        assert_eq!(cause.map(io::Error::kind), Some(io::ErrorKind::NotConnected));
        assert!(error.to_string().contains("unplugged"));
    }
}

#[test]
fn a_parquet_filter_has_a_size_that_arrow_reads() {
    for capacity in [1, 500, 12_345, 1_000_000] {
        let [size, least] = [ParquetFilter::new, ParquetFilter::smallest]
            .map(|new| new(capacity, 0.01).unwrap().size_in_bytes());
        assert_eq!(size, least.next_power_of_two());
    }
    assert_eq!(ParquetFilter::new(100_000_000, 0.01).unwrap().size_in_bytes(), 128 << 20);
    assert!(ParquetFilter::new(110_000_000, 0.01).is_err());
}

#[test]
fn a_parquet_filter_is_read_from_the_middle_of_a_file() {
    let mut filter = ParquetFilter::new(100, 0.01).unwrap();
    filter.insert("apple");
    let rest_of_file = [filter.to_bytes(), vec![0xff; 100]].concat();
    assert_eq!(ParquetFilter::from_bytes(&rest_of_file).unwrap(), filter);
}
