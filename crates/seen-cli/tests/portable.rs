//! Drives the built binary without a shell, so that writing files is tested on Windows too.

use std::fs;
use std::process::Command;

#[test]
fn files_are_written_and_then_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let seen = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_seen"));
        let output = command.args(arguments.split(' ')).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{arguments}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    fs::write(folder.path().join("monday"), "a\nb\n").unwrap();
    fs::write(folder.path().join("tuesday"), "b\nc\n").unwrap();

    seen("filter build -o filter monday");
    seen("filter add filter tuesday");
    assert_eq!(seen("filter check filter monday tuesday"), "a\nb\nb\nc\n");
    for command in ["uniq --rate 1e-9 --state lines", "dedup --removed log --state texts"] {
        assert_eq!(seen(&format!("{command} monday")), "a\nb\n");
        assert_eq!(seen(&format!("{command} tuesday")), "c\n");
    }
}
