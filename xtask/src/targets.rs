//! `cargo xtask targets`: the libraries on other processors, and with each feature alone.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::packages::{LIBRARIES, features_of};

const ARM: &str = "aarch64-unknown-linux-gnu";
const WASM: &str = "wasm32-unknown-unknown";

fn test(shell: &Shell, target: &str) -> Result<()> {
    // `seen-records` reads files, and builds zstd from C.
    let portable = LIBRARIES.iter().filter(|&&name| name != "seen-records");
    let packages = portable.chain(&["seen-tests"]).flat_map(|name| ["--package", name]);
    Ok(cmd!(
        shell,
        "cargo test --quiet --locked --all-features --lib --tests {packages...} --target {target}"
    )
    // This test starts its own program again, which an emulator cannot do.
    .args(["--", "--skip", "a_hundred_kills"])
    .run()?)
}

pub fn run() -> Result<()> {
    let shell = crate::shell()?;
    for tool in ["aarch64-linux-gnu-gcc", "qemu-aarch64", "node"] {
        let hint = "this needs Node.js 26, and Debian's gcc-aarch64-linux-gnu and qemu-user";
        cmd!(shell, "{tool} --version").read().context(hint)?;
    }
    cmd!(shell, "rustup target add {ARM} {WASM}").run()?;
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

    for library in LIBRARIES {
        for feature in features_of(&shell, library)?.iter().map(String::as_str).chain([""]) {
            cmd!(
                shell,
                "cargo check --quiet --package {library} --no-default-features --features={feature}"
            )
            .run()?;
        }
    }
    test(&shell, ARM)?;
    test(&shell, WASM)
}
