//! Files and fingerprints that users hold must keep their meaning, so nothing in `golden/` changes.

use bloom::guava::{GuavaFilter, Value};
use bloom::parquet::ParquetFilter;
use bloom::{BloomFilter, ClassicBloomFilter, KeyHasher, RemovableFilter, Seed};
use neardup::{Batch, Deduplicator, Original, State};
use scalable_bloom::{ExpiringBloomFilter, ScalableBloomFilter};
use seen_tests::examples::{self, KEYS, MORE_KEYS, SECRET, TEXTS};
use simhash::{Features, IdfModel, Index, Scheme, SimHasher, Weights};

macro_rules! golden {
    ($($name:literal),+; $extension:literal) => {
        [$(include_bytes!(concat!("../golden/", $name, $extension)).as_slice()),+]
    };
}

const BLOCKED: [&[u8]; 5] = golden!("bloom", "bloom-few-lanes", "bloom-seeded-wide", "bloom-keyed", "bloom-fastest"; ".seen");
const CLASSIC: [&[u8]; 3] =
    golden!("classic", "classic-sha256", "classic-partitioned-md5"; ".seen");
const SCALABLE: [&[u8]; 1] = golden!("scalable"; ".seen");
const INDEXES: [&[u8]; 3] = golden!("index-64", "index-96", "index-256"; ".seen");
const OTHERS: [&[u8]; 2] = golden!("idf", "state-2"; ".seen");
const FORGETTING: [&[u8]; 3] = golden!("removable", "removable-wide", "expiring"; ".seen");
const TRIMMER: [&[u8]; 1] = golden!("trimmer"; ".seen");
/// Versions that still open, but that are no longer written.
const FORMER: [&[u8]; 1] = golden!("state"; ".seen");

#[test]
fn every_platform_saves_the_same_bytes() {
    let (saved, golden) = (
        examples::saved().unwrap(),
        [&BLOCKED[..], &CLASSIC, &SCALABLE, &INDEXES, &OTHERS, &FORGETTING, &TRIMMER].concat(),
    );
    assert_eq!(saved.len(), golden.len());
    for ((name, bytes), golden) in saved.iter().zip(golden) {
        assert!(bytes == golden, "{name}");
    }
}

#[test]
fn saved_filters_find_their_keys() {
    macro_rules! check {
        ($filter:expr) => {
            let filter = $filter.unwrap();
            assert!(filter.contains_many(&KEYS).is_full() && !filter.contains("absent"));
        };
    }
    for bytes in BLOCKED[..3].iter().chain(&BLOCKED[4..]) {
        check!(BloomFilter::from_bytes(bytes));
    }
    check!(BloomFilter::from_bytes_with(BLOCKED[3], KeyHasher::keyed(SECRET)));
    for bytes in CLASSIC {
        check!(ClassicBloomFilter::from_bytes(bytes));
    }
    check!(ScalableBloomFilter::from_bytes(SCALABLE[0]));
    for bytes in &FORGETTING[..2] {
        check!(RemovableFilter::from_bytes(bytes));
        assert_eq!(
            RemovableFilter::from_bytes(bytes).unwrap().remove_many(&MORE_KEYS),
            MORE_KEYS.len()
        );
    }
    check!(ExpiringBloomFilter::from_bytes(FORGETTING[2]));
}

#[test]
fn checked_bytes_and_serialised_fingerprints() {
    let checked = BloomFilter::from_bytes(BLOCKED[0]).unwrap().to_checked_bytes();
    assert_eq!(u64::from_le_bytes(*checked.last_chunk().unwrap()), 6963933253979956300);
    let fingerprints = SimHasher::default().fingerprint_many(&[TEXTS[0], ""]);
    assert_eq!(
        serde_json::to_string(&fingerprints).unwrap(),
        r#"["6a9f04451209c9f7;scheme=ee98830f","2d06800538d394c2;scheme=ee98830f;featureless"]"#
    );
}

