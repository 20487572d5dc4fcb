//! `cargo xtask targets`: the libraries on the minimum Rust version, on other processors, and with
//! each feature alone.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::packages::{LIBRARIES, features_of};

const ARM: &str = "aarch64-unknown-linux-gnu";
const WASM: &str = "wasm32-unknown-unknown";

/// Installs the minimum Rust version with both targets' libraries, unless it is there.
fn toolchain(shell: &Shell) -> Result<PathBuf> {
    let prefix = shell.current_dir().join("target/minimum-rust");
    if !prefix.join("bin/cargo").exists() {
        let version = env!("CARGO_PKG_RUST_VERSION");
        cmd!(shell, "micromamba create --yes --quiet --prefix {prefix} --channel conda-forge")
            .args(
                ["rust".into(), format!("rust-std-{ARM}"), format!("rust-std-{WASM}")]
                    .map(|name| format!("{name}={version}")),
            )
            .run()
            .context("this needs micromamba")?;
    }
    Ok(prefix)
}

fn test(shell: &Shell, cargo: &Path, target: &str) -> Result<()> {
    // `seen-records` reads files, and builds zstd from C.
    let portable = LIBRARIES.iter().filter(|&&name| name != "seen-records");
    let packages = portable.chain(&["seen-tests"]).flat_map(|name| ["--package", name]);
    Ok(cmd!(
        shell,
        "{cargo} test --quiet --locked --all-features --lib --tests {packages...} --target {target}"
    )
    // This test starts its own program again, which an emulator cannot do.
    .args(["--", "--skip", "a_hundred_kills"])
    .run()?)
}

pub fn run() -> Result<()> {
    let shell = crate::shell()?;
    for tool in ["aarch64-linux-gnu-gcc", "qemu-aarch64", "node"] {
        let hint = "on Debian, install gcc-aarch64-linux-gnu, qemu-user and nodejs";
        cmd!(shell, "{tool} --version").read().context(hint)?;
    }
    let prefix = toolchain(&shell)?;
    let cargo = prefix.join("bin/cargo");
    shell.set_var("RUSTC", prefix.join("bin/rustc"));
    shell.set_var("CARGO_TARGET_DIR", prefix.join("target"));
    shell.set_var("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
    shell.set_var(
        "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER",
        "qemu-aarch64 -L /usr/aarch64-linux-gnu",
    );
    let runner = shell.current_dir().join("xtask/run-wasm.mjs");
    shell.set_var(
        "CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER",
        format!("node {}", runner.display()),
    );

    cmd!(shell, "{cargo} check --quiet --locked --workspace --all-features --all-targets").run()?;
    for library in LIBRARIES {
        for feature in features_of(&shell, library)?.iter().map(String::as_str).chain([""]) {
            cmd!(shell, "{cargo} check --quiet --package {library} --no-default-features --features={feature}").run()?;
        }
    }
    test(&shell, &cargo, ARM)?;
    test(&shell, &cargo, WASM)
}
