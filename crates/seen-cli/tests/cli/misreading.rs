//! Inputs that are easy to read wrongly without noticing.

use std::io::Write;

use crate::{Shell, utf_16};

const KEYS: &[u8] = b"BMW\nMZ\nPK\nBZh9\n";

pub fn xz(bytes: &[u8]) -> Vec<u8> {
    liblzma::encode_all(bytes, 1).unwrap()
}

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd_with_a_long_window(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(28).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.flush().unwrap();
    encoder.finish().unwrap()
}

#[test]
fn compressed_files_are_read_through_all_their_members() {
    let shell = Shell::new();
    shell.write("plain", KEYS);
    shell.ok("gzip -c plain > gz && head -c 512 /dev/zero | cat gz - > padded");
    shell.write("xz", xz(KEYS));
    shell.write("bz2", bzip2(KEYS));
    shell.write("zst", zstd_with_a_long_window(KEYS));
    for name in ["plain", "padded", "xz", "bz2", "zst"] {
        shell.prints(&format!("cat {name} {name} | seen uniq --rate 1e-9 | cmp - plain"), "");
        shell.prints(&format!("cat {name} {name} | seen near | wc -l | tr -d ' '"), "8\n");
    }
    for name in ["gz", "xz", "bz2", "zst"] {
        shell.fails(&format!("head -c 20 {name} | seen uniq --rate 1e-9"), "standard input");
    }
    shell.fails("cat padded plain | seen uniq --rate 1e-9", "standard input");
}

#[test]
fn archives_and_binary_formats_are_refused_by_name() {
    let shell = Shell::new();
    shell.write("a", b"PK\x03\x04\x14\0\0\0");
    shell.write("b", b"%PDF-1.7\n");
    shell.ok("tar czf c samples && gzip -c c > d && seen filter build -o e");
    for (file, format) in [
        ("a", "zip"),
        ("b", "PDF"),
        ("c", "tar"),
        ("d", "compressed twice"),
        ("e", "saved by seen"),
    ] {
        for command in ["uniq --rate 1e-9", "filter build -o f", "dedup", "near --format files"] {
            shell.fails(&format!("seen {command} {file}"), format);
        }
    }
}

#[test]
fn a_page_has_the_text_that_a_browser_shows() {
    let shell = Shell::new();
    for (page, text) in [
        ("one <svg><defs><style/></defs></svg><p>two", "one two"),
        ("one<template><p>no</template><iframe>no</iframe><p>two", "one two"),
        ("<p hidden>no<p>one<div style='DISPLAY: none'><b>no</b></div><dialog>no</dialog>", "one"),
        (
            "<body style='display:none'>H<sub>2</sub>O <abbr>un</abbr><my-tag>cut</my-tag>",
            "H2O uncut",
        ),
        ("<table><tr><td>one<td>two</table>three<br>four", "one two three four"),
    ] {
        shell.write("page.html", page);
        shell.write("text", text);
        let why = shell.ok("seen explain page.html text --threshold 1");
        assert!(why.starts_with("match"), "{page}: {why}");
    }
    shell.write("deep.html", "<div>".repeat(100_000));
    shell.fails("seen near deep.html", "more than 4096 tags open");
}

#[test]
fn a_page_is_read_in_the_encoding_that_it_declares() {
    let shell = Shell::new();
    let page = |head: &str| format!("<html><head>{head}</head><p>図書館は十時に閉まります");
    shell.ok("mkdir site");
    shell.write("site/a.html", page(""));
    shell.write("site/b.html", encoding_rs::EUC_JP.encode(&page("<meta charset=euc-jp>")).0);
    let equivalent = "<meta http-equiv=Content-Type content='text/html; charset=Shift_JIS'>";
    shell.write("site/c.html", encoding_rs::SHIFT_JIS.encode(&page(equivalent)).0);
    shell.write("site/d.html", utf_16(&page("<meta charset=gbk>")));
    shell.prints("seen dedup site", "site/a.html\n");
}

