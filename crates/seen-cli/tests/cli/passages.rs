//! `overlap`, `dedup --without` and `trim`.

use crate::{Shell, repository, utf_16};

const FOOTER: &str = "Sign up for our newsletter and never miss another sailing.";
const CHINESE: &str = "本文版权归作者所有，未经许可不得转载。";

fn with_leaks() -> Shell {
    let shell = Shell::new();
    shell.ok(&format!("cp '{}'/crates/seen-cli/tests/data/leak-* .", repository().display()));
    shell
}

#[test]
fn overlap_finds_an_item_inside_records() {
    let shell = with_leaks();
    let rows = |item| {
        ["copy", "with-answer", "in-chat", "in-page"]
            .map(|id| format!("{id}\t{item}\t1.000\n"))
            .concat()
    };
    shell.prints("seen -q overlap --with leak-bench.jsonl leak-train.jsonl --id id", &rows("q1"));
    shell.ok(r#"cut -d'"' -f8 leak-bench.jsonl > items.txt; (echo 'No;Question'; sed 's/^/7;/' items.txt) > items.csv"#);
    shell.prints("seen -q overlap --with items.txt --id id < leak-train.jsonl", &rows("1"));
    shell.prints(
        "seen -q overlap --with items.csv --item-field question leak-train.jsonl --id id",
        &rows("1"),
    );
    shell.prints("seen -q overlap --with items.csv --item-field question --item-id no leak-train.jsonl --id id", &rows("7"));
    shell.fails(
        "seen overlap --with items.csv leak-train.jsonl",
        "name one with --item-field or --item-id",
    );
    shell.fails(
        "seen overlap --with <(echo Why?) leak-train.jsonl",
        "all 1 items are too short to judge",
    );
    shell.fails("seen overlap --with /dev/null leak-train.jsonl", "there are no items");
    shell.fails("seen overlap --with - < items.txt", "cannot both be standard input");
    shell.fails("seen dedup --min-share 0.5 items.txt", "--without");
}

#[test]
fn dedup_removes_the_records_that_hold_an_item() {
    let shell = with_leaks();
    for options in ["", "--keep last", "--keep max:n", "--state kept.seen"] {
        shell.ok(r#"(cat leak-train.jsonl; tail -n 1 leak-train.jsonl | sed 's/clean/again/') | sed 's/^{/{"n": 1, /' > train.jsonl"#);
        let command = format!(
            "seen dedup train.jsonl --id id --without leak-bench.jsonl --removed log {options}"
        );
        let [kept, removed] =
            if options == "--keep last" { ["again", "clean"] } else { ["clean", "again"] };
        shell.prints(&format!("{command} | cut -d'\"' -f6"), &format!("{kept}\n"));
        shell.prints("tail -n 2 log", &format!("in-page\tq1\t1.000\n{removed}\t{kept}\t1.000\n"));
    }
}

#[test]
fn no_record_is_removed_for_one_that_holds_an_item() {
    let shell = Shell::new();
    let article = String::from_iter((0..80).map(|n| {
        format!("word{} ", char::from(b'a' + n % 26).to_string().repeat(1 + usize::from(n / 26)))
    }));
    shell.write("train.txt", format!("{article}{FOOTER}\n{article}\n"));
    shell.write("test.txt", FOOTER);
    shell.prints("seen dedup train.txt", &format!("{article}{FOOTER}\n"));
    shell.prints("seen dedup train.txt --without test.txt", &format!("{article}\n"));
}

/// Checks a file and what it should become. In both, F and C stand for long paragraphs.
#[track_caller]
fn check_trim(name: &str, options: &str, before: &str, after: &str) {
    let (shell, expand) =
        (Shell::new(), |text: &str| text.replace('F', FOOTER).replace('C', CHINESE));
    type Encode = fn(&str) -> Vec<u8>;
    let encodings: [(&str, Encode); 3] = [
        ("", |text| text.into()),
        ("", utf_16),
        ("--encoding gbk", |text| encoding_rs::GBK.encode(text).0.into()),
    ];
    for (encoding, encode) in encodings {
        shell.write(name, encode(&expand(before)));
        shell.ok(&format!("seen -q trim {name} {options} {encoding} > output"));
        assert_eq!(
            shell.read("output"),
            encode(&expand(after)),
            "{}",
            String::from_utf8_lossy(&shell.read("output"))
        );
    }
}

#[test]
fn trim_leaves_all_else_in_json_as_it_was() {
    let first = "{\"text\": \"F\\nC\"}\r\n";
    let cases = [
        (
            r#"{ "n":1.50, "TEXT" : "a\u00e9\/\ud83d\\n\r\nF\u000Ab\nC" , "other": "F"}"#,
            r#"{ "n":1.50, "TEXT" : "a\u00e9\/\ud83d\\n\r\nb" , "other": "F"}"#,
        ),
        (
            r#"{"a": NaN, "b": [Infinity, "\"NaN"], "text": "F\nb"}"#,
            r#"{"a": NaN, "b": [Infinity, "\"NaN"], "text": "b"}"#,
        ),
        (
            r#"{"text": ["F", null, ["a\nC", 7], {"k": "C\nb"}]}"#,
            r#"{"text": ["", null, ["a", 7], {"k": "b"}]}"#,
        ),
    ];
    for (before, after) in cases {
        check_trim("a.jsonl", "", &format!("{first}{before}"), &format!("{first}{after}"));
        check_trim(
            "a.json",
            "",
            &format!("[{first}, {before}\n]\n"),
            &format!("[{}, {after}\n]\n", first.trim_end()),
        );
    }
    check_trim("a.json", "", r#"["F", "a\nF"]"#, r#"["F", "a"]"#);
    let chat = |system: &str| {
        format!(
            "{{\"q\": \"{system}\", \"m\": [{{\"c\": \"{system}\"}}, {{}}, {{\"c\": \"hi\"}}]}}\n"
        )
    };
    check_trim(
        "a.jsonl",
        "--field m.c --field q --field q",
        &chat("a\\nF").repeat(2),
        &(chat("a\\nF") + &chat("a")),
    );
}

#[test]
fn trim_leaves_all_else_in_tables_and_lines_as_it_was() {
    check_trim(
        "a.csv",
        "",
        "n;text;x\r\n1;F;F\r\n\"2\";\"a \"\"b\"\"\r\nF\";\"F\"\r\n3;F;\r\n",
        "n;text;x\r\n1;F;F\r\n\"2\";\"a \"\"b\"\"\";\"F\"\r\n3;\"\";\r\n",
    );
    check_trim(
        "a.csv",
        "--skip-lines 1",
        "title\ntext\nC\n\"C\nb\"\nC",
        "title\ntext\nC\n\"b\"\n\"\"",
    );
    check_trim(
        "a.tsv",
        "--no-quoting",
        "n\ttext\n1\t\"F\"\n2\t\"F\"\r\n",
        "n\ttext\n1\t\"F\"\n2\t\r\n",
    );
    Shell::new()
        .fails("seen trim < samples/reviews.csv", "it looks like a table; say --format csv");
    check_trim("a.txt", "", "F\r\n}\r\n\r\nF\r\n}\r\nC", "F\r\n}\r\n\r\n}\r\nC");
}

#[test]
fn trim_writes_shards_and_documents() {
    let shell = Shell::new();
    shell.ok("mkdir -p shards docs/deep; gzip < samples/pages.jsonl > shards/a.jsonl.gz; cp samples/pages.jsonl shards/b.jsonl");
    shell.ok("seen -q trim shards --output-dir trimmed");
    shell.prints(
        "gunzip < trimmed/a.jsonl.gz | grep -c newsletter; head -n 1 trimmed/b.jsonl",
        "1\n{\"id\": \"fares\", \"text\": \"Fares\\n\\nChildren under five travel free.\"}\n",
    );

    let page = format!("<p>\n{FOOTER}\n</p>");
    shell.write("docs/a.md", format!("# A\n\n{FOOTER}\n"));
    shell.write("docs/deep/b.md", format!("\u{feff}# B\n\n{FOOTER}\n"));
    shell.write("docs/page.html", &page);
    shell.fails("seen trim docs", "page.html: text cannot be cut out of HTML");
    shell.ok("seen -q trim docs --skip-bad --output-dir out && cmp docs/a.md out/a.md");
    assert_eq!(
        (shell.read("out/deep/b.md"), shell.read("out/page.html")),
        ("\u{feff}# B\n".into(), page.into())
    );
}

#[test]
fn trim_carries_its_state_and_saves_it_only_after_all_output() {
    let shell = Shell::new();
    shell.write("monday.txt", format!("{FOOTER}\n{FOOTER}\n"));
    shell.write("tuesday.txt", format!("{FOOTER}\n{CHINESE}\n"));
    for _ in 0..2 {
        shell.prints("seen -q trim monday.txt --state seen.seen", &format!("{FOOTER}\n"));
    }
    let saved = shell.read("seen.seen");
    shell.fails(
        "seen trim tuesday.txt missing.txt --state seen.seen --removed log",
        "seen: missing.txt",
    );
    assert_eq!(shell.read("seen.seen"), saved);
    shell.prints(
        "seen -q trim tuesday.txt --state seen.seen --removed log; tail -n 1 log",
        &format!("{CHINESE}\n1\t{FOOTER}\n"),
    );
    shell.fails("seen trim tuesday.txt --removed monday.txt", "is not a log of cut paragraphs");
    shell.fails("seen uniq --rate 1e-3 --state keys.seen monday.txt; seen trim monday.txt --state keys.seen", "a filter of keys");
}
