//! Corpora that do not fit in `--memory`, and states that are too large to copy.

use std::fmt::Write;

use crate::Shell;

/// Returns a shell with a corpus of some megabytes in several forms. It has copies and near-copies.
fn with_corpus() -> Shell {
    let (shell, mut json, mut lines) = (Shell::new(), String::new(), String::new());
    for record in 0..24_000u64 {
        let story = record * record % 9973;
        let word = |place: u64| {
            format!("{:x}x ", (story * 31 + place).pow(3) % 1_000_003)
                .replace(char::is_numeric, "q")
        };
        let text = String::from_iter((0..14).map(word))
            + ["", "", "(forwarded)", "市图书馆"][record as usize % 4];
        let stars = if record % 7 == 0 { "null".into() } else { (record % 11).to_string() };
        writeln!(
            json,
            r#"{{"url": "https://example.com/{record}", "stars": {stars}, "text": "{text}"}}"#
        )
        .unwrap();
        writeln!(lines, "{text}").unwrap();
    }
    shell.write("corpus.jsonl", json);
    shell.write("corpus.txt", lines);
    shell.ok("mkdir shards scratch && split -l 9000 --additional-suffix .jsonl corpus.jsonl shards/ && gzip shards/ab.jsonl");
    shell
}

#[test]
fn a_small_budget_changes_no_byte_of_any_output() {
    let shell = with_corpus();
    shell.ok("head -n 5000 corpus.txt | seen dedup --state earlier > /dev/null");
    for script in [
        "seen dedup corpus.jsonl --id url --removed log --details $M && cat log",
        "cat corpus.jsonl | seen dedup --field text --keep max:stars $M",
        "seen dedup <(cat corpus.txt) corpus.txt --keep last --preset loose $M",
        "seen dedup shards --output-dir clean --force $M && gzip -dcf clean/*",
        "seen near corpus.jsonl --id url --json $M",
        "seen near corpus.txt --summary $M",
        "seen near corpus.txt --against earlier --json $M",
        "cp earlier state && seen dedup corpus.txt --state state $M && seen dedup corpus.txt --state state $M && cksum < state",
    ] {
        let [in_memory, on_disk] = ["", "--memory 16MiB"]
            .map(|option| shell.ok(&format!("export TMPDIR=scratch M='{option}'; {script}")));
        assert!(in_memory == on_disk && in_memory.len() > 500, "{script}");
    }
    shell.prints("ls -A scratch", "");
}

#[test]
fn only_a_corpus_that_does_not_fit_needs_scratch() {
    let shell = with_corpus();
    shell.ok("TMPDIR=missing seen dedup corpus.txt > /dev/null");
    shell.fails(
        "TMPDIR=missing seen dedup corpus.txt --memory 16MiB > out",
        "scratch file in missing",
    );
    shell.fails(
        "trap '' XFSZ; ulimit -f 500; seen dedup corpus.txt --memory 16MiB >> out",
        "File too large",
    );
    shell.fails("seen dedup corpus.txt --memory 1MB >> out", "the least is 16.00 MiB");
    shell.fails("seq -s ' ' 200000 | seen dedup --memory 16MiB >> out", "raise --memory");
    assert!(shell.read("out").is_empty());
}

#[test]
fn a_kill_leaves_no_scratch() {
    let shell = with_corpus();
    // The pipe stays open, so the run is in the middle of its first reading.
    let script = "mkfifo in; TMPDIR=scratch seen dedup in --memory 16MiB & exec 3> in; cat corpus.txt corpus.txt >&3; kill -9 $!; wait; ls -A scratch";
    assert!(shell.run(script).stdout.is_empty());
}

#[test]
fn a_file_that_changes_between_two_readings_is_an_error() {
    // The second change keeps the file's length and its time.
    for change in [
        "echo more >> corpus.txt",
        "cp -p corpus.txt old; printf Z | dd of=corpus.txt bs=1 seek=9 conv=notrunc status=none; touch -r old corpus.txt",
    ] {
        let shell = with_corpus();
        let script = format!(
            "mkfifo later; (exec > later; {change}; echo last) & seen dedup corpus.txt later --memory 16MiB > out"
        );
        shell.fails(&script, "corpus.txt: it has changed since it was read");
        assert!(shell.read("out").is_empty());
    }
}

#[test]
fn a_large_state_is_appended_to_and_stays_whole() {
    let shell = Shell::new();
    shell.ok("seq -f 'order %g' 30000 | seen dedup --state s > /dev/null && cp s before && stat -c %i s > inode");
    assert!(shell.read("s").len() > 5 << 20);
    let more = "seq -f 'ticket %g' 30000 | seen dedup --state s";
    let limit = format!("ulimit -c 0 -f {}", shell.read("s").len() / 1024 + 100);

    shell.fails(&format!("{more} > /dev/full"), "No space left");
    shell.fails(&format!("trap '' XFSZ; {limit}; {more} > out"), "cannot write s");
    shell.prints("cmp s before && cat out", "");
    assert!(!shell.run(&format!("{limit}; {more} > /dev/null")).status.success());
    shell.prints("printf 'ORDER 7\\nticket 7\\n' | seen dedup --state s", "ticket 7\n");
    shell.prints("echo 'TICKET 7' | seen dedup --against s && stat -c %i s | cmp - inode", "");
}

#[test]
fn a_state_that_a_program_has_open_is_refused() {
    let shell = Shell::new();
    let store =
        neardup::Store::open(shell.0.path().join("s"), neardup::Deduplicator::new()).unwrap();
    store.add("first", "a line").unwrap();
    store.commit().unwrap();
    shell.fails("echo other | seen dedup --state s", "s: another writer has the store open");
    shell.prints("echo 'A LINE' | seen near --against s", "1\tfirst\t1.000\n");
    shell
        .prints("echo 'A LINE' > a; cat s | seen near a --against /dev/stdin", "1\tfirst\t1.000\n");
}

#[test]
fn a_state_of_the_first_release_migrates_only_after_a_whole_run() {
    let shell = Shell::new();
    let data = crate::repository().join("crates/neardup/tests/data");
    shell.ok(&format!(
        "cp '{0}/version-1.seen' s && cp s before && head -n 1 '{0}/kept-by-version-1.txt' > old",
        data.display()
    ));
    shell.fails("echo new | seen dedup --state s > /dev/full", "No space left");
    assert!(!shell.run("ulimit -c 0 -f 3; echo new | seen dedup --state s").status.success());
    shell.prints("seen dedup old --against s && cmp s before", "");
    shell.prints("cat s | seen dedup old --against /dev/stdin", "");
    shell.prints("echo new | seen dedup old - --state s && ! cmp -s s before", "new\n");
    shell.prints("echo NEW | seen dedup old - --state s", "");
}
