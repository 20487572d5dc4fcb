//! What an output may replace, and what a retry or an interruption leaves.

use std::io::{Read, Write};
use std::process::{Child, Stdio};

use crate::Shell;

#[test]
fn an_output_replaces_only_its_own_kind() {
    let shell = Shell::new();
    shell.ok("echo one > day1 && printf 'a\\tb\\tc\\n' > day2 && seen filter build -o f --capacity 9 day1");
    shell.ok("seen dedup day1 --state s > /dev/null && cat day1 day2 s f > before");
    for script in [
        "seen filter build -o day*",
        "seen filter build -o s day1",
        "seen filter merge -o day1 f f",
        "seen dedup --removed day2 day1",
        "seen dedup --removed f day1",
    ] {
        shell.fails(script, "pass --force");
    }
    shell.prints("cat day1 day2 s f | cmp - before", "");

    for script in [
        "seen filter build -o new day1",
        "seen dedup day1 day1 --removed new --details",
        "seen dedup day1 --state new",
    ] {
        shell.ok(&format!(": > new && {script} && {script} && test -s new"));
    }
    shell.prints("seen filter build -o day2 --force day1 && seen filter check day2 day1", "one\n");
}

#[test]
fn a_descriptor_is_written_to_and_never_replaced() {
    let shell = Shell::new();
    let dedup = "printf 'a\\na\\n' | seen dedup";
    shell.prints(
        &format!("(echo first >&2; {dedup} --removed /dev/stderr) 2> err > /dev/null && cat err"),
        "first\n2\t1\t1.000\n2 records: 1 kept, 1 near-duplicates\n",
    );
    shell.prints(&format!("{dedup} --removed /dev/stdout > out && cat out"), "a\n2\t1\t1.000\n");
    shell.prints(
        &format!("echo old > log && {dedup} --removed /dev/fd/3 3>> log && cat log"),
        "a\nold\n2\t1\t1.000\n",
    );
}

#[test]
fn dedup_says_how_many_it_removed_unless_quiet() {
    let shell = Shell::new();
    shell.prints(
        "seen dedup samples/notices.txt 2>&1 > /dev/null",
        "12 records: 9 kept, 3 near-duplicates\n",
    );
    shell.prints("seen dedup --quiet samples/notices.txt 2>&1 > /dev/null", "");
}

#[test]
fn a_batch_that_is_run_again_gives_the_same_output() {
    let shell = Shell::new();
    let dedup = "seen dedup samples/notices.txt --state s --removed log";
    shell.ok(&format!("sed -n 3p samples/notices.txt | seen dedup --state s && {dedup} > first && mv log first.log"));
    shell.ok("echo later | seen dedup --state s && cp s before");
    let said = shell.ok(&format!(
        "{dedup} 2>&1 > second && cmp first second && cmp log first.log && cmp s before"
    ));
    assert!(said.contains("8 kept again"), "{said}");
    shell.prints("cd samples && seen dedup ./notices.txt --state ../s | cmp - ../first", "");
    shell.prints("cp samples/notices.txt copy && seen dedup copy --state s", "");
}

#[test]
fn a_state_that_cannot_be_written_is_refused_before_any_output() {
    let shell = Shell::new();
    for command in ["seen uniq --rate 1e-9 --state s", "seen dedup --state s"] {
        shell.ok(&format!("rm -f s && echo a | {command} && chmod a-w s"));
        shell.fails(&format!("echo b | {command} > out"), "cannot write s: it is read-only");
        assert!(shell.read("out").is_empty());
    }
    let full_disk =
        "trap '' XFSZ; seq 30000 | (ulimit -f 200; seen dedup --state new | head -n 1 > out)";
    shell.fails(full_disk, "cannot write new");
    assert!(shell.read("out").is_empty());
}

/// Returns a shell with the folder `open`, and a command that runs `seen` without special rights.
fn with_ordinary_user() -> (Shell, &'static str) {
    let shell = Shell::new();
    shell.ok("chmod 755 . && mkdir -m 777 open");
    if shell.ok("id -u") != "0\n" {
        return (shell, "seen");
    }
    shell.ok("cp \"$(command -v seen)\" seen");
    (shell, "setpriv --reuid 65534 --regid 65534 --clear-groups ./seen")
}