#[test]
fn saved_indexes_and_states_find_their_texts() {
    for index in INDEXES.map(|bytes| Index::from_bytes(bytes).unwrap()) {
        let fingerprints = SimHasher::new(index.scheme()).unwrap().fingerprint_many(&TEXTS);
        assert!(
            (0..)
                .zip(fingerprints)
                .all(|(id, fingerprint)| index.within(fingerprint, 0).unwrap()[0].id == id)
        );
    }
    for state in [FORMER[0], OTHERS[1]].map(|bytes| State::from_bytes(bytes).unwrap()) {
        let verdicts = Deduplicator::new().check(&state, &Batch::from_texts(&TEXTS)).unwrap();
        assert_eq!(
            Vec::from_iter(verdicts.iter().map(|verdict| Some(verdict.duplicate()?.of))),
            [Some(0), Some(0), Some(1), None].map(|position| position.map(Original::InState))
        );
        assert_eq!((state.len(), state.name(0)), (3, Some("text 1")));
    }
}

/// The store's index rests on tokens and sketches, so this also fails if those change.
#[test]
#[cfg(not(target_family = "wasm"))]
fn a_saved_store_finds_its_texts_and_is_written_alike() {
    let [bytes] = golden!("store"; ".seen");
    assert!(examples::store().unwrap() == bytes);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let store = neardup::Store::open(&file, Deduplicator::new()).unwrap();
    let found = TEXTS
        .into_iter()
        .chain([examples::LATER_TEXT])
        .map(|text| store.check(&format!("{text} ¿")).unwrap().map(|found| found.id));
    assert!(found.eq(
        [Some("text 1"), Some("text 1"), None, None, Some("later")].map(|id| id.map(String::from))
    ));
}

#[test]
fn a_saved_trimmer_knows_its_paragraphs_and_their_records() {
    let mut trimmer = seen_passages::Trimmer::from_bytes(TRIMMER[0]).unwrap();
    let texts = [TEXTS[1], TEXTS[2], examples::LATER_TEXT];
    let trimmed = trimmer.trim_named(&["1", "another", "later"], &texts).unwrap();
    assert!(trimmed.iter().map(|text| text.is_emptied()).eq([false, true, false]));
}

#[test]
fn fingerprints_of_every_scheme() {
    let own = [Features::WordsAndPairs, Features::CharNgrams(4), Features::WordNgrams(3)].map(
        |features| {
            [Weights::Set, Weights::Count].map(|weights| Scheme::new(features, weights).unwrap())
        },
    );
    let widest = Scheme::DEFAULT.with_bits(256).unwrap();
    let schemes = Scheme::names()
        .map(|name| name.parse().unwrap())
        .chain(own.concat())
        .chain([widest, widest.with_seed(7).unwrap()]);
    let weighted = SimHasher::with_idf(Scheme::DEFAULT, IdfModel::from_bytes(OTHERS[0]).unwrap());
    let texts = [
        TEXTS[1],
        TEXTS[2],
        "한국어 문장, ภาษาไทยง่าย, हिन्दी ΣΟΦΟΣ Ｗｉｄｅ cafe\u{301} internationalisation",
        "😀?",
    ];

    let mut table = String::new();
    for hasher in schemes.map(SimHasher::new).chain([weighted]) {
        table += &(Vec::from_iter(
            hasher.unwrap().fingerprint_many(&texts).iter().map(ToString::to_string),
        )
        .join(" ")
            + "\n");
    }
    assert!(table == include_str!("../golden/fingerprints.txt"), "\n{table}");
}

/// Fails if a new Rust or a new library changes how any character of Unicode 16 is read.
#[test]
fn the_meaning_of_every_character() {
    use regex_syntax::hir::{Class, HirKind};
    let HirKind::Class(Class::Unicode(assigned)) =
        regex_syntax::parse(r"\p{Age=16.0}").unwrap().into_kind()
    else {
        unreachable!()
    };
    let text = String::from_iter(
        assigned
            .iter()
            .flat_map(|range| range.start()..=range.end())
            .flat_map(|c| [' ', 'a', c, 'b']),
    );
    let words = KeyHasher::DEFAULT.hash(&simhash::words(&text).join(" ")).to_u128();
    assert_eq!(format!("{words:032x}"), "eea9c33333508d91667a2271e9b67a40");
}

