//! The other ways to fill and to ask a fixed filter, each beside the plain way.

use anyhow::Result;
use bloom::{BloomFilter, Collector, OwnedBloomView, SharedBloomFilter, Unportable};
use rayon::prelude::*;

use crate::keys::{KeyList, Shape, count, with_keys};
use crate::report::{Table, nanoseconds_each};

pub fn run() -> Result<()> {
    let columns = ["case", "ns a key", "plain way", "its ns", "ratio"];
    let table = Table::new("Other ways to fill and ask a filter, at 1%", &columns);
    for (shape, capacity) in [(Shape::Url, 1_000_000), (Shape::Integer, 50_000_000)] {
        with_keys!(&KeyList::new(shape, 0..capacity).keys(), |keys| {
            let time = |work: &dyn Fn() -> usize| nanoseconds_each(keys.len(), work);
            let row = |case: &str, ours, (name, plain): (&str, f64)| {
                table.versus(
                    &format!("{capacity} {}, {case}", shape.name()),
                    ours,
                    name,
                    plain,
                    None,
                );
            };
            let empty = || BloomFilter::new(capacity, 0.01).expect("a valid plan");
            let plain = ("`insert_many`", time(&|| empty().insert_many(keys)));
            row("`insert_iter`", time(&|| empty().insert_iter(keys.iter())), plain);
            row(
                "`par_extend`, two threads",
                nanoseconds_each(keys.len(), || empty().par_extend(keys.par_iter())),
                plain,
            );
            let collect = || {
                let mut collector = Collector::new(0.01)?;
                collector.extend(keys.iter());
                collector.build()
            };
            row("`Collector`", nanoseconds_each(keys.len(), collect), plain);

            let shared = |insert: fn(&SharedBloomFilter, &_) -> bool| {
                time(&|| {
                    let filter = empty().into();
                    count(keys, |key| insert(&filter, key))
                })
            };
            row(
                "shared `claim`",
                shared(|filter, key| filter.claim(key)),
                ("shared `insert`", shared(|filter, key| filter.insert(key))),
            );

            let mut filter = empty();
            filter.insert_many(keys);
            let view = OwnedBloomView::from_bytes(filter.to_bytes())?;
            let plain = ("`contains`", time(&|| count(keys, |key| filter.contains(key))));
            row("`OwnedBloomView`", time(&|| count(keys, |key| view.contains(key))), plain);
            row(
                "`Unportable`",
                time(&|| count(keys, |key| filter.contains(&Unportable(key)))),
                plain,
            );
            let plain = ("`contains_many`", time(&|| filter.contains_many(keys).count_ones(..)));
            row(
                "`contains_iter`",
                time(&|| filter.contains_iter(keys.iter()).filter(|&found| found).count()),
                plain,
            );
        });
    }
    Ok(())
}
