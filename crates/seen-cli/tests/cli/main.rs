//! Drives the built binary as a user would: through a shell, in a scratch folder with the samples.
#![cfg(unix)]

mod corpora;
mod faults;
mod keys;
#[cfg(target_os = "linux")]
mod memory;
mod misreading;
mod outputs;
#[cfg(feature = "parquet")]
mod parquet;
mod passages;
mod reading;
mod texts;
mod transcripts;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

struct Shell(tempfile::TempDir);

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

impl Shell {
    fn new() -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        shell.ok(&format!("cp -R '{}/samples' .", repository().display()));
        shell
    }

    fn command(&self, script: &str) -> Command {
        let bin = Path::new(env!("CARGO_BIN_EXE_seen")).parent().unwrap();
        let mut command = Command::new("bash");
        command
            .args(["-o", "pipefail", "-c", script])
            .current_dir(self.0.path())
            .stdin(std::process::Stdio::null());
        command.env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()));
        command
    }

    fn run(&self, script: &str) -> Output {
        self.command(script).output().unwrap()
    }

    /// Standard output, after success with nothing on standard error but the summary of `dedup`.
    #[track_caller]
    fn ok(&self, script: &str) -> String {
        let output = self.run(script);
        let is_calm = String::from_utf8_lossy(&output.stderr)
            .lines()
            .all(|line| line.contains(" near-duplicates"));
        assert!(output.status.success() && is_calm, "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn prints(&self, script: &str, expected: &str) {
        assert_eq!(self.ok(script), expected, "{script}");
    }

    #[track_caller]
    fn fails(&self, script: &str, message: &str) {
        let output = self.run(script);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && stderr.contains(message),
            "{script}: {:?} {stderr}",
            output.status
        );
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }
}

fn utf_16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

#[test]
fn help_has_examples_and_completions_work() {
    let shell = Shell::new();
    let commands = [
        "",
        "uniq",
        "filter build",
        "filter add",
        "filter check",
        "filter merge",
        "filter info",
        "fingerprint",
        "near",
        "dedup",
        "explain",
        "overlap",
        "trim",
    ];
    for command in commands {
        assert!(shell.ok(&format!("seen {command} --help")).contains("Example"), "{command}");
    }
    assert!(shell.ok("source <(seen completions bash) && complete -p seen").contains("_seen"));
}
