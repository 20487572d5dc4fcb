//! The removable filter against qfilter and cuckoofilter, and the expiring one against rings of
//! rivals' filters.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash, Hasher};

use anyhow::Result;
use bloom::{Key, RemovableFilter};
use cuckoofilter::CuckooFilter;
use foldhash::fast::{FixedState, FoldHasher};
use growable_bloom_filter::GrowableBloom;
use scalable_bloom::ExpiringBloomFilter;

use crate::keys::{KeyList, Shape, count, with_keys};
use crate::report::{Table, VERSUS, figure, least, nanoseconds_each, seconds};

const RATE: f64 = 1e-3;

/// foldhash for cuckoofilter, which makes its hasher by `Default`.
struct Fold(FoldHasher<'static>);

impl Default for Fold {
    #[inline]
    fn default() -> Self {
        Self(FixedState::default().build_hasher())
    }
}

impl Hasher for Fold {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    #[inline]
    fn write_u64(&mut self, value: u64) {
        self.0.write_u64(value);
    }

    #[inline]
    fn write_usize(&mut self, value: usize) {
        self.0.write_usize(value);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0.finish()
    }
}

/// A filter's nanoseconds a key to insert, find, miss and remove, and its measured rate.
struct Costs([f64; 4], f64);

/// Times a filter. Each operation takes all its keys, and returns for how many it said yes.
fn costs<F, K>(
    [present, absent]: [&[K]; 2],
    empty: impl Fn() -> F,
    insert: impl Fn(&mut F, &[K]) -> usize,
    contains: impl Fn(&F, &[K]) -> usize,
    remove: impl Fn(&mut F, &[K]) -> usize,
) -> Costs {
    let (mut filter, len) = (empty(), present.len());
    let each = |seconds: f64| seconds * 1e9 / len as f64;
    let mut removal = f64::INFINITY;
    let insertion = least(|| {
        let time = seconds(|| insert(&mut filter, present)).0;
        removal = removal.min(seconds(|| remove(&mut filter, present)).0);
        time
    });
    insert(&mut filter, present);
    let [found, missed] =
        [present, absent].map(|keys| nanoseconds_each(len, || contains(&filter, keys)));
    Costs(
        [each(insertion), found, missed, each(removal)],
        contains(&filter, absent) as f64 / len as f64,
    )
}

fn removable_rows<K: Key + Hash>(shape: Shape, keys: [&[K]; 2]) {
    let capacity = keys[0].len();
    let ours = || RemovableFilter::new(capacity as u64, RATE).expect("a valid plan");
    let one = costs(
        keys,
        ours,
        |filter, keys| count(keys, |key| filter.insert(key) == Ok(true)),
        |filter, keys| count(keys, |key| filter.contains(key)),
        |filter, keys| count(keys, |key| filter.remove(key)),
    );
    let batch = costs(
        keys,
        ours,
        |filter, keys| filter.insert_many(keys).expect("there is room"),
        |filter, keys| filter.contains_many(keys).count_ones(..),
        RemovableFilter::remove_many,
    );
    let new_quotient = || qfilter::Filter::new(capacity as u64, RATE).expect("a valid plan");
    let quotient = costs(
        keys,
        new_quotient,
        |filter, keys| count(keys, |key| filter.insert_duplicated(key).is_ok()),
        |filter, keys| count(keys, |key| filter.contains(key)),
        |filter, keys| count(keys, |key| filter.remove(key)),
    );
    let new_cuckoo = || CuckooFilter::<Fold>::with_capacity(capacity);
    let cuckoo = costs(
        keys,
        new_cuckoo,
        |filter, keys| count(keys, |key| filter.add(key).is_ok()),
        |filter, keys| count(keys, |key| filter.contains(key)),
        |filter, keys| count(keys, |key| filter.delete(key)),
    );

    let sizes = [
        ours().plan().size_in_bytes() as usize,
        new_quotient().memory_usage(),
        new_cuckoo().memory_usage(),
    ];
    let [seen, qfilter, cuckoofilter] =
        [(&one, sizes[0]), (&quotient, sizes[1]), (&cuckoo, sizes[2])].map(|(costs, size)| {
            format!("{:.1e} in {:.1}", costs.1, 8.0 * size as f64 / capacity as f64)
        });
    let table = Table::new(
        &format!(
            "Removable filter, {capacity} {}: ns a key (measured rates in bits a key: seen {seen}, qfilter {qfilter}, cuckoofilter {cuckoofilter})",
            shape.name()
        ),
        &[
            "case",
            "one",
            "batch",
            "qfilter",
            "cuckoofilter",
            "qfilter ÷ one",
            "cuckoofilter ÷ one",
            "best ÷ batch",
        ],
    );
    for (index, case) in ["insert", "present", "absent", "remove"].into_iter().enumerate() {
        let [one, batch, quotient, cuckoo] =
            [&one, &batch, &quotient, &cuckoo].map(|costs| costs.0[index]);
        let mut cells = vec![case.to_owned()];
        cells.extend([one, batch, quotient, cuckoo].map(figure));
        cells.extend(
            [
                ("qfilter", quotient / one),
                ("cuckoofilter", cuckoo / one),
                ("batch", quotient.min(cuckoo) / batch),
            ]
            .map(|(rival, ratio)| table.ratio(rival, ratio, Some(2.0))),
        );
        table.row(&cells);
    }
}

pub fn removable() -> Result<()> {
    // The rivals' tables are powers of two. These fill them as much as ours is.
    for (shape, capacity) in
        [(Shape::Integer, 110_000), (Shape::Url, 110_000), (Shape::Integer, 28_200_000)]
    {
        with_keys!(&KeyList::new(shape, 0..2 * capacity).keys(), |keys| {
            removable_rows(shape, keys.split_at(keys.len() / 2).into());
        });
    }
    Ok(())
}

/// Returns the nanoseconds a key to insert into the newest of a ring of filters, and to miss in all.
fn ring_costs<F, K>(
    [days, absent]: [&[&[K]]; 2],
    empty: impl Fn() -> F,
    insert: impl Fn(&mut F, &K) -> bool,
    contains: impl Fn(&F, &K) -> bool,
) -> [f64; 2] {
    let mut ring = VecDeque::from_iter(days.iter().map(|_| empty()));
    let insertion = least(|| {
        let day = |keys: &&[K]| {
            ring.pop_back();
            let mut newest = empty();
            let new = count(keys, |key| {
                insert(&mut newest, key) && !ring.iter().any(|older| contains(older, key))
            });
            ring.push_front(newest);
            new
        };
        seconds(|| days.iter().map(day).sum::<usize>()).0
    });
    let missing = |keys: &[K]| count(keys, |key| ring.iter().any(|filter| contains(filter, key)));
    [
        insertion * 1e9 / (days.len() * days[0].len()) as f64,
        nanoseconds_each(absent[0].len(), || missing(absent[0])),
    ]
}

pub fn expiring() -> Result<()> {
    const DAYS: usize = 30;
    const KEYS_A_DAY: usize = 50_000;
    let table = Table::new(
        "Expiring filter, 30 generations of 50,000 URLs, at 1e-3 in all: ns a key",
        VERSUS,
    );
    with_keys!(&KeyList::new(Shape::Url, 0..((DAYS + 1) * KEYS_A_DAY) as u64).keys(), |keys| {
        let chunks = Vec::from_iter(keys.chunks(KEYS_A_DAY));
        let (days, absent) = chunks.split_at(DAYS);
        let mut ours = ExpiringBloomFilter::new(DAYS as u32, RATE)?;
        let mut month = |insert: &dyn Fn(&mut ExpiringBloomFilter, &[_]) -> usize| {
            nanoseconds_each(DAYS * KEYS_A_DAY, || {
                days.iter().fold(0, |new, keys| {
                    ours.rotate();
                    new + insert(&mut ours, keys)
                })
            })
        };
        let inserts = [
            month(&|filter, keys| count(keys, |key| filter.insert(key).expect("no limit"))),
            month(&|filter, keys| filter.insert_many(keys).expect("no limit")),
        ];
        let misses = [
            nanoseconds_each(KEYS_A_DAY, || count(absent[0], |key| ours.contains(key))),
            nanoseconds_each(KEYS_A_DAY, || ours.contains_many(absent[0])),
        ];

        let rate = RATE / DAYS as f64;
        let fixed = || {
            fastbloom::BloomFilter::with_false_pos(rate)
                .hasher(FixedState::default())
                .expected_items(KEYS_A_DAY)
        };
        let growing = || GrowableBloom::new(rate, KEYS_A_DAY);
        let rivals = [
            (
                "fastbloom, in a ring",
                ring_costs(
                    [days, absent],
                    fixed,
                    |f, key| !f.insert(key),
                    |f, key| f.contains(key),
                ),
            ),
            (
                "growable-bloom-filter, in a ring",
                ring_costs(
                    [days, absent],
                    growing,
                    |f, key| f.insert(key),
                    |f, key| f.contains(key),
                ),
            ),
        ];
        for (index, (case, ours)) in
            [("insert", inserts), ("absent", misses)].into_iter().enumerate()
        {
            for (way, ours) in ["one", "batch"].into_iter().zip(ours) {
                for (rival, theirs) in rivals {
                    table.versus(&format!("{case}, {way}"), ours, rival, theirs[index], Some(2.0));
                }
            }
        }
    });
    Ok(())
}
