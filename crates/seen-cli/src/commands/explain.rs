//! `seen explain`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use neardup::Passage;
use seen_records::RecordReader;
use seen_records::escape::printable;
use seen_records::json::json;

use super::matching::Matching;
use crate::input::RecordInput;
use crate::output::{Output, rounded};

/// A longer shared passage is shown by its two ends.
const SHARED_CHARS: usize = 160;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seen explain draft.txt final.txt
  seen explain 'the ferry leaves at nine tonight' 'the ferry leaves at ten tonight'
  seen explain 17 40 --in corpus.jsonl

It judges the two as `near` and `dedup` would in any corpus.")]
pub struct Options {
    /// Two files, two texts, or with --in two ids
    #[arg(num_args = 2, required = true, value_names = ["A", "B"], action = clap::ArgAction::Set)]
    pair: Vec<String>,
    /// A and B are the ids of records in this input; repeat it for several
    #[arg(long = "in", value_name = "INPUT")]
    corpus: Vec<PathBuf>,
    /// A and B are texts, even if files have those names
    #[arg(long, conflicts_with = "corpus")]
    text: bool,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    matching: Matching,
    #[command(flatten)]
    input: RecordInput,
}

fn texts(options: &Options) -> Result<Vec<String>> {
    let (pair, reader) = (&options.pair, options.input.reader());
    if !options.corpus.is_empty() {
        return texts_with_ids(pair, &options.corpus, &reader);
    }
    // If one is a file, a missing other is a mistake and not a text.
    let are_files =
        !options.text && pair.iter().any(|name| name == "-" || Path::new(name).exists());
    let text = |given: &String| match are_files {
        true => Ok(reader.read_file(given.as_ref())?),
        false => Ok(reader.clean(given)?.into_owned()),
    };
    pair.iter().map(text).collect()
}

fn texts_with_ids(
    ids: &[String],
    corpus: &[PathBuf],
    reader: &RecordReader,
) -> Result<Vec<String>> {
    let mut found = Vec::new();
    reader.read(corpus, |chunk| -> Result<()> {
        found.extend(chunk.records.iter().filter(|record| ids.contains(&record.id)).cloned());
        Ok(())
    })?;
    let text = |id: &String| match Vec::from_iter(found.iter().filter(|record| record.id == *id))[..]
    {
        [record] => Ok(record.text.clone()),
        [] => bail!("no record has the id {id:?}"),
        _ => bail!("more than one record has the id {id:?}"),
    };
    ids.iter().map(text).collect()
}

/// Returns a text with its differing passages in brackets.
fn marked(passages: &[Passage]) -> String {
    let show = |Passage { text, shared, .. }: &Passage| match (shared, text.chars().count()) {
        (false, _) => format!("[{text}]"),
        (true, ..=SHARED_CHARS) => text.clone(),
        (true, len) => {
            let end = SHARED_CHARS / 3;
            format!(
                "{} … {}",
                String::from_iter(text.chars().take(end)),
                String::from_iter(text.chars().skip(len - end))
            )
        }
    };
    printable(&Vec::from_iter(passages.iter().map(show)).join(" "))
}

pub fn run(options: &Options) -> Result<()> {
    ensure!(
        options.matching.rank_order().is_none(),
        "explain compares only texts; name the one that would stay as A, and say --keep first"
    );
    let deduplicator = options.matching.deduplicator()?;
    let texts = texts(options)?;
    let why = deduplicator.explain(&texts[0], &texts[1]);

    let (mut output, [in_a, in_b], threshold) =
        (Output::new(), why.features, deduplicator.threshold());
    if options.json {
        let passages = |passages: &[Passage]| {
            Vec::from_iter(
                passages
                    .iter()
                    .map(|passage| json!({ "text": passage.text, "shared": passage.shared })),
            )
        };
        output.json(&json!({
            "match": why.rule.is_match(),
            "rule": format!("{:?}", why.rule),
            "reason": why.reason,
            "differences": Vec::from_iter(why.differences.iter().map(|[a, b]| json!({ "a": a, "b": b }))),
            "score": rounded(why.score),
            "threshold": rounded(threshold),
            "shared_features": why.shared_features,
            "a": { "features": in_a, "passages": passages(&why.first) },
            "b": { "features": in_b, "passages": passages(&why.second) },
        }))?;
    } else {
        output.line(format_args!(
            "{}: {}",
            if why.rule.is_match() { "match" } else { "no match" },
            printable(&why.reason)
        ))?;
        output.line(format_args!(
            "score {:.3}, threshold {threshold}; features: {in_a} in A, {in_b} in B, {} shared",
            why.score, why.shared_features
        ))?;
        output.line(format_args!("A: {}\nB: {}", marked(&why.first), marked(&why.second)))?;
    }
    output.flush()
}
