//! Closed pipes, full disks, kills, and other writers.

use crate::Shell;

/// Commands that keep a state in `s` and print much.
const STATEFUL: [&str; 2] = ["seen uniq --rate 1e-9 --state s", "seen dedup --state s"];

fn with_state(command: &str) -> Shell {
    let shell = Shell::new();
    shell.ok(&format!("seq 200000 > many && echo first | {command} && cp s before"));
    shell
}

#[test]
fn a_closed_pipe_is_quiet_and_saves_nothing() {
    for command in STATEFUL {
        with_state(command).prints(&format!("{command} many | head -n 1 && cmp s before"), "1\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_output_saves_nothing() {
    for command in STATEFUL {
        let shell = with_state(command);
        shell.fails(&format!("echo second | {command} > /dev/full"), "No space left");
        shell.prints("cmp s before", "");
    }
    let shell = with_state(STATEFUL[1]);
    shell.fails("echo FIRST | seen dedup --state s --removed /dev/full", "No space left");
}

#[test]
fn a_full_disk_or_a_kill_leaves_the_old_file() {
    for command in ["seen filter build -o s", "seen filter add s", STATEFUL[0], STATEFUL[1]] {
        let shell = with_state(&command.replace("add", "build -o"));
        // A limit on file sizes fails a write or, if its signal is not ignored, kills the writer.
        let limited = format!(
            "seq 30000 | (ulimit -c 0 -f 200; {} > /dev/null)",
            command.replace("seen filter", "seq 200000 | seen filter")
        );
        shell.fails(&format!("trap '' XFSZ; {limited}"), "cannot write s");
        shell.prints("cmp s before && ls -A", "before\nmany\ns\nsamples\n");
        assert!(shell.run(&limited).status.code().is_none_or(|code| code > 128));
        shell.prints(&format!("cmp s before && echo again | {command} > /dev/null"), "");
    }
}

#[test]
fn writers_to_one_file_lose_no_keys() {
    let shell = Shell::new();
    shell.ok("seen filter build -o added");
    for command in ["seen filter add added", "seen uniq --rate 1e-9 --state fresh"] {
        shell.ok(&format!("for i in 1 2 3 4 5 6; do (sleep 0.05; seq ${{i}}0000 ${{i}}9999) | {command} > /dev/null & done; wait"));
    }
    shell.prints("seq 10000 69999 | seen filter check added | seen filter check fresh | cmp - <(seq 10000 69999)", "");
    shell.prints("ls -A", "added\nfresh\nsamples\n");
}

#[test]
fn an_output_that_is_an_input_is_refused() {
    let shell = Shell::new();
    shell.ok("cp samples/urls.txt in && ln in hard && ln -s in soft && seen filter build -o f --capacity 9 in");
    for script in [
        "seen filter build -o in in",
        "seen filter build -o hard < in",
        "seen uniq --rate 0.1 --state soft in",
        "seen uniq --rate 0.1 in >> in",
        "seen dedup in --removed ./in",
        "seen dedup in >> hard",
        "seen near in >> in",
        "seen filter merge -o f f f",
        "seen filter add f f",
    ] {
        shell.fails(script, "is also an input");
    }
    shell.fails("seen dedup in --state new --removed ./new", "written twice");
    shell.fails("seen dedup samples --removed samples/log", "in the input folder");
    shell.fails("seen filter build -o nowhere/f in", "nowhere/f: No such file");
    shell.prints("cmp in samples/urls.txt", "");
}

#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    let shell = Shell::new();
    shell.ok("ln -s real link && seen filter build -o link && chmod 640 real && echo key | seen filter add link");
    shell.prints(
        "test -L link && echo key | seen filter check real && ls -l real | cut -c1-10",
        "key\n-rw-r-----\n",
    );
}
