//! What `setup.sh` fetched.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;

pub fn path(name: &str) -> Result<PathBuf> {
    let path = PathBuf::from("target/tools").join(name);
    ensure!(path.exists(), "{} is missing; run `cargo xtask bench --setup` once", path.display());
    Ok(path)
}

pub fn corpus(name: &str) -> Result<String> {
    Ok(std::fs::read_to_string(path(&format!("{name}.txt"))?)?)
}

/// A path for a file that a rival reads or writes.
pub fn scratch(name: &str) -> Result<String> {
    std::fs::create_dir_all("target/scratch")?;
    Ok(format!("target/scratch/{name}"))
}

pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("{command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(output.stdout)
}

/// Runs a script of `rivals`, and returns the JSON that it prints.
pub fn script<T: DeserializeOwned>(name: &str, arguments: &[&str]) -> Result<T> {
    // Spark starts its workers in other folders.
    let mut command = Command::new(std::path::absolute(path("python/bin/python")?)?);
    let output = output(command.arg(format!("rivals/{name}.py")).args(arguments))?;
    Ok(serde_json::from_slice(&output)?)
}

/// The figures of a rival in `rivals/packages.py`.
pub fn python(arguments: &[&str]) -> Result<Vec<f64>> {
    script("packages", arguments)
}

/// This process's resident memory in bytes: `VmRSS` for now, `VmHWM` for its peak.
pub fn memory(field: &str) -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)).context("no such field")?;
    Ok(line.trim_matches(|c: char| !c.is_ascii_digit()).parse::<f64>()? * 1024.0)
}

/// Returns the resident bytes, without those that earlier sections freed and the allocator kept.
pub fn memory_in_use() -> Result<f64> {
    // SAFETY: This is glibc's signature, and the function only gives back pages that are free.
    unsafe extern "C" {
        safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
    }
    malloc_trim(0);
    memory("VmRSS")
}