#[test]
fn derived_seeds() {
    assert_eq!(Seed::new(7).derive("shard").get(), 13920512845885539768);
}

#[test]
fn files_that_guava_wrote() {
    let texts = Vec::from_iter((-50..50).map(|i| format!("布隆 {i}")));
    let values: [Vec<Value<'_>>; 4] = [
        texts.iter().map(Value::from).collect(),
        texts.iter().map(|text| Value::Utf16(text)).collect(),
        (-50..50).map(Value::Int).collect(),
        (-50..50).map(Value::Long).collect(),
    ];
    for (bytes, values) in golden!("guava-utf8", "guava-utf16", "guava-int", "guava-long"; ".bin")
        .into_iter()
        .zip(values)
    {
        let theirs = GuavaFilter::from_bytes(bytes).unwrap();
        let mut ours = GuavaFilter::with_size(theirs.bits(), theirs.hashes()).unwrap();
        values.iter().for_each(|&value| _ = ours.insert(value));
        assert!(values.iter().all(|&value| theirs.contains(value)) && ours.to_bytes() == bytes);

        let obsolete = [&[0], &bytes[1..]].concat();
        assert!(
            GuavaFilter::from_bytes(&obsolete)
                .unwrap_err()
                .to_string()
                .contains("MURMUR128_MITZ_32")
        );
        assert!((0..bytes.len()).all(|len| GuavaFilter::from_bytes(&bytes[..len]).is_err()));
    }
    assert!(
        GuavaFilter::from_bytes(&[1, 7, 0x7f, 0xff, 0xff, 0xff]).is_err()
            && GuavaFilter::from_bytes(&[1, 7, 0, 0, 0, 0]).is_err()
    );
}

#[test]
fn foreign_batches_answer_like_single_values() {
    fn check<F: bloom::Insert<i64> + Clone + PartialEq>(empty: F) {
        let (mut single, mut batch) = (empty.clone(), empty);
        let values = Vec::from_iter((0..700).map(|i| i % 500));
        let new = values.iter().filter(|value| single.try_insert(value).unwrap()).count();
        assert!(batch.try_insert_many(&values).unwrap() == new && batch == single);
        let asked = Vec::from_iter(0..3000);
        let found = batch.contains_many(&asked);
        assert!(asked.iter().enumerate().all(|(i, value)| found[i] == single.contains(value)));
        assert!((500..1000).contains(&found.count_ones(..)));
    }
    check(GuavaFilter::new(500, 0.05).unwrap());
    check(ParquetFilter::with_size_in_bytes(15 * 32).unwrap());
}

#[test]
fn a_file_that_parquet_wrote() {
    let [bytes] = golden!("parquet"; ".bin");
    let mut ours = ParquetFilter::with_size_in_bytes(1024).unwrap();
    for i in -50..50 {
        let text = format!("布隆 {i}");
        for value in [
            i.into(),
            i64::from(i).into(),
            (i as f32 / 4.0).into(),
            (f64::from(i) / 4.0).into(),
            bloom::parquet::Value::from(&text),
        ] {
            ours.insert(value);
            assert!(ours.contains(value));
        }
    }
    assert!(ours.to_bytes() == bytes && ParquetFilter::from_bytes(bytes).unwrap() == ours);

    assert!((0..bytes.len()).all(|len| ParquetFilter::from_bytes(&bytes[..len]).is_err()));
    for at in 0..16 {
        let mut changed = bytes.to_vec();
        changed[at] ^= 0x30;
        assert!(ParquetFilter::from_bytes(&changed).is_err());
    }
    let obsolete = [&[0, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], &bytes[16..]].concat();
    assert!(ParquetFilter::from_bytes(&obsolete).is_err());
    assert!(ParquetFilter::new(1000, 1e-9).is_err() && ParquetFilter::new(1 << 40, 0.01).is_err());
    assert_eq!(
        ParquetFilter::smallest(1_000_000, 0.01).unwrap().size_in_bytes() * 8 / 10_000,
        1052
    );
}
