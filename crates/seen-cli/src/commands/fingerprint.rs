//! `seen fingerprint`.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use seen_records::escape::cell;
use seen_records::json::json;
use simhash::{Scheme, SimHasher};

use crate::input::{self, Paths, RecordInput};
use crate::output::Output;
use crate::{files, status};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seen fingerprint --bits 256 titles.txt
  seen fingerprint --scheme python-simhash --decimal --id url pages.jsonl")]
pub struct Options {
    #[command(flatten)]
    paths: Paths,
    /// How to hash; the Python ones match those packages bit for bit
    #[arg(long, value_name = "NAME", default_value = "default")]
    #[arg(value_parser = scheme_names())]
    scheme: Scheme,
    /// The width: 64, 128 or 256, or 1 to 128 for the Python schemes [default: 64; python-hashes: 96]
    #[arg(long, value_name = "N")]
    bits: Option<u32>,
    /// Print decimal, not hexadecimal
    #[arg(long)]
    decimal: bool,
    /// Print a JSON object for each record
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: RecordInput,
}

fn scheme_names() -> impl TypedValueParser<Value = Scheme> {
    PossibleValuesParser::new(Scheme::names()).try_map(|name| name.parse::<Scheme>())
}

pub fn run(options: &Options) -> Result<()> {
    files::check_apart([], &options.paths.inputs)?;
    let hasher =
        SimHasher::new(options.scheme.with_bits(options.bits.unwrap_or(options.scheme.bits()))?)?;
    let (mut output, mut total) = (Output::new(), 0);
    let bad = options.input.reader().read(&options.paths.inputs, |chunk| -> Result<()> {
        let fingerprints = chunk.records.iter().zip(hasher.fingerprint_many(chunk.records));
        for (record, fingerprint) in fingerprints.filter(|(record, _)| !record.is_bad) {
            let written =
                if options.decimal { fingerprint.to_decimal() } else { fingerprint.to_hex() };
            if options.json {
                output.json(&json!({
                    "id": record.id,
                    "fingerprint": written,
                    "has_features": fingerprint.has_features(),
                }))?;
            } else {
                output.line(format_args!("{}\t{written}", cell(&record.id)))?;
            }
        }
        total += chunk.records.len();
        output.flush()
    })?;
    input::report_bad(bad);
    status::summary(&format!("{total} records"));
    Ok(())
}
