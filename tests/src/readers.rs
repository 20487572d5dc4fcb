//! Every reader, given any bytes. Whatever opens is queried, saved, and opened again.

use bloom::guava::GuavaFilter;
use bloom::parquet::ParquetFilter;
use bloom::python_hashes::{PythonHashesFilter, Sizing};
use bloom::{
    BloomFilter, BloomView, ClassicBloomFilter, KeyHasher, Plan, RemovableFilter, Statistics,
};
use neardup::{Batch, Deduplicator, State};
use scalable_bloom::{ExpiringBloomFilter, ScalableBloomFilter, ScalableBloomView};
use seen_core::envelope::{FormatError, Source, kind_of};
use simhash::{Features, Fingerprint, IdfModel, Index, Scheme, SimHasher, Weights};

use crate::examples::{KEYS, SECRET, TEXTS};

/// Opens bytes as a type, by slice and by stream. Gives 1 if that worked, and 0 if not.
macro_rules! open {
    ($type:ty, $bytes:expr, |$value:pat_param| $query:expr) => {{
        let (from_slice, from_stream) = (<$type>::from_bytes($bytes), <$type>::read_from($bytes));
        from_slice.map_or(0, |value| {
            let saved = value.to_bytes();
            assert_eq!(from_stream.expect("a stream opens too").to_bytes(), saved);
            assert_eq!(
                <$type>::from_bytes(&saved).expect("what was saved opens").to_bytes(),
                saved
            );
            let $value = value;
            $query;
            1
        })
    }};
}

macro_rules! query_filter {
    ($filter:expr) => {{
        let found = $filter.contains_many(&KEYS);
        assert!(KEYS.iter().enumerate().all(|(i, key)| found[i] == $filter.contains(key)));
        assert!(
            (0.0..=1.0).contains(&$filter.false_positive_rate())
                && (0.0..=1.0).contains(&$filter.fill())
        );
        $filter.estimated_count();
    }};
}

macro_rules! use_fixed_filter {
    ($filter:expr) => {{
        query_filter!($filter);
        assert!((0.0..=1.0).contains(&$filter.plan().rate_at(1000)));
        $filter.is_overfull();
        $filter.insert_many(&KEYS);
        assert!($filter.contains_many(&KEYS).is_full());
    }};
}

/// Tries every kind of envelope, and returns how many opened.
pub fn envelopes(bytes: &[u8]) -> usize {
    assert_eq!(BloomView::from_bytes(bytes).is_ok(), BloomFilter::from_bytes(bytes).is_ok());
    assert_eq!(
        ScalableBloomView::from_bytes(bytes).is_ok(),
        ScalableBloomFilter::from_bytes(bytes).is_ok()
    );
    if let Ok(view) = BloomView::from_bytes_skipping_body_checksum(bytes, None) {
        query_filter!(view);
    }
    if let Ok((view, rest)) = BloomView::from_prefix(bytes, None) {
        assert_eq!(BloomView::from_bytes(&bytes[..bytes.len() - rest.len()]).ok(), Some(view));
    }
    let keyed =
        BloomFilter::from_bytes_with(bytes, KeyHasher::keyed(SECRET)).map_or(0, |mut filter| {
            use_fixed_filter!(filter);
            1
        });
    keyed
        + open!(BloomFilter, bytes, |mut filter| use_fixed_filter!(filter))
        + open!(ClassicBloomFilter, bytes, |mut filter| use_fixed_filter!(filter))
        + open!(ScalableBloomFilter, bytes, |filter| {
            query_filter!(filter);
            assert_eq!(
                filter.stages().map(|stage| stage.count).sum::<u64>(),
                filter.estimated_count()
            );
        })
        + open!(RemovableFilter, bytes, |mut filter| {
            query_filter!(filter);
            filter.remove_many(&KEYS);
            let accepted =
                filter.insert_many(&KEYS).map_or_else(|full| full.accepted(), |_| KEYS.len());
            assert_eq!(filter.remove_many(&KEYS[..accepted]), accepted);
        })
        + open!(ExpiringBloomFilter, bytes, |mut filter| {
            query_filter!(filter);
            // A file may ask for a first stage of any size.
            filter.set_memory_limit(1 << 20);
            filter.rotate();
            let accepted =
                filter.insert_many(&KEYS).map_or_else(|error| error.accepted(), |_| KEYS.len());
            assert!(filter.contains_many(&KEYS[..accepted]).is_full());
        })
        + open!(Index, bytes, |index| for (id, fingerprint) in index.iter().take(4) {
            assert!(
                index
                    .within(fingerprint, index.radius())
                    .expect("its own scheme")
                    .iter()
                    .any(|found| found.id == id)
            );
        })
        + open!(IdfModel, bytes, |mut model| {
            model.insert(TEXTS[2]);
            let scheme = Scheme::new(model.features(), Weights::Count).expect("its own features");
            SimHasher::with_idf(scheme, model).expect("its own features").fingerprint(TEXTS[0]);
        })
        + open!(State, bytes, |mut state| {
            Deduplicator::new()
                .update(&mut state, Batch::from_texts(&TEXTS), |_| String::new())
                .expect("few records")
        })
}

