//! Records in the forms that people save them in.

use crate::{Shell, utf_16};

fn reviews(shell: &Shell) -> String {
    String::from_utf8(shell.read("samples/reviews.csv")).unwrap()
}

#[test]
fn a_table_gives_the_clean_result_however_it_is_saved() {
    let shell = Shell::new();
    let (csv, clean) = (reviews(&shell), shell.ok("seen near samples/reviews.csv --id id"));
    let separated =
        |by: &str| String::from_iter(csv.lines().map(|line| line.replacen(',', by, 2) + "\n"));
    for (name, bytes, options) in [
        ("crlf.csv", csv.replace('\n', "\r\n").into_bytes(), ""),
        ("cr.csv", csv.replace('\n', "\r").into(), ""),
        ("bom.csv", format!("\u{feff}{csv}").into(), ""),
        ("utf16.csv", utf_16(&separated("\t")), ""),
        ("semicolons.csv", separated(";").into(), ""),
        ("tabs.TSV", separated("\t").into(), ""),
        ("case.csv", csv.replace("id,stars,text", "ID,Stars, Text").into(), ""),
        ("blank.csv", format!("\n{}", csv.replace('\n', "\n\n,,\n")).into(), ""),
        ("unended.csv", csv.trim_end().into(), ""),
        ("title.csv", format!("Hotel reviews\n{csv}").into(), "--skip-lines 1"),
        ("unnamed", csv.clone().into(), "--format csv"),
    ] {
        shell.write(name, &bytes);
        shell.prints(&format!("seen near {name} --id id {options}"), &clean);
        if name != "blank.csv" {
            shell.prints(&format!("seen dedup {name} --threshold 1 {options} | cmp - {name}"), "");
        }
    }
    shell.fails(
        "seen near title.csv",
        "title.csv: line 1: there is no field \"text\", only [\"Hotel reviews\"]",
    );
    shell.fails("seen near title.csv", "--skip-lines");
}

#[test]
fn json_lines() {
    let shell = Shell::new();
    let [first, second] = [
        r#"{"ID": 123456789012345678901, "Text": "\u6771 a"}"#,
        r#"{ "text":"東, A", "id": "x" }"#,
    ];
    shell.write("a.jsonl", format!("\u{feff}{first}\r\n\r\n{second}"));
    let rows =
        "123456789012345678901\t123456789012345678901\t1.000\nx\t123456789012345678901\t1.000\n";
    shell.prints("seen near a.jsonl --id id", rows);
    shell.prints("gzip -c a.jsonl > a.jsonl.gz && seen near a.jsonl.gz --id id", rows);
    shell.write("a.jsonl.zst", zstd::encode_all(&shell.read("a.jsonl")[..], 0).unwrap());
    shell.prints("seen near a.jsonl.zst --id id", rows);
    shell.prints("seen near --id id < a.jsonl.gz", rows);
    shell.prints("seen dedup a.jsonl", &format!("\u{feff}{first}\r\n"));
    shell.fails("seen near < a.jsonl", "--format jsonl");
    shell.fails("head -c 40 a.jsonl.gz | seen near --format jsonl", "standard input");
}

#[test]
fn legacy_encodings_come_out_as_they_went_in() {
    let shell = Shell::new();
    for (encoding, text) in [
        (encoding_rs::GBK, "图书馆\n图书馆。\n"),
        (encoding_rs::SHIFT_JIS, "表示ソフト\n表示ソフト。\n"),
    ] {
        shell.write("legacy", encoding.encode(text).0);
        shell.write("clean", text);
        shell.fails("cat legacy legacy | tr -d '\n' | seen near --lossy", "even for --lossy");
        shell.prints(
            &format!("seen fingerprint legacy --encoding {}", encoding.name()),
            &shell.ok("seen fingerprint clean"),
        );
        shell.prints(
            &format!(
                "seen dedup legacy --encoding {} | cmp - <(head -n 1 legacy)",
                encoding.name()
            ),
            "",
        );
        shell.fails(
            "seen near legacy",
            "legacy: line 1: it is not valid UTF-8; name the right encoding with --encoding",
        );
    }
    shell.prints(r"printf 'a b\xff\na b\n' | seen dedup --lossy | cmp - <(printf 'a b\xff\n')", "");
    shell.write("no-mark", &utf_16("one\ntwo\n")[2..]);
    shell.fails("seen near no-mark", "UTF-16");
    shell.prints("seen near no-mark --encoding utf-16le | cut -f1", "1\n2\n");
    shell.fails(r"printf 'one\rtwo\r' | seen near", "CR alone");
}

