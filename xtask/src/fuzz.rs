//! `cargo xtask fuzz`: runs each target of `fuzz/`, starting from the golden files and `fuzz/seeds`.

use anyhow::{Context, Result};
use xshell::cmd;

#[derive(clap::Args)]
pub struct Options {
    /// Run only these targets
    targets: Vec<String>,
    /// How long to run each
    #[arg(long, default_value_t = 300)]
    seconds: u32,
}

pub fn run(options: &Options) -> Result<()> {
    let shell = crate::shell()?;
    let all = cmd!(shell, "cargo fuzz list")
        .read()
        .context("install it with `cargo install --locked cargo-fuzz`")?;
    let seconds = options.seconds.to_string();
    for target in all.lines().filter(|&target| {
        options.targets.is_empty() || options.targets.iter().any(|wanted| wanted == target)
    }) {
        let corpus = shell.create_dir(format!("fuzz/corpus/{target}"))?;
        // Without a sanitiser it runs on stable Rust. Overflow checks and debug assertions stay on.
        cmd!(shell, "cargo fuzz run --sanitizer none {target} {corpus} tests/golden fuzz/seeds --")
            .args([&format!("-max_total_time={seconds}"), "-rss_limit_mb=512", "-timeout=10"])
            .run()?;
    }
    Ok(())
}
