//! `seen overlap`.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use scalable_bloom::FixedBitSet;
use seen_passages::Leak;
use seen_records::json::{Value, json};
use seen_records::{Chunk, Format, Record};

use super::items::{ItemInput, TestSet};
use super::matching;
use crate::input::{self, Paths, RecordInput};
use crate::output::{Output, rounded};
use crate::{files, status};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seen overlap --with test.jsonl --item-field question train.jsonl --id id
  seen overlap --with test.txt --with dev.txt shards --json

It prints a row for each item that a record holds. `seen dedup --without` removes those records.")]
pub struct Options {
    #[command(flatten)]
    paths: Paths,
    /// The test items to look for; repeat it for several files
    #[arg(id = "items", long = "with", value_name = "FILE", required = true)]
    with: Vec<PathBuf>,
    /// Print a JSON object for each, with the place in the record
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    item_input: ItemInput,
    #[command(flatten)]
    input: RecordInput,
}

fn as_json(chunk: &Chunk<'_>, record: &Record, leaks: &[Leak], tests: &TestSet) -> Vec<Value> {
    let row = |(leak, place): (&Leak, Range<usize>)| {
        json!({
            "id": record.id,
            "item": tests.id_of(leak),
            "share": rounded(leak.share),
            "file": if chunk.format() == Format::Files { &record.id } else { chunk.name },
            "line": record.line,
            "start": place.start,
            "end": place.end,
            "passage": record.text[leak.place.clone()],
        })
    };
    leaks.iter().zip(Leak::in_characters(leaks, &record.text)).map(row).collect()
}

pub fn run(options: &Options) -> Result<()> {
    let inputs = &options.paths.inputs;
    files::check_apart([], inputs.iter().chain(&options.with))?;
    let tests = options.item_input.read(&options.with, &options.input, inputs)?;
    status::doing("");
    let (mut output, mut found) = (Output::new(), FixedBitSet::with_capacity(tests.items.len()));
    let (mut total, mut flagged) = (0, 0);
    let bad = options.input.reader().read(inputs, |chunk| -> Result<()> {
        for (record, leaks) in chunk.records.iter().zip(tests.items.find_many(chunk.records)) {
            (total, flagged) = (total + 1, flagged + u64::from(!leaks.is_empty()));
            found.extend(leaks.iter().map(|leak| leak.item));
            if options.json {
                as_json(&chunk, record, &leaks, &tests)
                    .iter()
                    .try_for_each(|row| output.json(row))?;
            } else {
                let row = |leak| matching::row(&record.id, tests.id_of(leak), leak.share);
                leaks.iter().try_for_each(|leak| output.line(row(leak)))?;
            }
        }
        output.flush()
    })?;
    input::report_bad(bad);
    let (found, items) = (found.count_ones(..), tests.items.len());
    status::clear();
    status::report(&format!(
        "{total} records: {flagged} hold an item; {found} of {items} items found"
    ));
    Ok(())
}
