//! `fingerprint`, `near`, `dedup` and `explain`. The docs' transcripts show more.

use serde_json::{Value, json};

use crate::Shell;

fn json(text: &str) -> Value {
    serde_json::from_str(text.lines().next().unwrap()).unwrap()
}

#[test]
fn fingerprints() {
    let shell = Shell::new();
    shell.prints(
        "echo 'I love you,mom' | seen fingerprint --scheme python-simhash-legacy --decimal",
        "1\t15601311244373921150\n",
    );
    shell.prints(
        "echo 'this is yet another test' | seen fingerprint --scheme python-hashes --bits 8",
        "1\t18\n",
    );
    let row = json(&shell.ok("echo '?' | seen fingerprint --bits 256 --json"));
    assert!(
        row["id"] == "1"
            && row["has_features"] == false
            && row["fingerprint"].as_str().unwrap().len() == 64
    );
    shell.fails("seen fingerprint --bits 96", "64, 128 or 256");
}

#[test]
fn near_options() {
    let shell = Shell::new();
    let kept = |options| {
        shell.ok(&format!("seen near samples/notices.txt {options} | cut -f2 | paste -sd ' ' -"))
    };
    assert_eq!(kept("--threads 1"), "4 2 3 4 5 6 11 8 4 10 11 12\n");
    assert_eq!(kept("--keep first --preset loose"), "1 2 3 1 5 2 7 3 1 10 7 1\n");
    assert_eq!(kept("--method snn"), "1 2 3 1 5 2 7 3 1 10 7 1\n");
    assert_eq!(kept("--threshold 1"), "1 2 3 4 5 6 7 8 1 10 11 12\n");
    assert_eq!(kept("--preset exact"), "1 2 3 4 5 6 7 8 9 10 11 12\n");
    let differences = json!([{ "removed": "", "kept": "Thank you" }]);
    assert_eq!(
        json(&shell.ok("seen near samples/reviews.csv --id id --json")),
        json!({ "id": "a1", "kept": "a3", "score": 0.9309, "differences": differences })
    );
    let summary = json(&shell.ok("seen near samples/reviews.csv --summary --json"));
    assert_eq!(summary["borderline"][0]["differences"], differences);
    let more_if_loose = |options| {
        json(&shell.ok(&format!("seen near samples/notices.txt --summary --json {options}")))["more_if_loose"].take()
    };
    assert_eq!([more_if_loose(""), more_if_loose("--preset loose")], [json!(3), Value::Null]);
    assert_eq!(
        json(&shell.ok("seen near samples/notices.txt --summary --json"))["largest_groups"][0]["size"],
        3
    );
    shell.prints(
        "seen near && seen dedup && seen near --summary",
        "0 records: 0 kept, 0 near-duplicates\n--preset loose would remove 0 more\n",
    );
    shell.fails("seen near --threshold 7", "not 7");
    shell.fails("seen near --method snn --preset strict", "not for --method snn");
}

#[test]
fn dedup_state_and_against() {
    let shell = Shell::new();
    shell.ok("head -n 3 samples/notices.txt > monday && tail -n 9 samples/notices.txt > tuesday");
    shell.prints("seen dedup monday --state s | cmp - monday && cp s before", "");
    shell.prints(
        "seen dedup tuesday --against s --preset loose --removed log | wc -l | tr -d ' ' && cmp s before",
        "4\n",
    );
    shell.prints(
        "cut -f1,2 log",
        "1\tmonday:1\n3\tmonday:2\n5\tmonday:3\n6\tmonday:1\n9\tmonday:1\n",
    );
    shell.prints("seen dedup tuesday --state s | wc -l | tr -d ' ' && seen dedup samples/notices.txt --state s", "6\n");
    shell.fails("seen dedup monday --against missing", "missing: No such file");
}

#[test]
fn explain_takes_texts_files_or_ids() {
    let shell = Shell::new();
    shell.ok("sed -n 2p samples/notices.txt > a && sed -n 6p samples/notices.txt > b");
    let by_file = shell.ok("seen explain a b --json");
    assert_eq!(json(&by_file)["b"]["passages"][1], json!({ "text": "开始", "shared": false }));
    shell.prints("seen explain \"$(cat a)\" \"$(cat b)\" --json", &by_file);
    shell.prints("seen explain 2 6 --in samples/notices.txt --json", &by_file);
    assert_eq!(json(&shell.ok("seen explain a b --text --json"))["match"], false);
    let why =
        json(&shell.ok("seen explain 'Take 5 mg twice a day' 'Take 50 mg twice a day' --json"));
    assert_eq!(why["reason"], "a number differs: 5 became 50");
    assert_eq!(why["differences"], json!([{ "a": "5", "b": "50" }]));
    shell.fails("seen explain a missing", "missing: No such file");
    shell.fails("seen explain 2 13 --in samples/notices.txt", "no record has the id \"13\"");
}

#[test]
fn ids_and_texts_cannot_break_a_row_or_drive_a_terminal() {
    let shell = Shell::new();
    let record =
        json!({ "id": "a\tb\n\u{1b}[2J\u{9b}\u{202e}\\", "text": "\u{1b}]0;title\u{7} one" });
    shell.write("odd.jsonl", format!("{record}\n{record}\n"));
    shell.prints(
        "seen near odd.jsonl --id id | cut -f1 | uniq",
        "a\\tb\\n\\u{1b}[2J\\u{9b}\\u{202e}\\\\\n",
    );
    assert_eq!(json(&shell.ok("seen near odd.jsonl --id id --json"))["id"], record["id"]);
    for command in [
        "near --summary",
        "near --json",
        "near --summary --json",
        "fingerprint",
        "dedup --removed log > /dev/null",
    ] {
        let output = shell.ok(&format!(": > log && seen {command} odd.jsonl --id id && cat log"));
        assert!(
            !output.is_empty() && !output.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\u{7}']),
            "{output:?}"
        );
    }
    shell.fails(r"seen near $'no\e[2Jfile'", "no\\u{1b}[2Jfile");
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_gets_a_summary_and_no_controls() {
    let shell = Shell::new();
    shell.write("odd.txt", "a\u{1b}]0;title\u{7}\na\u{1b}]0;title\u{7}\n");
    for (command, summary) in [
        ("uniq --rate 1e-9", "2 lines: 1 new, 1 seen before"),
        ("dedup", "2 records: 1 kept, 1 near-duplicates"),
    ] {
        let screen = shell.ok(&format!("script -qec 'seen {command} odd.txt' /dev/null"));
        assert!(
            screen.contains("a\\u{1b}]0;title\\u{7}") && screen.contains(summary),
            "{screen:?}"
        );
    }
}
