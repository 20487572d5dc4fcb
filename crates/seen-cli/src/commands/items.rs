//! The test items of `overlap --with` and `dedup --without`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use neardup::Batch;
use seen_passages::{Items, Leak};
use seen_records::{Encoding, Format, Problem, Record, RecordReader, is_blank};

use crate::input::{self, RecordInput};
use crate::status;

/// A warning names this many of the items that cannot be judged.
const UNJUDGED_SHOWN: usize = 5;

#[derive(clap::Args)]
#[group(id = "item options", requires = "items")]
#[command(next_help_heading = "Test items")]
pub struct ItemInput {
    /// How much of an item a record must have, above 0 and up to 1 [default: 0.7]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    min_share: Option<f32>,
    /// The items' format [default: by their extension, else lines]
    #[arg(long, value_name = "FORMAT", value_parser = input::format_names(), hide_possible_values = true)]
    item_format: Option<Format>,
    /// The field that holds an item's text; if repeated, the fields are one text [default: as --field]
    #[arg(long, value_name = "NAME")]
    item_field: Vec<String>,
    /// The field that names an item [default: as --id if they have that, else its number]
    #[arg(long, value_name = "NAME")]
    item_id: Option<String>,
    /// The items' encoding [default: UTF-8]
    #[arg(long, value_name = "NAME", value_parser = input::parse_encoding)]
    item_encoding: Option<Encoding>,
    /// Skip a title of this many lines above their table's header
    #[arg(long, value_name = "N")]
    item_skip_lines: Option<u64>,
    /// Their table has no header
    #[arg(long)]
    item_no_header: bool,
    /// Quotes in their table are plain text
    #[arg(long)]
    item_no_quoting: bool,
}

/// The items, with their ids.
pub struct TestSet {
    pub items: Items,
    ids: Batch,
}

impl TestSet {
    pub fn id_of(&self, leak: &Leak) -> &str {
        &self.ids[leak.item]
    }
}

impl ItemInput {
    /// Reads the items, and warns of those that cannot be judged.
    pub fn read(
        &self,
        paths: &[PathBuf],
        corpus: &RecordInput,
        inputs: &[PathBuf],
    ) -> Result<TestSet> {
        let is_piped = |paths: &[PathBuf]| paths.iter().any(|path| path.as_os_str() == "-");
        ensure!(
            !(is_piped(paths) && is_piped(inputs)),
            "the items and the records cannot both be standard input"
        );
        let (mut texts, mut ids) = (Batch::new(), Batch::new());
        for path in paths {
            // Numbers alone would not say which of several files an item is from.
            let (mut reader, with_files) =
                (self.reader_for(path, corpus)?, paths.len() > 1 || path.is_dir());
            let mut reading = read_file(&reader, path, with_files);
            if self.item_id.is_none()
                && reading.as_ref().is_err_and(|error| lacks_id(error, &reader))
            {
                reader.id_field = None;
                reading = read_file(&reader, path, with_files);
            }
            for (id, text) in reading.map_err(|error| anyhow!(describe(&error)))? {
                ids.push(&id);
                texts.push(&text);
            }
        }

        status::doing("indexing the items");
        let items = Items::new(&Vec::from_iter(texts.iter()))?;
        let items = items.min_share(self.min_share.unwrap_or(Items::DEFAULT_MIN_SHARE))?;
        report_unjudged(&items, &ids).map(|()| TestSet { items, ids })
    }

    fn reader_for(&self, path: &Path, corpus: &RecordInput) -> Result<RecordReader> {
        let (corpus, mut reader) = (corpus.reader(), RecordReader::default());
        (reader.format, reader.encoding) = (self.item_format, self.item_encoding);
        (reader.text_fields, reader.id_field) = (self.item_field.clone(), self.item_id.clone());
        (reader.has_header, reader.quoting) = (!self.item_no_header, !self.item_no_quoting);
        reader.title_lines = self.item_skip_lines.unwrap_or(0);
        reader.max_record_bytes = corpus.max_record_bytes;
        if reader.inputs(&[path])?.iter().any(|input| input.has_fields()) {
            if reader.text_fields.is_empty() {
                reader.text_fields = corpus.text_fields;
            }
            // Only a file can be read again if it turns out to lack the id.
            reader.id_field = reader.id_field.or(corpus.id_field.filter(|_| path.is_file()));
        }
        Ok(reader)
    }
}

/// Returns the id and the text of each item. A blank line is none.
fn read_file(
    reader: &RecordReader,
    path: &Path,
    with_files: bool,
) -> Result<Vec<(String, String)>, seen_records::Error> {
    let mut items = Vec::new();
    reader.read(&[path], |chunk| {
        let is_item = |record: &&Record| chunk.format() != Format::Lines || !is_blank(&record.text);
        items.extend(chunk.records.iter().filter(is_item).map(|record| {
            let id = match record.is_numbered && with_files {
                true => format!("{}:{}", chunk.name, record.line),
                false => record.id.clone(),
            };
            (id, record.text.clone())
        }));
        Ok::<_, seen_records::Error>(())
    })?;
    Ok(items)
}

fn lacks_id(error: &seen_records::Error, reader: &RecordReader) -> bool {
    matches!(error.problem(), Problem::NoSuchField { wanted, .. } if Some(wanted) == reader.id_field.as_ref())
}

/// Returns the message for an error in reading items, whose options have names of their own.
fn describe(error: &seen_records::Error) -> String {
    let advice = match error.problem() {
        Problem::BadBytes(_) => "; name the right encoding with --item-encoding".into(),
        Problem::NotJson { may_be_other_format: false, .. }
        | Problem::RowWidth { .. }
        | Problem::EmptyId => String::new(),
        Problem::MixedFolder => "; name the files of items one by one".into(),
        Problem::TooLong { .. } => input::advice(error.problem()).into(),
        problem => input::advice(problem).replace(" --", " --item-"),
    };
    format!("{error}{advice}")
}

fn report_unjudged(items: &Items, ids: &Batch) -> Result<()> {
    const NEED: &str = "an item needs about 7 words or 10 Chinese characters that most others lack";
    let total = items.len();
    ensure!(total > 0, "there are no items to look for");
    ensure!(items.unjudged().len() < total, "all {total} items are too short to judge; {NEED}");
    let kinds = [
        (items.unjudged(), "are too short to judge, and are not looked for"),
        (
            items.mostly_shared(),
            "have little text of their own, and are found only with what they share",
        ),
    ];
    for (positions, fate) in kinds.into_iter().filter(|(positions, _)| !positions.is_empty()) {
        let shown = Vec::from_iter(positions.iter().take(UNJUDGED_SHOWN).map(|&item| &ids[item]))
            .join(", ");
        let more = if positions.len() > UNJUDGED_SHOWN { ", …" } else { "" };
        status::caution(&format!(
            "{} of {total} items {fate}: {shown}{more}; {NEED}",
            positions.len()
        ));
    }
    Ok(())
}
