//! Times seen beside its rivals, and checks that other programs read its bytes.
//! Run it with `cargo xtask bench [SECTION…]`.

mod building;
mod chart;
mod clustering;
mod command;
mod dedup;
mod filters;
mod fingerprints;
mod forgetting;
mod growing;
mod index;
mod interop;
mod keys;
mod larger;
mod operations;
mod passages;
mod python;
mod report;
mod store;
mod tools;

use anyhow::{Result, bail};

type Section = (&'static str, fn() -> Result<()>);

const SECTIONS: &[Section] = &[
    ("cached", filters::in_cache),
    ("large", filters::beyond_cache),
    ("small-pages", filters::in_small_pages),
    ("low-rates", filters::low_rates),
    ("fastest", filters::fastest),
    ("other-kinds", filters::other_kinds::run),
    ("scalable", growing::scalable),
    ("shared", growing::shared),
    ("removable", forgetting::removable),
    ("expiring", forgetting::expiring),
    ("building", building::run),
    ("operations", operations::run),
    ("fingerprints", fingerprints::run),
    ("clustering", clustering::run),
    ("index", index::ten_million),
    ("huge-index", index::hundred_million),
    ("dedup", dedup::run),
    ("larger", larger::run),
    ("store", store::run),
    ("command", command::run),
    ("passages", passages::run),
    ("python", python::run),
    ("spark", python::spark),
    ("interop", interop::run),
];

fn main() -> Result<()> {
    let wanted = Vec::from_iter(std::env::args().skip(1));
    let names = Vec::from_iter(SECTIONS.iter().map(|section| section.0));
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("unknown section {unknown:?}; there are {}", names.join(", "));
    }
    let chosen =
        |section: &&Section| wanted.is_empty() || wanted.iter().any(|name| name == section.0);
    SECTIONS.iter().filter(chosen).try_for_each(|section| section.1())?;
    chart::draw()
}
