//! `uniq` and `filter`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::{Shell, utf_16};

#[test]
fn uniq_prints_first_occurrences_as_they_came() {
    let shell = Shell::new();
    shell.prints(
        r"printf '\xef\xbb\xbfa\r\nb\na\n\n\r\nb\r\nc' | seen uniq --rate 1e-9",
        "a\r\nb\n\nc\n",
    );
    shell.prints(r"printf 'a\nb\0a\0a\nb\0a\r' | seen uniq --rate 1e-9 -z", "a\nb\0a\0a\r\0");
    shell.prints(r"printf '\xff\n\xfe\n\xff\n' | seen uniq --rate 1e-9 | wc -l | tr -d ' '", "2\n");
    shell.prints(
        "seen uniq --rate 1e-9 <(seq 300000) - <(seq 400000) < /dev/null | cmp - <(seq 400000)",
        "",
    );
    shell.write("wide.txt", utf_16("東\r\n京\r\n東\r\n"));
    shell.prints("seen uniq --rate 1e-9 wide.txt", "東\r\n京\r\n");
}

#[test]
fn threads_keep_the_order_and_the_line_numbers_of_a_large_file() {
    let shell = Shell::new();
    let threads = "export RAYON_NUM_THREADS=4;";
    // Lines of every length put ends at every place in a chunk, and one is longer than a block.
    let line =
        |i: usize| format!("{}{i}\n", "東".repeat(if i == 30_000 { 200_000 } else { i % 50 }));
    let once = String::from_iter((0..60_000).map(line));
    shell.write("once", &once);
    shell.write("wide", utf_16(&once.repeat(2)));
    shell.ok("cat once once > twice && seen filter build -o f twice");
    for script in
        ["seen uniq --rate 1e-9 twice", "seen uniq --rate 1e-9 < wide", "seen filter check f once"]
    {
        shell.prints(&format!("{threads} {script} | cmp - once"), "");
    }
    let refused = format!("{threads} seen uniq --rate 1e-9 --max-record-size 100kB twice > before");
    shell.fails(&refused, "line 30001: the record is longer");
    assert!(once.as_bytes().starts_with(&shell.read("before")));

    let mut damaged = utf_16(&once);
    damaged.extend([0x00, 0xd8, b'\n', 0]);
    shell.write("damaged", damaged);
    shell.fails(&format!("{threads} seen filter check f damaged > /dev/null"), "line 60001");
}

#[test]
fn uniq_needs_a_rate() {
    let shell = Shell::new();
    shell.fails("seen uniq", "--rate 1e-9");
    shell.fails("seen uniq --rate -1", "not -1");
}

#[test]
fn uniq_carries_its_state() {
    let shell = Shell::new();
    shell.prints("seq 3 | seen uniq --rate 1e-9 --state s", "1\n2\n3\n");
    shell.prints("seq 4 | seen uniq --state s", "4\n");
    shell.fails("seq 5 | seen uniq --rate 0.1 --state s", "--rate 1e-9");
    shell.prints("seq 5 | seen filter check s --absent", "5\n");
    shell.fails("seen uniq --rate 0.1 --state samples/urls.txt", "not a file saved by seen");
    shell.fails("cat s s > twice && seen uniq --state twice", "extra bytes");
}

#[test]
fn lines_come_out_while_the_pipe_is_still_open() {
    let shell = Shell::new();
    let mut child = shell
        .command("seen uniq --rate 1e-9")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut lines) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (sent, expected) in [("a\n", "a"), ("a\nb\nc", "b"), ("d\n", "cd")] {
        input.write_all(sent.as_bytes()).unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), expected);
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_filter_built_from_a_pipe_keeps_its_rate() {
    let shell = Shell::new();
    shell.ok("seq 200000 | seen filter build -o f && seq 200001 310000 | seen filter add f");
    shell.prints("seq 310000 | seen filter check f | cmp - <(seq 310000)", "");
    assert!(shell.ok("seq 1000001 2000000 | seen filter check f").lines().count() < 1000);
    assert_eq!(shell.run("seq 310000 | seen filter check f --absent").status.code(), Some(1));

    let info: serde_json::Value =
        serde_json::from_str(&shell.ok("seen filter info f --json")).unwrap();
    assert!(
        info["kind"] == "growing"
            && info["promised_rate"] == 0.001
            && info["present_rate"].as_f64().unwrap() < 0.001
    );
    assert!(info["estimated_count"].as_u64().unwrap().abs_diff(310_000) < 310);
}

#[test]
fn removable_and_expiring_filters_of_other_programs_are_used_too() {
    let shell = Shell::new();
    shell.write("removable", bloom::RemovableFilter::new(3, 1e-9).unwrap().to_bytes());
    shell.write(
        "expiring",
        scalable_bloom::ExpiringBloomFilter::builder(2, 1e-9).build().unwrap().to_bytes(),
    );
    for kind in ["removable", "expiring"] {
        shell.ok(&format!("seq 2 | seen filter add {kind}"));
        shell.prints(&format!("seq 3 | seen filter check {kind} --absent"), "3\n");
        assert!(shell.ok(&format!("seen filter info {kind}")).contains(kind));
    }
    let before = shell.read("removable");
    shell.fails("seq 3 4 | seen filter add removable", "capacity of 3");
    assert!(shell.read("removable") == before);
}

#[test]
fn a_growing_filter_is_sized_for_its_file() {
    let shell = Shell::new();
    shell.ok("seq 1000000 > keys && seen filter build -o sized keys && cat keys | seen filter build -o piped");
    shell.prints("seen filter check sized keys | cmp - keys", "");
    let stages = |name| {
        scalable_bloom::ScalableBloomFilter::from_bytes(&shell.read(name)).unwrap().stages().len()
    };
    assert!(stages("sized") < stages("piped"));
}

#[test]
fn merged_shards_equal_one_build() {
    let shell = Shell::new();
    let build =
        |name, keys| shell.ok(&format!("seq {keys} | seen filter build -o {name} --capacity 1000"));
    _ = (build("a", "600"), build("b", "400 1000"), build("whole", "1000"));
    shell.prints("seen filter merge -o both a b && cmp both whole", "");
    shell.fails(
        "seen filter build -o c --capacity 2000 && seen filter merge -o both a c",
        "same --capacity",
    );
    shell.fails(
        "seen filter build -o d && seen filter merge -o both a d",
        "\"growing\" cannot be merged",
    );
}

#[test]
fn an_overfull_filter_is_never_written() {
    let shell = Shell::new();
    shell.ok("seq 1000 | seen filter build -o a --capacity 1000 && seq 2001 3000 | seen filter build -o b --capacity 1000 && cp a f");
    for script in [
        "seq 2000 | seen filter build -o f --capacity 1000",
        "seq 2000 | seen filter add f",
        "seen filter merge -o f a b",
    ] {
        shell.fails(script, "larger --capacity");
        assert!(shell.read("f") == shell.read("a"));
    }
}

#[test]
fn bad_filters_are_named() {
    let shell = Shell::new();
    shell.fails("seen filter check missing", "missing: No such file");
    shell.fails("seen filter add missing", "missing: No such file");
    shell.fails(": > empty && seen filter info empty", "empty: the file is cut short");
    shell.fails(
        "seen dedup samples/urls.txt --state s && seen filter check s",
        "deduplication state",
    );
    shell.ok("seen filter build -o f");
    let mut bytes = shell.read("f");
    bytes[1000] ^= 1;
    shell.write("f", bytes);
    shell.fails("seen filter check f", "checksum");
}
