//! The store on disk.

use std::assert_matches;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use fastrand::Rng;
use neardup::{Batch, Budget, Deduplicator, Error, Keep, Piece, State, Store, Verdict};
use tempfile::TempDir;

use crate::search::corpus;
use crate::state::{OLD_STATE, OLD_TEXTS};
use crate::words;

const DEFAULT: Deduplicator = Deduplicator::new();

fn new_store() -> (TempDir, PathBuf, Store) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("store.seen");
    let store = Store::open(&path, DEFAULT).unwrap();
    (folder, path, store)
}

/// Returns a text that is like no other of these.
fn text(number: u32) -> String {
    words(20 * number..20 * number + 20)
}

fn match_in(store: &Store, text: &str) -> Option<String> {
    store.check(text).unwrap().map(|found| found.id)
}

fn ids(store: &Store) -> Vec<String> {
    store.ids().map(Result::unwrap).collect()
}

fn add_batch(store: &Store, memory: u64, records: &[(String, String)]) -> Vec<Verdict> {
    let (ids, texts): (Vec<&str>, Vec<&str>) =
        records.iter().map(|(id, text)| (&**id, &**text)).unzip();
    let verdicts = store.add_batch(&Budget::new(memory), |feed| {
        ids.chunks(700)
            .zip(texts.chunks(700))
            .try_for_each(|(ids, texts)| feed(Piece::new(texts).with_ids(ids)))
    });
    verdicts.unwrap().iter().map(Result::unwrap).collect()
}

#[test]
fn only_what_is_committed_is_there_again() {
    let (_folder, path, store) = new_store();
    assert!(
        store.add("one", &text(1)).unwrap().is_none()
            && store.add("one", &text(1)).unwrap().is_none()
    );
    assert_eq!(store.add("copy", &(text(1) + "and more")).unwrap().unwrap().id, "one");
    store.commit().unwrap();
    let committed = std::fs::read(&path).unwrap();

    store.add("two", &text(2)).unwrap();
    add_batch(&store, 1 << 30, &[("three".into(), text(3))]);
    assert_eq!(
        (store.remove("one").unwrap(), ids(&store)),
        (1, vec!["two".into(), "three".into()])
    );
    assert_matches!(Store::open(&path, DEFAULT), Err(Error::Busy));
    let reader = Store::open_read_only(&path, DEFAULT).unwrap();
    assert!(ids(&reader) == ["one"] && matches!(reader.add("x", "y"), Err(Error::ReadOnly)));

    drop(store);
    assert!(std::fs::read(&path).unwrap() == committed);
    assert_eq!(match_in(&reader, &text(1).to_uppercase()).unwrap(), "one");
}

#[test]
fn any_mix_of_changes_answers_as_a_list() {
    let (_folder, path, mut store) = new_store();
    let (mut random, mut held) = (Rng::with_seed(1), Vec::new());
    for _ in 0..3000 {
        let number = random.u32(..300);
        let (id, place) = (format!("id {number}"), held.iter().position(|&held| held == number));
        assert_eq!(match_in(&store, &(text(number) + "too")), place.map(|_| id.clone()));
        match random.u32(..200) {
            0 => store.compact().unwrap(),
            1..4 => {
                store.commit().unwrap();
                drop(store);
                store = Store::open(&path, DEFAULT).unwrap();
            }
            4..20 => store.commit().unwrap(),
            20..80 => assert_eq!(
                store.remove(&id).unwrap(),
                place.map(|place| held.remove(place)).iter().len()
            ),
            _ => {
                assert!(store.add(&id, &text(number)).unwrap().is_none());
                held.extend(place.is_none().then_some(number));
            }
        }
        assert_eq!(store.len(), held.len() as u64);
    }
    assert_eq!(ids(&store), Vec::from_iter(held.iter().map(|number| format!("id {number}"))));
    assert!(path.metadata().unwrap().len() < 2 << 20);
}

#[test]
fn a_compaction_leaves_nothing_of_a_removed_record() {
    let (folder, path, store) = new_store();
    let (_other_folder, other_path, other) = new_store();
    for (store, secret) in
        [(&store, "Ada Dune lives at 7 Gull Lane"), (&other, "quite another record")]
    {
        store.add("first", &text(1)).unwrap();
        store.add(&secret[..8], secret).unwrap();
        store.commit().unwrap();
        store.add("last", &text(2)).unwrap();
        store.remove(&secret[..8]).unwrap();
        store.compact().unwrap();
    }
    // Not even a hash of it is left, since the file does not depend on what it was.
    assert!(std::fs::read(&path).unwrap() == std::fs::read(other_path).unwrap());
    assert_eq!(
        (ids(&store), folder.path().read_dir().unwrap().count()),
        (vec!["first".into(), "last".into()], 1)
    );
}