#[test]
fn a_table_is_decoded_before_it_is_split() {
    let shell = Shell::new();
    // In ISO-2022-JP, あ has the byte of a quote and が that of a comma.
    let table = "text,id\r\nあがる,1\r\nさがる,2\r\nあがる,3\r\n";
    for (encoding, name) in [
        (encoding_rs::ISO_2022_JP, "iso2022_jp"),
        (encoding_rs::SHIFT_JIS, "cp932"),
        (encoding_rs::EUC_JP, "euc_jp"),
    ] {
        shell.write("a.csv", encoding.encode(table).0);
        shell.prints(&format!("seen dedup a.csv --encoding {name} | cmp - <(head -n 3 a.csv)"), "");
    }
    shell.prints(
        r"printf 'caf\xe9\n' | seen fingerprint --encoding latin-1",
        &shell.ok("echo café | seen fingerprint"),
    );
}

#[test]
fn malformed_utf_16_is_an_error_or_comes_out_unchanged() {
    let shell = Shell::new();
    // The second and third characters have the byte of a line feed.
    let broken =
        [utf_16("text\na上\u{a05} long "), vec![0x3d, 0xd8], utf_16(" enough text\n")[2..].into()]
            .concat();
    for name in ["a.txt", "a.csv"] {
        shell.write(name, &broken);
        shell.fails(&format!("seen dedup {name}"), "line 2: it is not valid UTF-16LE");
        shell.prints(&format!("seen dedup {name} --lossy | cmp - {name}"), "");
    }
    shell.fails("seen uniq --rate 1e-9 a.txt", "line 2: it is not valid UTF-16LE");
}

#[test]
fn a_stray_quote_swallows_no_rows_of_a_tsv() {
    let shell = Shell::new();
    shell.write("a.tsv", "id\ttext\n1\t\"open\n2\tinside\n3\tclosed\"\n");
    shell.fails(
        "seen near a.tsv --skip-bad",
        "line 2: a quoted field spans lines that look like rows",
    );
    shell.prints("seen near a.tsv --no-quoting | cut -f1", "1\n2\n3\n");
    shell.prints("seen near a.tsv --format csv | cut -f1", "1\n");
    shell.write("b.tsv", "id\ttext\n1\t\"two\nlines\"\n");
    shell.prints("seen dedup b.tsv | cmp - b.tsv", "");
}

#[test]
fn headers_that_differ_only_in_quoting_or_encoding_agree() {
    let shell = Shell::new();
    shell.write("a.csv", "id,text\n1,one\n");
    shell.write("b.csv", utf_16("\"id\",\"text\"\n2,東\n"));
    shell.prints("seen dedup a.csv b.csv", "id,text\n1,one\n2,東\n");
}

#[test]
fn what_python_writes_is_read() {
    let shell = Shell::new();
    let rows = [
        r#"{"text": "NaN is \"cut\" \ud83d", "score": NaN, "range": [-Infinity, Infinity]}"#,
        r#"{"text": "NaN is \"cut\" \ud83d"}"#,
        r#"{"text": null}"#,
        r#"{"text": NaN}"#,
    ];
    shell.write("a.jsonl", rows.join("\n"));
    shell.prints("seen near a.jsonl --preset exact | cut -f2", "1\n1\n3\n4\n");
}

#[test]
fn bad_records_can_be_passed_through_and_counted() {
    let shell = Shell::new();
    shell.write(
        "a.jsonl",
        b"{\"text\":\"a\"}\n{cut\n{cut\n{\"text\":\"\xff\"}\n{}\n{\"text\":\"a\"}\n",
    );
    shell.prints(
        "seen dedup a.jsonl --skip-bad 2> err | cmp - <(head -n 5 a.jsonl) && head -n 1 err",
        "4 bad records could not be read, and were not judged\n",
    );
    shell.prints("seen fingerprint a.jsonl --skip-bad -q | cut -f1", "1\n6\n");
    shell.prints(
        r"printf 'id,text\n1\n1\n2,a\n3,a\n' | seen dedup -q --format csv --skip-bad",
        "id,text\n1\n1\n2,a\n",
    );
    shell.fails("seen dedup a.jsonl --skip-bad --field body", "line 1: there is no field \"body\"");
}
