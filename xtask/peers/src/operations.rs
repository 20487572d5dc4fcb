//! The filters' other operations.

use anyhow::Result;
use bloom::guava::GuavaFilter;
use bloom::parquet::ParquetFilter;
use bloom::python_hashes::PythonHashesFilter;
use bloom::{
    BloomFilter, BloomView, ClassicBloomFilter, ClassicLayout, ClassicPlan, KeyHasher, Plan, Seed,
};
use scalable_bloom::{ScalableBloomFilter, ScalableBloomView};

use crate::keys::{Shape, count};
use crate::report::{Table, VERSUS, figure, nanoseconds_each};

pub fn run() -> Result<()> {
    whole_filters()?;
    other_filters()
}

fn milliseconds<T>(work: impl FnMut() -> T) -> f64 {
    nanoseconds_each(1_000_000, work)
}

fn whole_filters() -> Result<()> {
    for capacity in [1_000_000, 80_000_000] {
        let mut filter = BloomFilter::new(capacity, 0.01)?;
        filter.extend(0..capacity);
        let mut classic = ClassicBloomFilter::new(capacity, 0.01)?;
        classic.extend(0..1_000_000);
        let mut scalable =
            ScalableBloomFilter::builder(0.01).first_capacity(capacity / 10).build()?;
        scalable.insert_many(&Vec::from_iter(0..capacity / 2))?;
        let (other, other_classic) = (filter.clone(), classic.clone());
        let (bytes, classic_bytes, scalable_bytes) =
            (filter.to_bytes(), classic.to_bytes(), scalable.to_bytes());

        let table =
            Table::new(&format!("Whole filters, {:.1} MB: ms", bytes.len() as f64 / 1e6), VERSUS);
        let mut target = bytes.clone();
        let overwrite = milliseconds(|| std::hint::black_box(&mut target).copy_from_slice(&bytes));
        let in_place =
            |case, ours, goal| table.versus(case, ours, "`copy_from_slice`", overwrite, goal);
        in_place("union", milliseconds(|| filter.union_with(&other)), Some(0.5));
        in_place("union, classic", milliseconds(|| classic.union_with(&other_classic)), Some(0.5));
        in_place("intersection", milliseconds(|| filter.intersect_with(&other)), None);
        in_place("subset", milliseconds(|| filter.is_subset(&other)), None);
        in_place(
            "estimated count, fill, overfull",
            milliseconds(|| filter.estimated_count()),
            None,
        );
        in_place("present rate", milliseconds(|| filter.false_positive_rate()), None);
        in_place("view", milliseconds(|| BloomView::from_bytes(&bytes)), None);
        in_place(
            "view, scalable",
            milliseconds(|| ScalableBloomView::from_bytes(&scalable_bytes)),
            None,
        );
        in_place("write to a stream", milliseconds(|| other.write_to(&mut target[..])), None);
        in_place("clear", milliseconds(|| filter.clear()), None);

        let fresh = |case, ours, bytes: &[u8], goal| {
            table.versus(case, ours, "`to_vec`", milliseconds(|| bytes.to_vec()), goal)
        };
        fresh("load", milliseconds(|| BloomFilter::from_bytes(&bytes)), &bytes, Some(0.5));
        fresh(
            "load from a stream",
            milliseconds(|| BloomFilter::read_from(&bytes[..])),
            &bytes,
            Some(0.5),
        );
        fresh(
            "load, classic",
            milliseconds(|| ClassicBloomFilter::from_bytes(&classic_bytes)),
            &classic_bytes,
            Some(0.5),
        );
        fresh(
            "load, scalable",
            milliseconds(|| ScalableBloomFilter::from_bytes(&scalable_bytes)),
            &scalable_bytes,
            Some(0.5),
        );
        fresh("save", milliseconds(|| other.to_bytes()), &bytes, None);
    }
    Ok(())
}

fn other_filters() -> Result<()> {
    let urls = Vec::from_iter((0..50_000).map(|number| Shape::Url.text(number)));
    let (len, capacity) = (urls.len(), urls.len() as u64);
    let table = Table::new(
        "Other filters and hashers, 50,000 URLs at 1%: ns a key",
        &["filter", "insert", "present"],
    );
    macro_rules! row {
        ($name:expr, $filter:expr, $keys:expr, |$key:ident| $insert:ident / $contains:ident($argument:expr)) => {
            let mut filter = $filter;
            let insert = nanoseconds_each(len, || {
                count($keys, |$key| filter.$insert($argument).into_found())
            });
            let lookup = nanoseconds_each(len, || {
                count($keys, |$key| filter.$contains($argument).into_found())
            });
            table.row(&[$name.into(), figure(insert), figure(lookup)]);
        };
        ($name:expr, $filter:expr) => {
            row!($name, $filter, &urls, |key| insert / contains(key));
        };
    }
    let blocked = BloomFilter::builder(Plan::new(capacity, 0.01)?);
    row!("blocked", blocked.build()?);
    row!("blocked, seeded", blocked.seed(7).build()?);
    row!("blocked, keyed", blocked.hasher(KeyHasher::keyed([7; 16])).build()?);
    row!("blocked, SHA-256", blocked.hasher(KeyHasher::sha256(Seed::DEFAULT)).build()?);
    row!("blocked, MD5", blocked.hasher(KeyHasher::md5(Seed::DEFAULT)).build()?);
    let hashes = Vec::from_iter(urls.iter().map(|url| KeyHasher::DEFAULT.hash(url)));
    row!("blocked, hashed before", blocked.build()?, &hashes, |hash| insert_hash
        / contains_hash(*hash));
    row!("classic", ClassicBloomFilter::new(capacity, 0.01)?);
    row!(
        "partitioned",
        ClassicBloomFilter::builder(ClassicPlan::new(capacity, 0.01, ClassicLayout::Partitioned)?)
            .build()?
    );
    row!("Parquet", ParquetFilter::new(capacity, 0.01)?);
    row!("Guava", GuavaFilter::new(capacity, 0.01)?);
    row!("python-hashes", PythonHashesFilter::new(capacity, 0.01)?);

    let mut filter = blocked.build()?;
    filter.insert_many(&urls);
    let bytes = filter.to_bytes();
    let view = BloomView::from_bytes(&bytes)?;
    table.row(&[
        "view".into(),
        String::new(),
        figure(nanoseconds_each(len, || count(&urls, |url| view.contains(url)))),
    ]);

    let table = Table::new("Planning: µs", &["plan", "time"]);
    let row = |name: &str, nanoseconds: f64| table.row(&[name.into(), figure(nanoseconds / 1e3)]);
    row("16 keys at 1e-3", nanoseconds_each(1, || Plan::new(16, 1e-3)));
    row("a million keys at 1e-2", nanoseconds_each(1, || Plan::new(1_000_000, 1e-2)));
    row("a million keys at 1e-9", nanoseconds_each(1, || Plan::new(1_000_000, 1e-9)));
    row("the most keys in 1 MiB", nanoseconds_each(1, || Plan::largest_within(1 << 20, 1e-2)));
    row(
        "classic, a million keys at 1e-2",
        nanoseconds_each(1, || ClassicPlan::new(1_000_000, 1e-2, ClassicLayout::Plain)),
    );
    Ok(())
}

/// Lets one macro time calls that can fail and calls that cannot.
trait Answer {
    fn into_found(self) -> bool;
}

impl Answer for bool {
    fn into_found(self) -> bool {
        self
    }
}

impl Answer for Result<bool, bloom::Error> {
    fn into_found(self) -> bool {
        self.expect("the filter's own hasher")
    }
}