#[test]
fn records_added_one_by_one_get_the_verdicts_of_one_run() {
    let texts = Vec::from_iter((1..5).flat_map(corpus).map(words));
    let verdicts = DEFAULT.keep(Keep::First).deduplicate(&texts).unwrap();
    let (_folder, _, store) = new_store();
    let mut differing = 0;
    for (position, text) in texts.iter().enumerate() {
        let is_kept = store.add(&position.to_string(), text).unwrap().is_none();
        differing += usize::from(is_kept != verdicts[position].is_kept());
        if position % 500 == 0 {
            store.commit().unwrap();
        }
    }
    assert!(
        100 * differing <= verdicts.iter().filter_map(Verdict::duplicate).count(),
        "{differing}"
    );
}

#[test]
fn batches_of_any_size_get_the_verdicts_of_a_state_and_again_when_repeated() {
    let batches = [0..1, 1..5, 5..6].map(|seeds| {
        let texts =
            (seeds.clone().flat_map(corpus).chain(corpus(0).into_iter().take(50))).map(words);
        Vec::from_iter(
            texts
                .chain(["".into()])
                .enumerate()
                .map(|(n, text)| (format!("{seeds:?}/{}", n / 2), text)),
        )
    });
    let mut state = State::new();
    let expected = batches.each_ref().map(|records| {
        let texts = Batch::from_texts(&Vec::from_iter(records.iter().map(|record| &record.1)));
        DEFAULT.update(&mut state, texts, |position| records[position].0.clone()).unwrap()
    });
    for memory in [Budget::LEAST_MEMORY, 1 << 30] {
        let (_folder, _, store) = new_store();
        for batch in [0, 0, 1, 2, 1, 0, 2] {
            assert!(add_batch(&store, memory, &batches[batch]) == expected[batch], "{batch}");
            store.commit().unwrap();
        }
        assert_eq!(store.len(), state.len() as u64);
        // Among other records, those that the store has stay.
        let mixed = [&batches[0][..300], &[("new".into(), text(9000))]].concat();
        let kept =
            |verdicts: &[Verdict]| Vec::from_iter(verdicts[..300].iter().map(Verdict::is_kept));
        assert_eq!(kept(&add_batch(&store, memory, &mixed)), kept(&expected[0]));
        assert_eq!(store.len(), state.len() as u64 + 1);
    }
}

#[test]
fn a_state_becomes_a_store_that_answers_as_it_did() {
    let mut state = State::from_bytes(OLD_STATE).unwrap();
    DEFAULT.update(&mut state, Batch::from_texts(&[text(1)]), |_| "later".into()).unwrap();
    let edits = |line: &str| [line.into(), format!("{line} Thank you."), line.replace("the", "a")];
    let probes = Vec::from_iter(OLD_TEXTS.lines().chain([&*text(1)]).flat_map(edits));

    for saved in [OLD_STATE.to_vec(), state.to_bytes()] {
        let (state, file) =
            (State::from_bytes(&saved).unwrap(), tempfile::NamedTempFile::new().unwrap());
        std::fs::write(&file, &saved).unwrap();
        let read_only = Store::open_read_only(&file, DEFAULT).unwrap();
        assert!(std::fs::read(&file).unwrap() == saved);
        Store::open(&file, DEFAULT).unwrap().compact().unwrap();

        let expected = DEFAULT.check(&state, &Batch::from_texts(&probes)).unwrap();
        let texts = Vec::from_iter(probes.iter().map(String::as_str));
        for store in [read_only, Store::open(&file, DEFAULT).unwrap()] {
            assert!(
                ids(&store)
                    .iter()
                    .map(|id| Some(&**id))
                    .eq((0..state.len()).map(|n| state.name(n)))
            );
            let verdicts =
                store.check_batch(&Budget::default(), |feed| feed(Piece::new(&texts))).unwrap();
            assert_eq!(Vec::from_iter(verdicts.iter().map(Result::unwrap)), expected);
        }
        let store = Store::open(&file, DEFAULT).unwrap();
        assert!(store.add("kept-by-version-1.txt:1", &probes[0]).unwrap().is_none());
        assert_eq!(
            (store.remove("kept-by-version-1.txt:1").unwrap(), match_in(&store, &probes[0])),
            (1, None)
        );
    }
}

