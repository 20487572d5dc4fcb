//! Arrays, fields, chats and shards, and choosing the record that stays.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::misreading::xz;
use crate::{Shell, utf_16};

const FERRY: &str = "The night ferry to the islands leaves at nine from the north pier.";

impl Shell {
    fn write_rows(&self, name: &str, rows: impl IntoIterator<Item = Value>) {
        self.write(name, String::from_iter(rows.into_iter().map(|row| format!("{row}\n"))));
    }

    /// Returns the id that is kept for each record, such as "1 2 1".
    #[track_caller]
    pub fn groups(&self, arguments: &str) -> String {
        self.ok(&format!("seen near {arguments} | cut -f2 | paste -sd ' ' -")).trim_end().into()
    }
}

#[test]
fn a_json_array_comes_out_as_one() {
    let shell = Shell::new();
    let [a, b] = [json!({ "text": "a, \"]表", "more": [{}] }), json!({ "text": "b\\" })];
    let pretty = |items: Value| serde_json::to_string_pretty(&items).unwrap() + "\n";
    shell.write("a.json", pretty(json!([a, a, b, b])));
    shell.prints("seen dedup a.json", &pretty(json!([a, b])));
    shell.prints("seen dedup --keep last < a.json", &pretty(json!([a, b])));
    shell.prints("echo ' [ ] ' | seen dedup --format json", " [ ] \n");
    shell.prints(r#"echo '["x","y","x"]' | seen dedup --format json"#, "[\"x\",\"y\"]\n");
    shell.prints("echo '[INFO] a' | seen dedup", "[INFO] a\n");

    // In Shift JIS, 表 ends in the byte of a backslash.
    for (encode, options) in [
        (utf_16 as fn(&str) -> Vec<u8>, ""),
        (|text| encoding_rs::SHIFT_JIS.encode(text).0.into(), "--encoding cp932"),
    ] {
        shell.write("b.json", encode(&pretty(json!([a, a, b]))));
        shell.write("expected", encode(&pretty(json!([a, b]))));
        shell.prints(&format!("seen dedup b.json {options} | cmp - expected"), "");
    }
    shell.fails("head -n 9 a.json | seen dedup", "record 2: the JSON array is cut short");
    shell.fails(r#"echo '["x",]' | seen dedup --format json"#, "a comma too many");
    shell.fails("cat a.json a.json | seen dedup", "has more after that");
    shell.fails(r#"printf '{\n  "rows": []\n}\n' | seen dedup"#, "looks like JSON");
}

#[test]
fn a_table_may_lack_a_header() {
    let shell = Shell::new();
    for (name, separator) in [("a.tsv", '\t'), ("a.csv", ';')] {
        shell.write(name, "7|a, b, c\n7|d\n8|a, b, c\n".replace('|', &separator.to_string()));
        assert_eq!(shell.groups(&format!("{name} --no-header --field 2")), "1 2 1");
        shell.prints(
            &format!("seen dedup {name} --no-header --field 2 | cmp - <(head -n 2 {name})"),
            "",
        );
    }
    shell.fails("seen near a.tsv", "--no-header");
}

#[test]
fn each_field_and_each_message_must_match() {
    let shell = Shell::new();
    let long = FERRY.repeat(20);
    let questions = ["May dogs come?", "May bicycles come?", "MAY DOGS COME"];
    shell.write_rows(
        "a.jsonl",
        questions.map(
            |question| json!({ "passage": long, "meta": { "question": question }, "a.b": "c" }),
        ),
    );
    assert_eq!(shell.groups("a.jsonl --field meta.question"), "1 2 1");
    assert_eq!(shell.groups("a.jsonl --field passage --field meta.question"), "1 2 1");
    assert_eq!(shell.groups("a.jsonl --field a.b"), "1 1 1");
    let why = shell.ok("seen explain 1 2 --in a.jsonl --field passage --field meta.question");
    assert!(why.starts_with("no match: in part 2"), "{why}");

    let chat = |question| json!({ "messages": [{ "role": "system", "content": long }, { "role": "tool" }, { "role": "user", "content": question }] });
    shell.write_rows("chats.jsonl", questions.map(chat));
    for field in ["messages.content", "messages"] {
        assert_eq!(shell.groups(&format!("chats.jsonl --field {field}")), "1 2 1");
    }
    shell.fails("seen near a.jsonl --field passage.text", "what should hold it is no object");
    shell.write_rows(
        "mixed.jsonl",
        [json!("a"), json!([{ "text": "b" }]), json!("A")]
            .map(|content| json!({ "messages": [{ "content": content }] })),
    );
    assert_eq!(shell.groups("mixed.jsonl --field messages.content.text"), "1 2 1");
    shell.write_rows(
        "lists.jsonl",
        [json!({ "text": [[1, 2], [3]] }), json!({ "text": [[1], [2, 3]] })],
    );
    assert_eq!(shell.groups("lists.jsonl"), "1 2");
    shell.ok("seen dedup a.jsonl --field passage --field a.b --state s");
    assert!(
        shell.ok("seen near a.jsonl --field passage --against s 2>&1").contains("other --field")
    );
    shell.fails("seen near chats.jsonl --field messages.value", "there is no field \"value\"");
    shell.fails("seen near chats.jsonl --field messages --id messages", "holds a list");
}

#[test]
fn a_folder_of_shards_gives_a_cleaned_shard_for_each() {
    let shell = Shell::new();
    shell.ok("mkdir -p in/deep && : > in/_SUCCESS");
    let rows = |texts: &[&str]| {
        String::from_iter(texts.iter().map(|text| format!("{}\n", json!({ "text": text }))))
    };
    shell.write("in/a.jsonl", rows(&["one", "two", "one"]));
    shell.write("in/deep/b.jsonl.xz", xz(rows(&["two", "three"]).as_bytes()));
    shell.ok("gzip -c in/a.jsonl > in/deep/c.jsonl.gz");
    for options in ["", "--format jsonl", "--field text"] {
        shell.prints(&format!("seen dedup in {options}"), &rows(&["one", "two", "three"]));
    }

    shell.prints(
        "seen dedup in --output-dir out && cat out/a.jsonl && gzip -dc < out/deep/c.jsonl.gz",
        &rows(&["one", "two"]),
    );
    assert_eq!(
        liblzma::decode_all(&shell.read("out/deep/b.jsonl.xz")[..]).unwrap(),
        rows(&["three"]).as_bytes()
    );
    shell.fails("seen dedup in --output-dir out", "pass --force");
    shell.ok("seen dedup in --output-dir out --force");
    shell.fails("seen dedup in --output-dir in/clean", "lies in the input folder");
    shell.fails("seen dedup in/a.jsonl --output-dir in --force", "is also an input");
    shell.fails(
        "seen dedup in/a.jsonl out/a.jsonl --output-dir new",
        "would also be the output of in/a.jsonl",
    );
    shell.fails("seen dedup --output-dir new", "is for files of records");

    shell.prints(r#"mkdir tables && printf 'text\na\n""\n' | tee tables/a.csv > tables/b.csv && seen dedup tables"#, "text\na\n\"\"\n\"\"\n");

    shell.write("in/README.md", "About");
    shell.fails("seen dedup in", "some of its files are shards");
    shell.fails("seen dedup in --format jsonl", "--extension");
}

#[test]
fn the_record_that_stays_can_be_the_last_or_go_by_a_field() {
    let shell = Shell::new();
    shell.write("a.csv", "text,stars,day,when\na,,2024-01-09,\na,9,,1/2/2024\na,10,2023-12-31,\na,-2.5,2024-01-10,\na,N/A,,\n");
    for (keep, kept) in
        [("last", 5), ("max:stars", 3), ("min:stars", 4), ("max:day", 4), ("min:day", 3)]
    {
        assert_eq!(
            shell.groups(&format!("a.csv --keep {keep}")),
            vec![kept.to_string(); 5].join(" "),
            "{keep}"
        );
    }
    shell.prints("seen dedup a.csv --keep max:stars --state s | tail -n 1", "a,10,2023-12-31,\n");
    shell.fails("seen near a.csv --keep max:when", "not \"1/2/2024\"");
    shell.fails("seen near a.csv --keep max", "max:FIELD");
}

#[test]
fn uniq_compares_a_field_exactly_and_keeps_records_without_one() {
    let shell = Shell::new();
    shell.write("a.csv", "url,n\n/aB,1\n/Ab,2\n,3\n,4\n/aB,5\n");
    shell
        .prints("seen uniq --rate 1e-9 --field url a.csv --state s | cmp - <(head -n 5 a.csv)", "");
    shell.prints("printf '/aB\\n/c\\n' | seen uniq --state s", "/c\n");
    shell.fails("seen uniq --rate 1e-9 --format csv a.csv", "--field");

    let mut command = shell.command("seen uniq --rate 1e-9 --field n");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for (sent, expected) in [("{\"n\":1}\n", "{\"n\":1}"), ("{\"n\":1}\n{\"n\":2}\n", "{\"n\":2}")]
    {
        child.stdin.as_mut().unwrap().write_all(sent.as_bytes()).unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), expected);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn near_and_dedup_take_several_states() {
    let shell = Shell::new();
    shell.ok("echo one > a && echo two > b && seen dedup a --state a.seen && seen dedup b --state b.seen");
    shell.write("c", "two\nthree\nthree\none\n");
    assert_eq!(shell.groups("c --against a.seen --against b.seen"), "b:1 2 3 a:1");
    shell.prints("seen dedup c --against a.seen --against b.seen", "three\nthree\n");
    assert!(shell.ok("seen near c --against b.seen --summary").contains("kept    [b:1] two"));
}

#[test]
fn the_log_can_name_file_line_and_reason() {
    let shell = Shell::new();
    shell.write("a.csv", "id,text\nx,\"one\ntwo\"\ny,three\n");
    shell.write("b.csv", "id,text\nz,THREE\n");
    shell.prints(
        "seen dedup a.csv b.csv --id id --removed log --details > /dev/null && cat log",
        "z\ty\t1.000\tb.csv\t2\ta.csv\t4\tthey have the same words in the same order\n",
    );
}