#[test]
fn a_leftover_lock_blocks_nobody() {
    let (shell, seen) = with_ordinary_user();
    for mode in ["444", "000"] {
        shell.ok(&format!(": > open/.f.lock && chmod {mode} open/.f.lock"));
        shell.prints(&format!("echo a | {seen} filter build -o open/f && ls -A open"), "f\n");
    }
}

#[test]
fn a_failure_after_the_rename_is_no_error_and_says_that_the_file_was_written() {
    let (shell, seen) = with_ordinary_user();
    // A folder that cannot be read cannot be synced.
    let said = shell.ok(&format!(
        "chmod 333 open && echo a | {seen} filter build -o open/f 2>&1 && chmod 777 open"
    ));
    assert!(said.contains("open/f was written"), "{said}");
    shell.prints("echo a | seen filter check open/f", "a\n");
}

#[test]
fn a_replaced_file_keeps_its_owner_where_it_can() {
    let shell = Shell::new();
    // The superuser can give a file to anyone, and another user only to a group of their own.
    shell.ok("seen filter build -o f && (chown 12345:12345 f 2> /dev/null || chgrp $(id -G | tr ' ' '\\n' | tail -n 1) f)");
    let owner = "ls -ln f | awk '{ print $3, $4 }'";
    let before = shell.ok(owner);
    shell.prints(&format!("echo a | seen filter add f && {owner}"), &before);
}

/// Starts a command on a pipe, and waits until it has printed the first line that it is sent.
fn started(shell: &Shell, command: &str) -> Child {
    let mut command = shell.command(&format!("exec {command}"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.as_mut().unwrap().write_all(b"first\n").unwrap();
    let mut line = [0; 6];
    child.stdout.as_mut().unwrap().read_exact(&mut line).unwrap();
    assert_eq!(&line, b"first\n");
    child
}

#[test]
fn a_filter_that_is_overwritten_or_cut_during_a_check_still_answers() {
    for damage in ["cat other > f", ": > f"] {
        let shell = Shell::new();
        shell.ok(
            "printf 'first\\nsecond\\n' | seen filter build -o f && seen filter build -o other",
        );
        let mut child = started(&shell, "seen filter check f");
        shell.ok(damage);
        child.stdin.take().unwrap().write_all(b"second\n").unwrap();
        assert_eq!(child.wait_with_output().unwrap().stdout, b"second\n");
    }
}

#[test]
fn an_interrupted_uniq_saves_only_with_checkpoints() {
    for (options, message, again) in
        [("--checkpoint 1h", "s was saved", ""), ("", "s is unchanged", "first\n")]
    {
        for signal in ["INT", "TERM"] {
            let shell = Shell::new();
            let mut child = started(&shell, &format!("seen uniq --rate 1e-9 --state s {options}"));
            let _open_input = child.stdin.take();
            shell.ok(&format!("kill -{signal} {}", child.id()));
            let output = child.wait_with_output().unwrap();
            assert!(
                output.status.code().is_none()
                    && String::from_utf8_lossy(&output.stderr).contains(message),
                "{output:?}"
            );
            shell.prints("echo first | seen uniq --rate 1e-9 --state s", again);
        }
    }
}

#[test]
fn a_checkpoint_is_saved_while_the_input_is_open() {
    let shell = Shell::new();
    let mut child = started(&shell, "seen uniq --rate 1e-9 --state s --checkpoint 10ms");
    shell.ok("for try in $(seq 600); do echo first | seen filter check s 2> /dev/null && exit; sleep 0.1; done; false");
    child.kill().unwrap();
    child.wait().unwrap();
    shell.prints("printf 'first\\nsecond\\n' | seen uniq --state s", "second\n");
}

#[test]
fn output_that_nobody_takes_is_not_saved_and_holds_up_no_signal() {
    let shell = Shell::new();
    shell.ok("(echo first; seq 300000) > many");
    let mut child = started(&shell, "seen uniq many - --rate 1e-9 --state s --checkpoint 0");
    shell.ok(&format!("kill {}", child.id()));
    assert!(child.wait().unwrap().code().is_none());
    let mut printed = String::new();
    child.stdout.unwrap().read_to_string(&mut printed).unwrap();
    let unprinted = format!("seq {} 300000", printed.matches('\n').count() + 1);
    shell.prints(
        &format!("{unprinted} | seen uniq --rate 1e-9 --state s | cmp - <({unprinted})"),
        "",
    );
}
