//! A filter of all existing keys, in front of a store that is mostly asked for absent ones.
//!
//! Worker processes map one filter file, so they share its memory. While they serve, a rebuild
//! replaces the file. Run it with `cargo run --release --example negative_cache`.

use std::fs::File;
use std::io::{BufRead, BufReader, Lines, Write};
use std::ops::Range;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use bloom::{Collector, OwnedBloomView};
use memmap2::Mmap;
use redb::{Database, ReadOnlyDatabase, ReadableDatabase, ReadableTable, TableDefinition};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PROFILES: TableDefinition<&str, u64> = TableDefinition::new("profiles");
const STORE: &str = "profiles.redb";
const FILTER: &str = "profiles.seen";

const WORKERS: usize = 2;
const REQUESTS_IN_A_ROUND: usize = 5000;
const KEYS_IN_A_REQUEST: usize = 20;
/// Requests ask for any of this many users, of whom few have a profile.
const USERS: u64 = 1_000_000;

fn key(user: u64) -> String {
    format!("user:{user}")
}

fn add_to_store(folder: &Path, users: Range<u64>) -> Result<()> {
    let store = Database::create(folder.join(STORE))?;
    let transaction = store.begin_write()?;
    let mut profiles = transaction.open_table(PROFILES)?;
    users.into_iter().try_for_each(|user| profiles.insert(key(user).as_str(), user).map(drop))?;
    drop(profiles);
    Ok(transaction.commit()?)
}

/// Replaces the filter with one of the store's keys and of those that it is about to get.
///
/// A key goes into the filter first. The other way round, it would seem absent for a while.
fn rebuild_filter(folder: &Path, coming: Range<u64>) -> Result<()> {
    let mut keys = Collector::new(0.001)?;
    let store = ReadOnlyDatabase::open(folder.join(STORE))?;
    for entry in store.begin_read()?.open_table(PROFILES)?.iter()? {
        keys.push(entry?.0.value());
    }
    keys.extend(coming.map(key));

    // A rename swaps the whole file at once, and leaves the old one to those who have it mapped.
    let file = tempfile::NamedTempFile::new_in(folder)?;
    keys.build()?.write_to(&file)?;
    file.as_file().sync_all()?;
    file.persist(folder.join(FILTER))?;
    Ok(())
}

#[expect(unsafe_code, reason = "mapping a file")]
fn map_filter(folder: &Path) -> Result<OwnedBloomView<Mmap>> {
    // SAFETY: the file is only ever replaced by a rename, so the mapped bytes never change.
    let bytes = unsafe { Mmap::map(&File::open(folder.join(FILTER))?)? };
    Ok(OwnedBloomView::from_bytes(bytes)?)
}

/// Serves a round of requests, and returns how often it read the store.
fn serve(folder: &Path, users_in_store: u64) -> Result<usize> {
    let (filter, store) = (map_filter(folder)?, ReadOnlyDatabase::open(folder.join(STORE))?);
    let profiles = store.begin_read()?.open_table(PROFILES)?;
    let (mut random, mut reads) = (fastrand::Rng::with_seed(std::process::id().into()), 0);
    for _ in 0..REQUESTS_IN_A_ROUND {
        let users = [(); KEYS_IN_A_REQUEST].map(|()| random.u64(..USERS));
        let (keys, mut found) = (users.map(key), 0);
        for index in filter.contains_many(&keys).ones() {
            reads += 1;
            found += usize::from(profiles.get(keys[index].as_str())?.is_some());
        }
        let existing = users.iter().filter(|&&user| user < users_in_store).count();
        assert_eq!(found, existing, "the filter hid a profile");
    }
    Ok(reads)
}

/// A worker serves a round for each line that it gets, and answers with its reads of the store.
fn work(folder: &Path) -> Result<()> {
    for line in std::io::stdin().lines() {
        println!("{}", serve(folder, line?.parse()?)?);
    }
    Ok(())
}

struct Worker {
    process: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Worker {
    fn spawn(folder: &Path) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        let mut process =
            command.arg(folder).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(process.stdout.take().ok_or("no pipe")?).lines();
        Ok(Self { process, answers })
    }

    fn start_round(&mut self, users_in_store: u64) -> Result<()> {
        Ok(writeln!(self.process.stdin.as_mut().ok_or("no pipe")?, "{users_in_store}")?)
    }

    fn finish_round(&mut self) -> Result<usize> {
        Ok(self.answers.next().ok_or("a worker failed")??.parse()?)
    }
}

fn main() -> Result<()> {
    if let Some(folder) = std::env::args_os().nth(1) {
        return work(folder.as_ref());
    }
    let scratch = tempfile::tempdir()?;
    let (folder, mut users) = (scratch.path(), 20_000);
    add_to_store(folder, 0..users)?;
    rebuild_filter(folder, 0..0)?;

    let mut workers = (0..WORKERS).map(|_| Worker::spawn(folder)).collect::<Result<Vec<_>>>()?;
    for _ in 0..3 {
        workers.iter_mut().try_for_each(|worker| worker.start_round(users))?;
        let coming = users..users + 10_000;
        rebuild_filter(folder, coming.clone())?;
        let reads: usize = workers.iter_mut().map(Worker::finish_round).sum::<Result<_>>()?;

        let asked = WORKERS * REQUESTS_IN_A_ROUND * KEYS_IN_A_REQUEST;
        let saved = asked - reads;
        println!(
            "{users} profiles: {saved} of {asked} store reads saved ({}%)",
            100 * saved / asked
        );
        assert!(reads < asked / 10);
        users = coming.end;
        add_to_store(folder, coming)?;
    }
    workers.iter_mut().try_for_each(|worker| Ok(worker.process.wait().map(drop)?))
}
