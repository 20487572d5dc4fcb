//! The Hamming index against gaoya and faiss, on one thread, at 64 bits and distance 3.

use anyhow::{Result, ensure};
use gaoya::simhash::SimHashIndex;
use hashkit::mix;
use simhash::{Fingerprint, Index, Scheme};

use crate::report::{Table, VERSUS, figure, least, nanoseconds_each, seconds};
use crate::tools;

const QUERIES: u64 = 50_000;

/// Each lies up to three bits from an entry.
fn queries(len: u64) -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..QUERIES)
        .map(|_| (0..3).fold(mix(random.u64(..len)), |print, _| print ^ 1 << random.u32(..64)))
        .collect()
}

fn build(len: u64) -> Index {
    let mut index = Index::new(Scheme::DEFAULT, 3);
    index.insert_many((0..len).map(|id| (id, mix(id).into()))).expect("one scheme");
    index
}

fn matches(index: &Index, queries: &[u64]) -> usize {
    queries.iter().map(|&query| index.within(query.into(), 3).expect("one scheme").len()).sum()
}

/// The index, its bytes an entry, and its microseconds a query.
fn measure(len: u64) -> Result<(Index, f64, f64)> {
    let (queries, before) = (queries(len), tools::memory_in_use()?);
    let index = build(len);
    let bytes = (tools::memory_in_use()? - before) / len as f64;
    ensure!(matches(&index, &queries) >= queries.len(), "a match was missed");
    let query = nanoseconds_each(queries.len(), || matches(&index, &queries)) / 1e3;
    Ok((index, bytes, query))
}

pub fn ten_million() -> Result<()> {
    const LEN: u64 = 10_000_000;
    let (index, bytes, query) = measure(LEN)?;
    let (queries, built) = (queries(LEN), least(|| seconds(|| build(LEN)).0));
    let expected = matches(&index, &queries);
    let table =
        Table::new(&format!("Index, ten million entries, {bytes:.0} bytes an entry"), VERSUS);
    let compare = |rival: &str, [their_build, their_query]: [f64; 2]| {
        table.versus("build, s", built, rival, their_build, Some(5.0));
        table.versus("query, µs", query, rival, their_query, Some(3.0));
    };

    let mut quickest_build = f64::INFINITY;
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    for blocks in [4, 5] {
        let mut theirs = SimHashIndex::<u64, u64>::new(blocks, 3);
        let (ids, prints) = (0..LEN).map(|id| (id, mix(id))).unzip();
        let (build, ()) = one_thread.install(|| seconds(|| theirs.par_bulk_insert(ids, prints)));
        // Its bound is exclusive, so it does a little less than we do.
        let query = nanoseconds_each(queries.len(), || {
            queries.iter().map(|query| theirs.query(query).len()).sum::<usize>()
        });
        compare(&format!("gaoya, {blocks} blocks"), [build, query / 1e3]);
        quickest_build = quickest_build.min(build);
    }
    let (entries, asked) = (tools::scratch("entries")?, tools::scratch("queries")?);
    std::fs::write(&entries, Vec::from_iter((0..LEN).flat_map(|id| mix(id).to_le_bytes())))?;
    std::fs::write(&asked, Vec::from_iter(queries.iter().flat_map(|query| query.to_le_bytes())))?;
    for tables in ["4", "2"] {
        let figures = tools::python(&["faiss", &entries, &asked, tables])?;
        ensure!(
            figures[2] as usize == expected,
            "faiss found {} matches, and we {expected}",
            figures[2]
        );
        compare(&format!("faiss, {tables} tables"), [figures[0], figures[1]]);
    }
    let few = &queries[..200];
    let distances = || {
        let nearest =
            few.iter().flat_map(|&query| index.nearest(query.into(), 10).expect("one scheme"));
        nearest.map(|found| found.distance).sum::<u32>()
    };
    let nearest = nanoseconds_each(few.len(), distances) / 1e3;
    std::fs::write(&asked, Vec::from_iter(few.iter().flat_map(|query| query.to_le_bytes())))?;
    let figures = tools::python(&["faiss_nearest", &entries, &asked])?;
    ensure!(figures[2] as u32 == distances(), "faiss found other neighbours");
    for (rival, theirs) in ["faiss, a scan", "faiss, 4 tables"].into_iter().zip(figures) {
        table.versus("nearest ten, µs", nearest, rival, theirs, Some(2.0));
    }
    table.versus(
        "all pairs, s",
        seconds(|| index.pairs(3)).0,
        "gaoya's quickest build",
        quickest_build,
        Some(1.0),
    );
    other_operations(index, &queries)
}

fn other_operations(mut index: Index, queries: &[u64]) -> Result<()> {
    let table = Table::new("Other operations on that index", &["operation", "time"]);
    let each = |name: &str, len: usize, seconds: f64| {
        table.row(&[name.into(), format!("{} µs", figure(seconds * 1e6 / len as f64))])
    };
    let whole =
        |name: &str, seconds: f64| table.row(&[name.into(), format!("{} s", figure(seconds))]);
    let few = || queries[..100].iter().map(|&query| Fingerprint::from(query));
    each(
        "nearest one",
        100,
        seconds(|| few().map(|query| index.nearest(query, 1)).collect::<Vec<_>>()).0,
    );
    each(
        "within 7",
        100,
        seconds(|| few().map(|query| index.within(query, 7)).collect::<Vec<_>>()).0,
    );
    each(
        "within 20, a scan",
        10,
        seconds(|| few().take(10).map(|query| index.within(query, 20)).collect::<Vec<_>>()).0,
    );
    let (save, bytes) = seconds(|| index.to_bytes());
    whole("save", save);
    whole("load", seconds(|| Index::from_bytes(&bytes)).0);

    let fresh = || (1 << 40..(1 << 40) + 1_000_000).map(|id| (id, Fingerprint::from(mix(id))));
    let crawl = || {
        fresh().try_for_each(|(id, print)| {
            index.within(print, 3).and_then(|_| index.insert(id, print)).map(drop)
        })
    };
    each("query and then insert, a million times", 1_000_000, seconds(crawl).0);
    each(
        "remove",
        1_000_000,
        seconds(|| fresh().try_for_each(|(id, print)| index.remove(id, print).map(drop))).0,
    );
    let mut small = build(1_000_000);
    whole("merge into a million", seconds(|| small.union_with(&index)).0);

    for (name, len, print) in [
        ("50,000 with equal low 21 bits", 50_000, (|id| mix(id) << 21) as fn(u64) -> u64),
        ("a million equal", 1_000_000, |_| 7),
    ] {
        let mut skewed = Index::new(Scheme::DEFAULT, 3);
        skewed.insert_many((0..len).map(|id| (id, print(id).into())))?;
        let scan =
            || Vec::from_iter((0..len).filter(|&id| (print(id) ^ print(1)).count_ones() <= 3));
        each(
            &format!("query among {name}"),
            1,
            least(|| seconds(|| skewed.within(print(1).into(), 3)).0),
        );
        each("the same by a plain loop", 1, least(|| seconds(scan).0));
    }
    Ok(())
}

pub fn hundred_million() -> Result<()> {
    const LEN: u64 = 100_000_000;
    let built = seconds(|| build(LEN)).0;
    let (_, bytes, query) = measure(LEN)?;
    let table = Table::new(
        "Index of a hundred million",
        &["build, s", "query, µs", "bytes an entry", "process peak, GB"],
    );
    table.row(&[built, query, bytes, tools::memory("VmHWM")? / 1e9].map(figure));
    Ok(())
}