/// Tries bytes as a store's file, and uses whatever opens. Errors are expected, and only a panic is wrong.
#[cfg(not(target_family = "wasm"))]
pub fn store(bytes: &[u8]) {
    let file = tempfile::NamedTempFile::new().expect("there is a temporary folder");
    std::fs::write(&file, bytes).expect("there is room");
    let Ok(store) = neardup::Store::open(&file, Deduplicator::new()) else { return };
    for text in TEXTS {
        _ = store.add("text 1", text);
    }
    _ = (store.remove("later"), store.ids().take(1000).count(), store.commit(), store.compact());
}

/// Makes both checksums right, so that the fields behind them are reached.
pub fn reseal(bytes: &mut [u8]) {
    let checksum =
        |bytes: &[u8]| KeyHasher::DEFAULT.hash_to_width(bytes, false).low().to_le_bytes();
    let count =
        bytes.get(16..18).map_or(0, |count| usize::from(u16::from_le_bytes([count[0], count[1]])));
    let (header, rest) = bytes.split_at_mut((40 + 8 * count).next_multiple_of(64).min(bytes.len()));
    for part in [header, rest] {
        if let Some((summed, sum)) = part.split_last_chunk_mut() {
            *sum = checksum(summed);
        }
    }
}

/// Also makes the header's body length right.
pub fn reseal_at_this_length(bytes: &mut [u8]) {
    reseal(bytes);
    if let (Err(FormatError::Truncated | FormatError::TrailingBytes), Some(&count)) =
        (kind_of(Source::Bytes(bytes), &[]), bytes.get(16))
    {
        let frame = (40 + 8 * usize::from(count)).next_multiple_of(64) + 8;
        if let Some(body) = bytes.len().checked_sub(frame) {
            bytes[24..32].copy_from_slice(&(body as u64).to_le_bytes());
            reseal(bytes);
        }
    }
}

/// Tries the formats that have no envelope.
pub fn foreign(bytes: &[u8]) {
    macro_rules! use_foreign_filter {
        ($open:expr, $bytes:expr) => {
            if let Ok(mut filter) = $open($bytes) {
                assert_eq!(filter.contains("apple"), !filter.insert("apple"));
                assert_eq!($open(&filter.to_bytes()).expect("what was saved opens"), filter);
            }
        };
    }
    use_foreign_filter!(ParquetFilter::from_bytes, bytes);
    use_foreign_filter!(GuavaFilter::from_bytes, bytes);
    let sizing = Sizing::python_hashes(100, 0.01).expect("a valid sizing");
    let open_python = |bytes: &[u8]| PythonHashesFilter::from_bytes(bytes, sizing);
    use_foreign_filter!(open_python, bytes);

    let (plan, lines) = bytes.split_at(bytes.len().min(32));
    if let Ok(mut filter) = Plan::from_bytes(plan)
        .and_then(|plan| BloomFilter::from_raw_bytes(lines, plan, KeyHasher::DEFAULT))
    {
        use_fixed_filter!(filter);
    }
}

/// Tries JSON as every type that has serde's traits.
pub fn json(json: &[u8]) {
    fn round_trip<T: serde::Serialize + serde::de::DeserializeOwned>(json: &[u8]) {
        if let Ok(value) = serde_json::from_slice::<T>(json) {
            let saved = serde_json::to_vec(&value).expect("it saves");
            assert_eq!(
                serde_json::to_vec(&serde_json::from_slice::<T>(&saved).expect("it opens"))
                    .expect("it saves"),
                saved
            );
        }
    }
    round_trip::<BloomFilter>(json);
    round_trip::<ClassicBloomFilter>(json);
    round_trip::<Plan>(json);
    round_trip::<hashkit::Seed>(json);
    round_trip::<ScalableBloomFilter>(json);
    round_trip::<RemovableFilter>(json);
    round_trip::<ExpiringBloomFilter>(json);
    round_trip::<Index>(json);
    round_trip::<IdfModel>(json);
    round_trip::<Scheme>(json);
    round_trip::<State>(json);
    round_trip::<Fingerprint>(json);
}

/// Tries text as a written fingerprint, and hashes it.
pub fn text(text: &str, bits: u32) {
    let parsed = [
        text.parse(),
        Fingerprint::from_hex(text, bits),
        Fingerprint::from_decimal(text, bits),
        Fingerprint::from_bytes(text.as_bytes(), bits),
    ];
    let schemes = [
        Scheme::DEFAULT,
        Scheme::new(Features::CharNgrams(bits as u8 | 1), Weights::Count).expect("n is odd"),
        Scheme::PYTHON_SIMHASH,
    ];
    let hashed = schemes.map(|scheme| SimHasher::new(scheme).expect("no model").fingerprint(text));
    for fingerprint in parsed.into_iter().flatten().chain(hashed) {
        assert_eq!(fingerprint.to_string().parse().ok(), Some(fingerprint));
        assert_eq!(
            Fingerprint::from_decimal(&fingerprint.to_decimal(), fingerprint.bits()).ok(),
            Some(fingerprint)
        );
    }
}
