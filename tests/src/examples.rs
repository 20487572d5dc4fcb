//! A small value of every saved kind. `golden/` holds each as the release that brought it saved it.

use std::net::{Ipv6Addr, SocketAddrV6};
use std::time::Duration;

use bloom::{
    BloomFilter, ClassicBloomFilter, ClassicLayout, ClassicPlan, Key, KeyHasher, Plan,
    RemovableFilter, RemovablePlan, Seed,
};
use neardup::{Batch, Deduplicator, State};
use scalable_bloom::{ExpiringBloomFilter, ScalableBloomFilter};
use seen_passages::Trimmer;
use simhash::{Features, IdfModel, Index, Scheme, SimHasher};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The keyed filter's secret.
pub const SECRET: [u8; 16] = *b"0123456789abcdef";

/// What every example filter holds: each form of key, and each length that XXH3 treats apart.
pub const KEYS: [&dyn Key; 12] = [
    &"",
    &"abc",
    &"apple",
    &"布隆过滤",
    &[7u8; 100],
    &[7u8; 200],
    &[7u8; 300],
    &0,
    &-1,
    &u64::MAX,
    &u128::MAX,
    &("a", (1, "b")),
];

/// One of each form of key that is not among those.
pub const MORE_KEYS: [&dyn Key; 8] = [
    &None::<u8>,
    &Some("a"),
    &[1, 256],
    &0.1,
    &f64::NAN,
    &-1e30,
    &Duration::from_millis(1500),
    &SocketAddrV6::new(Ipv6Addr::LOCALHOST, 80, 0, 2),
];

/// What every example of texts holds.
pub const TEXTS: [&str; 4] = [
    "The night ferry to the islands leaves at nine.",
    "The night ferry to the islands leaves at nine, weather permitting.",
    "图书馆从下周起延长开放时间。図書館は来週から開館時間を延長します。",
    "",
];

/// Returns each example's file name and bytes.
///
/// # Errors
/// Fails only if a library refuses an example, which is a bug.
pub fn saved() -> Result<Vec<(&'static str, Vec<u8>)>> {
    let blocked = |rate, hasher| -> Result<_> {
        let mut filter = BloomFilter::builder(Plan::new(200, rate)?).hasher(hasher).build()?;
        filter.extend(KEYS);
        Ok(filter.to_bytes())
    };
    let classic = |layout, hasher| -> Result<_> {
        let mut filter = ClassicBloomFilter::builder(ClassicPlan::new(20, 1e-3, layout)?)
            .hasher(hasher)
            .build()?;
        filter.extend(KEYS);
        Ok(filter.to_bytes())
    };
    let index = |scheme| -> Result<_> {
        let mut index = Index::new(scheme, 3);
        index.insert_many((0..).zip(SimHasher::new(scheme)?.fingerprint_many(&TEXTS)))?;
        Ok(index.to_bytes())
    };
    let mut scalable =
        ScalableBloomFilter::builder(1e-3).first_capacity(2).memory_limit(1 << 20).build()?;
    scalable.insert_many(&KEYS)?;
    let removable = |rate| -> Result<_> {
        let mut filter = RemovableFilter::builder(RemovablePlan::new(30, rate)?).seed(7).build()?;
        // So many copies of one key overflow its buckets.
        filter.insert_iter(KEYS.into_iter().chain(MORE_KEYS).chain([KEYS[0]; 10]))?;
        Ok(filter.to_bytes())
    };
    let mut expiring = ExpiringBloomFilter::builder(4, 1e-3).first_capacity(4).build()?;
    expiring.insert_many(&KEYS)?;
    expiring.rotate();
    expiring.rotate();
    expiring.insert_many(&MORE_KEYS)?;
    let mut fastest = BloomFilter::builder(Plan::fastest(200, 1e-4)?).build()?;
    fastest.extend(KEYS);
    let mut model = IdfModel::new(Features::WordsAndPairs)?;
    model.insert_many(&TEXTS[..2]);
    let mut state = State::new();
    Deduplicator::new()
        .update(&mut state, Batch::from_texts(&TEXTS), |position| format!("text {position}"))?;

    Ok(vec![
        ("bloom", blocked(0.01, KeyHasher::DEFAULT)?),
        ("bloom-few-lanes", blocked(0.3, KeyHasher::DEFAULT)?),
        ("bloom-seeded-wide", blocked(1e-17, KeyHasher::xxh3(Seed::new(7)))?),
        ("bloom-keyed", blocked(1e-6, KeyHasher::keyed(SECRET))?),
        ("bloom-fastest", fastest.to_bytes()),
        ("classic", classic(ClassicLayout::Plain, KeyHasher::DEFAULT)?),
        ("classic-sha256", classic(ClassicLayout::Plain, KeyHasher::sha256(Seed::new(7)))?),
        (
            "classic-partitioned-md5",
            classic(ClassicLayout::Partitioned, KeyHasher::md5(Seed::new(7)))?,
        ),
        ("scalable", scalable.to_bytes()),
        ("index-64", index(Scheme::DEFAULT)?),
        ("index-96", index(Scheme::PYTHON_HASHES)?),
        ("index-256", index(Scheme::DEFAULT.with_bits(256)?.with_seed(7)?)?),
        ("idf", model.to_bytes()),
        ("state-2", state.to_bytes()),
        ("removable", removable(1e-3)?),
        ("removable-wide", removable(1e-16)?),
        ("expiring", expiring.to_bytes()),
        ("trimmer", trimmer()?.to_bytes()),
    ])
}

/// Returns a trimmer that has had [`TEXTS`], named by their positions. It starts from an empty filter
/// with a trimmer's seed, since a new one takes 400 kB.
fn trimmer() -> Result<Trimmer> {
    let seed = u64::from_be_bytes(*b"passages");
    let empty = ScalableBloomFilter::builder(1e-9).first_capacity(4).seed(seed).build()?;
    let mut trimmer = Trimmer::from_bytes(&empty.to_bytes())?;
    trimmer.trim_named(&["0", "1", "2", "3"], &TEXTS)?;
    Ok(trimmer)
}

/// The text that the example store gets, besides the records of the first release's state.
pub const LATER_TEXT: &str = "Ünïcode, 5 mg + €3.50 — 爲 ｶﾀｶﾅ ภาษาไทย 한국어 ذَهَبَ don't os.path 😀";

/// Returns the bytes of a store that has both kinds of record, and one that was removed.
///
/// # Errors
/// Fails if there is no temporary folder.
#[cfg(not(target_family = "wasm"))]
pub fn store() -> Result<Vec<u8>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, include_bytes!("../golden/state.seen"))?;
    let store = neardup::Store::open(&file, Deduplicator::new())?;
    store.add("later", LATER_TEXT)?;
    store.remove("text 2")?;
    store.commit()?;
    Ok(std::fs::read(&file)?)
}
