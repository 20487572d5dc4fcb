//! One text at a time, against a store of a million records and of ten million.

use std::fs;

use anyhow::Result;
use neardup::{Budget, Deduplicator, Piece, Store};

use crate::command::{SEEN, measure, write_lines};
use crate::larger::translated;
use crate::report::{Table, figure, seconds};
use crate::{dedup, tools};

const TRIES: usize = 50_000;

/// Adds some records in the language of this million.
fn fill(store: &Store, real: &[String], million: u32) -> Result<()> {
    let ids = Vec::from_iter((0..real.len()).map(|index| format!("{million}/{index}")));
    let texts = Vec::from_iter(real.iter().map(|text| translated(text, million)));
    let [ids, texts] =
        [&ids, &texts].map(|strings| Vec::from_iter(strings.iter().map(String::as_str)));
    store.add_batch(&Budget::default(), |feed| feed(Piece::new(&texts).with_ids(&ids)))?;
    Ok(store.commit()?)
}

/// Returns the milliseconds of the command for ten records, and the microseconds of the library for one.
fn costs(path: &str, real: &[String], language: u32) -> Result<[f64; 6]> {
    // Half are edited records of the store, and half are new.
    let text = |index: usize| match index % 2 {
        0 => format!("{} (forwarded)", real[index * 17 % real.len()]),
        _ => translated(&real[index * 17 % real.len()], language),
    };
    let ten = write_lines("ten", (0..10).map(text))?;
    let against = measure(&format!("{SEEN} dedup --quiet --against {path}"), &ten, 5)?.seconds;
    let with_state = measure(&format!("{SEEN} dedup --quiet --state {path}"), &ten, 1)?.seconds;

    let (store, texts) =
        (Store::open(path, Deduplicator::new())?, Vec::from_iter((10..10 + 2 * TRIES).map(text)));
    let (to_check, to_add) = texts.split_at(TRIES);
    let each = |(seconds, result): (f64, Result<(), neardup::Error>), count: usize| {
        result.map(|()| seconds * 1e6 / count as f64)
    };
    let check =
        each(seconds(|| to_check.iter().try_for_each(|text| store.check(text).map(drop))), TRIES)?;
    let id = |index: usize| format!("{language}/{index}");
    let add = each(
        seconds(|| {
            to_add
                .iter()
                .enumerate()
                .try_for_each(|(index, text)| store.add(&id(index), text).map(drop))
        }),
        TRIES,
    )?;
    let remove = each(
        seconds(|| (0..TRIES / 10).try_for_each(|index| store.remove(&id(index)).map(drop))),
        TRIES / 10,
    )?;
    store.commit()?;
    let committed = |index: usize| {
        store.add("committed", &text(2 * index + 3 * TRIES + 1)).and_then(|_| store.commit())
    };
    Ok([
        1e3 * against,
        1e3 * with_state,
        check,
        add,
        remove,
        each(seconds(|| (0..100).try_for_each(committed)), 100)?,
    ])
}

pub fn run() -> Result<()> {
    let (real, path) = (dedup::records(dedup::RECORDS)?, tools::scratch("store.seen")?);
    _ = fs::remove_file(&path);
    let (mut columns, mut million) = (Vec::new(), 0);
    for records in [1_000_000, 10_000_000] {
        let store = Store::open(&path, Deduplicator::new())?;
        while store.len() < records {
            let wanted = (records - store.len()).max(100_000) as usize;
            fill(&store, &real[..wanted.min(real.len())], million)?;
            million += 1;
        }
        let sizes =
            [store.len() as f64 / 1e6, fs::metadata(&path)?.len() as f64 / store.len() as f64];
        drop(store);
        columns.push([&sizes[..], &costs(&path, &real, 100 + million)?].concat());
    }
    fs::remove_file(path)?;

    let table = Table::new(
        "The store, whose file is in the cache",
        &["", "a million", "ten million", "factor"],
    );
    let cases = [
        "millions of records",
        "bytes a record",
        "`dedup --against`, ten records: ms (50)",
        "`dedup --state`, ten records: ms",
        "`check`: µs",
        "`add`: µs (100)",
        "`remove`: µs",
        "`add` and `commit`: µs",
    ];
    for (row, case) in cases.into_iter().enumerate() {
        let [small, large] = [columns[0][row], columns[1][row]];
        table.row(&[case.into(), figure(small), figure(large), figure(large / small)]);
    }
    Ok(())
}