#[test]
fn a_folder_has_a_record_in_each_file() {
    let shell = Shell::new();
    shell.ok("mkdir -p site/deep site/.git && echo hidden > site/.git/config");
    shell.write(
        "site/a.html",
        "<style>p {}</style><p>Fish &amp; <b>ch</b>ips<p>daily<script>a < b</script>",
    );
    shell.write("site/deep/b.txt", "Fish & chips,\ndaily");
    shell.prints(
        "seen dedup site --removed log && cat log",
        "site/a.html\nsite/deep/b.txt\tsite/a.html\t1.000\n",
    );
    shell.ok("mv site/a.html site/a.page");
    shell.prints("seen dedup site", "site/a.page\nsite/deep/b.txt\n");
    shell.prints("seen dedup site --strip-html", "site/a.page\n");
    shell.write("site/logo.png", b"\x89PNG");
    shell.fails("seen dedup site", "--extension");
    shell.prints("seen dedup site --extension .TXT", "site/deep/b.txt\n");
}

#[test]
fn several_inputs_are_one_corpus() {
    let shell = Shell::new();
    shell.write("a.csv", "text\n\"one\ntwo\"");
    shell.write("b.csv", "text\r\none two\r\nthree\r\n");
    shell.prints("seen dedup a.csv b.csv", "text\n\"one\ntwo\"\nthree\r\n");
    shell.prints("seen near a.csv b.csv | cut -f1,2", "1\t1\n2\t1\n3\t3\n");
    shell.fails("seen dedup a.csv samples/reviews.csv", "another format or header");
}

#[test]
fn a_bad_record_names_its_file_line_and_cause() {
    let shell = Shell::new();
    for (name, bytes, message) in [
        ("a.jsonl", "{\"text\":\"a\"}\n\n{\"text\":", "a.jsonl: line 3: not one JSON object"),
        (
            "b.jsonl",
            "{\"body\":\"a\",\"url\":1}",
            "b.jsonl: line 1: there is no field \"text\", only [\"body\", \"url\"]",
        ),
        (
            "c.jsonl",
            "{\"text\":\"a\"} {}",
            "c.jsonl: line 1: not one JSON object: trailing characters",
        ),
        (
            "d.csv",
            "id,text\r\n1,\"a\r\nb\"\r\n\r\n2,c,d\r\n",
            "d.csv: line 5: the row has 3 fields and the first row 2",
        ),
        ("e.tsv", "id\ttext\n1\t\"open\n2\tswallowed\n", "e.tsv: line 2: a quote is not closed"),
        ("f.csv", "Text,TEXT\na,b\n", "more than one field"),
    ] {
        shell.write(name, bytes);
        shell.fails(&format!("seen dedup {name} > out"), message);
        assert!(shell.read("out").is_empty());
    }
    shell.fails(
        r"printf 'id,text\n,a\n' | seen near --format csv --id id",
        "line 2: the id is empty",
    );
    shell.prints("seen near e.tsv --no-quoting | cut -f1", "1\n2\n");
}

#[test]
fn an_endless_record_is_refused() {
    let shell = Shell::new();
    for command in [
        "uniq --rate 0.1",
        "near",
        "near --format csv",
        "near --format files",
        "near --format jsonl",
    ] {
        shell.fails(
            &format!("seen {command} --max-record-size 1MB < /dev/zero"),
            "longer than 1000000 bytes",
        );
    }
    shell.fails("seen uniq --rate 0.1 < /dev/zero", "--max-record-size");
    shell.prints("echo 12345 | seen uniq --rate 0.1 --max-record-size 5", "12345\n");
}