#[test]
fn damage_is_refused_or_changes_nothing() {
    let (_folder, path, store) = new_store();
    for number in 0..3 {
        store.add(&number.to_string(), &text(number)).unwrap();
    }
    store.compact().unwrap();
    let (bytes, damaged) = (std::fs::read(&path).unwrap(), path.with_extension("damaged"));
    let opens = |bytes: &[u8]| {
        std::fs::write(&damaged, bytes).unwrap();
        let store = Store::open_read_only(&damaged, DEFAULT);
        store
            .map(|store| {
                assert!(
                    (0..3)
                        .all(|number| match_in(&store, &text(number)) == Some(number.to_string()))
                );
            })
            .is_ok()
    };
    let mut refused = 0;
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 1 << (at % 8);
        refused += usize::from(!opens(&changed));
        assert!(!opens(&bytes[..at]));
    }
    // The rest is padding and the two roots, each of which stands in for the other.
    assert!(refused > bytes.len() - 1536, "{refused}");
}

#[test]
fn threads_read_while_one_writes() {
    let (_folder, _, store) = new_store();
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for number in 0..2000 {
                store.add(&number.to_string(), &text(number)).unwrap();
                match number % 400 {
                    0 => store.compact().unwrap(),
                    step if step % 50 == 0 => store.commit().unwrap(),
                    _ => {}
                }
            }
        });
        let read = || {
            while let len @ ..2000 = store.len() as u32 {
                assert!(
                    len == 0
                        || match_in(&store, &(text(len - 1) + "too"))
                            == Some((len - 1).to_string())
                );
            }
        };
        [(); 2]
            .map(|()| scope.spawn(read))
            .into_iter()
            .chain([writer])
            .for_each(|thread| thread.join().unwrap());
    });
}

/// Adds records for ever, and prints how many have been committed. Every tenth is removed again.
fn write_until_killed(path: &Path) {
    let store = Store::open(path, DEFAULT).unwrap();
    let first =
        ids(&store).iter().filter_map(|id| id.parse::<u32>().ok()).max().map_or(0, |last| last + 1);
    for number in first..u32::MAX {
        store.add(&number.to_string(), &text(number)).unwrap();
        if number % 10 == 9 {
            store.remove(&(number - 1).to_string()).unwrap();
        }
        match number % 28 {
            0 => store.compact().unwrap(),
            step if step % 4 == 0 => store.commit().unwrap(),
            _ => continue,
        }
        println!("committed {number}");
    }
}

#[test]
fn a_hundred_kills_lose_nothing_that_was_committed() {
    const STORE_VARIABLE: &str = "STORE_TO_WRITE_UNTIL_KILLED";
    if let Some(path) = std::env::var_os(STORE_VARIABLE) {
        return write_until_killed(path.as_ref());
    }
    let (folder, mut random, mut committed) =
        (tempfile::tempdir().unwrap(), Rng::with_seed(1), None);
    let path = folder.path().join("store.seen");
    for round in 0..100 {
        // The first kills fall around the migration of a state.
        let migrates = round < 20;
        if migrates {
            std::fs::write(&path, OLD_STATE).unwrap();
            committed = None;
        }
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--nocapture", "a_hundred_kills"]).env(STORE_VARIABLE, &path);
        let mut writer = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(writer.stdout.take().unwrap()).lines().map(Result::unwrap);
        let commit_in = |line: String| line.rsplit_once("committed ")?.1.parse::<u32>().ok();
        match migrates {
            true => _ = lines.find(|line| line.starts_with("running")),
            false => committed = lines.find_map(commit_in),
        }
        std::thread::sleep(Duration::from_micros(random.u64(..8000)));
        writer.kill().unwrap();
        committed = lines.filter_map(commit_in).last().or(committed);
        writer.wait().unwrap();

        let store = Store::open_read_only(&path, DEFAULT).unwrap();
        store.verify().unwrap();
        let ids = ids(&store);
        assert_eq!(ids[0], "kept-by-version-1.txt:1");
        assert!(migrates || committed.is_some(), "the writer did not start");
        for number in committed.into_iter().flat_map(|last| 0..last) {
            assert_eq!(
                ids.contains(&number.to_string()),
                number % 10 != 8,
                "{number} in round {round}"
            );
        }
    }
}
