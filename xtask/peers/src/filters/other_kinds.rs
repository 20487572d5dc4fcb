//! The classic filter against fastbloom, and the Parquet and Guava filters against their originals.

use std::process::Command;

use anyhow::Result;
use bloom::guava::GuavaFilter;
use bloom::parquet::ParquetFilter;
use bloom::{ClassicBloomFilter, Contains, Insert};
use foldhash::fast::FixedState;
use hashkit::mix;
use parquet::bloom_filter::Sbbf;
use parquet::data_type::AsBytes;

use super::ABSENT;
use crate::command::write_lines;
use crate::keys::{KeyList, Shape, count};
use crate::report::{Table, figure, least, nanoseconds_each, seconds};
use crate::tools;

const RATE: f64 = 0.01;
const CASES: [&str; 3] = ["insert", "present", "absent"];

/// Nanoseconds a key for each of [`CASES`].
type Times = [f64; 3];

/// Times a filter that starts empty, given the keys that it gets and as many others.
fn time<F, K>(
    [members, others]: [&[K]; 2],
    empty: impl Fn() -> F,
    insert: impl Fn(&mut F, &[K]) -> usize,
    look_up: impl Fn(&F, &[K]) -> usize,
) -> Times {
    let mut filter = empty();
    let inserting = least(|| {
        filter = empty();
        seconds(|| insert(&mut filter, members)).0
    });
    let asking = |keys: &[K]| nanoseconds_each(keys.len(), || look_up(&filter, keys));
    [inserting * 1e9 / members.len() as f64, asking(members), asking(others)]
}

/// Times one of our filters, key by key and in batches.
fn time_ours<K, F: Insert<K> + Clone>(keys: [&[K]; 2], empty: &F) -> [Times; 2] {
    let one = time(
        keys,
        || empty.clone(),
        |filter, keys| count(keys, |key| matches!(filter.try_insert(key), Ok(true))),
        |filter, keys| count(keys, |key| filter.contains(key)),
    );
    let batch = time(
        keys,
        || empty.clone(),
        |filter, keys| filter.try_insert_many(keys).expect("it takes every key"),
        |filter, keys| Contains::contains_many(filter, keys).count_ones(..),
    );
    [one, batch]
}

fn time_guava_jar<K: ToString>(keys: [&[K]; 2], funnel: &str) -> Result<Times> {
    let path = write_lines("guava-keys", keys.into_iter().flatten().map(K::to_string))?;
    let mut java = Command::new("java");
    java.args(["-Xmx8g", "-cp"]).arg(tools::path("debian/usr/share/java/guava.jar")?);
    let output = tools::output(java.args(["rivals/GuavaTimes.java", &path, funnel]))?;
    Ok(serde_json::from_slice(&output)?)
}

fn compare<'a, K>(table: &Table, shape: Shape, keys: [&[K]; 2]) -> Result<()>
where
    K: Copy + bloom::Key + std::hash::Hash + AsBytes + ToString,
    K: Into<bloom::parquet::Value<'a>> + Into<bloom::guava::Value<'a>>,
{
    let rows = |kind: &str, [one, batch]: [Times; 2], rival: &str, theirs: Times, goal: f64| {
        for (i, case) in CASES.into_iter().enumerate() {
            let mut cells = vec![format!("{kind}, {}, {case}", shape.name())];
            cells.extend([figure(one[i]), figure(batch[i]), rival.into(), figure(theirs[i])]);
            cells.extend(
                [one, batch].map(|ours| table.ratio(rival, theirs[i] / ours[i], Some(goal))),
            );
            table.row(&cells);
        }
    };
    let capacity = keys[0].len();

    let classic = ClassicBloomFilter::new(capacity as u64, RATE)?;
    let fastbloom = time(
        keys,
        || {
            fastbloom::BloomFilter::with_false_pos(RATE)
                .hasher(FixedState::default())
                .expected_items(capacity)
        },
        |filter, keys| count(keys, |key| filter.insert(key)),
        |filter, keys| count(keys, |key| filter.contains(key)),
    );
    rows("classic", time_ours(keys, &classic), "fastbloom", fastbloom, 1.0);

    let parquet = ParquetFilter::new(capacity as u64, RATE)?;
    let sbbf = Sbbf::new_with_num_of_bytes(parquet.size_in_bytes() as usize);
    let insert = |filter: &mut Sbbf, keys: &[K]| {
        keys.iter().for_each(|key| filter.insert(key));
        keys.len()
    };
    let theirs =
        time(keys, || sbbf.clone(), insert, |filter, keys| count(keys, |key| filter.check(key)));
    rows("Parquet", time_ours(keys, &parquet), "`parquet`", theirs, 2.0);

    let guava = time_ours(keys, &GuavaFilter::new(capacity as u64, RATE)?);
    rows("Guava", guava, "Guava's jar", time_guava_jar(keys, shape.name())?, 2.0);
    Ok(())
}

pub fn run() -> Result<()> {
    for (capacity, has_urls) in [(50_000, true), (10_000_000, false)] {
        let table = Table::new(
            &format!("Other kinds, capacity {capacity}, rate 1e-2: ns a key"),
            &["case", "one", "batch", "rival", "rival's", "rival ÷ one", "rival ÷ batch"],
        );
        let numbers = [0..capacity, ABSENT..ABSENT + capacity];
        let integers =
            numbers.clone().map(|numbers| Vec::from_iter(numbers.map(|n| mix(n) as i64)));
        compare(&table, Shape::Integer, integers.each_ref().map(Vec::as_slice))?;
        if has_urls {
            let lists = numbers.map(|numbers| KeyList::new(Shape::Url, numbers));
            let urls = lists.each_ref().map(KeyList::texts);
            compare(&table, Shape::Url, urls.each_ref().map(Vec::as_slice))?;
        }
    }
    Ok(())
}
