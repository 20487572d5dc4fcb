//! Clustering short CJK texts, and the records that deduplication is timed on, on two threads.

use anyhow::Result;
use simhash::Clusterer;

use crate::dedup::{RECORDS, growth, records};
use crate::report::{Table, figure, seconds};
use crate::tools;

pub fn run() -> Result<()> {
    let corpus = tools::corpus("cjk-short")?;
    let table = Table::new("Clustering cjk-short on two threads", &["texts", "rounds", "seconds"]);
    for len in [5000, 50_000] {
        let texts = Vec::from_iter(corpus.lines().take(len));
        let (seconds, clustering) = seconds(|| Clusterer::new().cluster(&texts));
        table.row(&[texts.len().to_string(), clustering?.rounds().to_string(), figure(seconds)]);
    }

    let measure = |texts: &[String]| {
        seconds(|| Clusterer::new().cluster(texts).expect("a million texts fit")).0
    };
    growth("Clustering, ten times the texts: seconds, of one run", 15, &records(RECORDS)?, measure)
}
