//! Reading keys and records from files, folders and standard input.

mod html;
mod json;
pub mod keys;
mod lines;
pub mod records;
mod source;
mod table;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

#[derive(clap::Args)]
#[group(skip)]
pub struct Limit {
    /// Refuse a longer line or record
    #[arg(long = "max-record-size", value_name = "SIZE", default_value = "64MiB")]
    #[arg(value_parser = |size: &str| parse_size::parse_size(size))]
    bytes: u64,
}

impl Limit {
    #[inline]
    fn check(&self, len: usize) -> Result<()> {
        ensure!(
            len as u64 <= self.bytes,
            "the record is longer than {} bytes; if that is right, raise --max-record-size",
            self.bytes
        );
        Ok(())
    }
}

fn is_stdin(path: &std::path::Path) -> bool {
    path.as_os_str() == "-"
}

/// The position of the field called `wanted`. An exact name wins over one in another letter case.
fn find_field(names: &[impl AsRef<str>], wanted: &str) -> Result<usize> {
    let positions = |same: &dyn Fn(&str) -> bool| {
        Vec::from_iter((0..names.len()).filter(|&i| same(names[i].as_ref())))
    };
    let mut found = positions(&|name| name == wanted);
    if found.is_empty() {
        found = positions(&|name| name.trim().to_lowercase() == wanted.to_lowercase());
    }
    match found[..] {
        [position] => Ok(position),
        [] => {
            let shown =
                names.iter().take(40).map(|name| String::from_iter(name.as_ref().chars().take(60)));
            bail!(
                "there is no field {wanted:?}, only {:?}; name one with --field or --id",
                Vec::from_iter(shown)
            )
        }
        _ => bail!("more than one field is called {wanted:?}"),
    }
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Paths {
    /// What to read; gzip and zstd are unpacked, and - is standard input
    #[arg(value_name = "INPUT", default_value = "-")]
    pub inputs: Vec<PathBuf>,
}
