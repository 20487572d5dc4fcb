//! `cargo xtask bench`: builds the command and runs `xtask/peers`.

use anyhow::Result;
use xshell::cmd;

#[derive(clap::Args)]
pub struct Options {
    /// Run only these: cached, large, small-pages, low-rates, fastest,
    /// other-kinds, scalable, shared, removable, expiring, building,
    /// operations, fingerprints, clustering, index, huge-index, dedup, larger, store, command,
    /// passages, python, spark, interop
    sections: Vec<String>,
    /// Keep to AVX2 on a processor that has AVX-512
    #[arg(long)]
    avx2: bool,
    /// First fetch the corpora and the rivals that are not crates (Debian; needs micromamba)
    #[arg(long)]
    setup: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let shell = crate::shell()?;
    if options.avx2 {
        shell.set_var("RUSTFLAGS", "--cfg disable_dispatch_avx512");
    }
    cmd!(
        shell,
        "cargo build --quiet --release --package seen-cli --target-dir xtask/peers/target/seen"
    )
    .quiet()
    .run()?;
    shell.change_dir("xtask/peers");
    if options.setup {
        cmd!(shell, "bash setup.sh").run()?;
    }
    Ok(cmd!(shell, "cargo run --quiet --release --").args(&options.sections).quiet().run()?)
}
