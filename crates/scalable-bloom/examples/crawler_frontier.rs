//! A crawler whose threads share a seen-set, and which resumes from a checkpoint after a crash.
//!
//! The web is made up, so nothing is fetched. Run it with `cargo run --example crawler_frontier`.

use std::collections::{HashSet, VecDeque};
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::sync::{Mutex, RwLock};

use scalable_bloom::SharedScalableBloomFilter;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const THREADS: usize = 4;
const PAGES: usize = 100_000;
const PAGES_BETWEEN_CHECKPOINTS: usize = 10_000;
/// A false positive is a page that is never fetched, so the rate is low.
const RATE: f64 = 1e-12;
const NO_PANIC: &str = "no thread panics";

fn url(page: usize) -> String {
    format!("https://example.com/{page}")
}

/// Returns the links on a page. Every page can be reached from the first, and by several ways.
fn fetch(address: &str) -> Result<[String; 4]> {
    let page: usize = address.rsplit('/').next().unwrap_or_default().parse()?;
    Ok([2 * page, 2 * page + 1, 7 * page + 3, page / 2].map(|page| url(page % PAGES)))
}

/// The addresses that have been seen, but whose pages are not yet done.
#[derive(Default)]
struct Frontier {
    waiting: VecDeque<String>,
    in_flight: HashSet<String>,
}

struct Crawler {
    seen: SharedScalableBloomFilter,
    frontier: Mutex<Frontier>,
    /// Threads share this from claiming an address until it is queued. A checkpoint that fell between
    /// the two would have the address as seen, and never fetch it.
    queueing: RwLock<()>,
    /// The pages that this run has fetched. A real crawler would store them.
    fetched: Mutex<Vec<String>>,
}

impl Crawler {
    /// Resumes from the checkpoint, or starts at the first page if there is none.
    fn open(checkpoint: &Path) -> Result<Self> {
        let (seen, waiting): (_, VecDeque<String>) = if checkpoint.exists() {
            let mut file = BufReader::new(File::open(checkpoint)?);
            let seen = SharedScalableBloomFilter::read_from(&mut file)?;
            (seen, file.lines().collect::<std::io::Result<_>>()?)
        } else {
            (SharedScalableBloomFilter::new(RATE)?, [url(0)].into())
        };
        seen.insert_iter(&waiting)?;
        let frontier = Mutex::new(Frontier { waiting, ..Frontier::default() });
        Ok(Self { seen, frontier, queueing: RwLock::default(), fetched: Mutex::default() })
    }

    /// Saves the seen-set while the other threads go on, and then the frontier.
    ///
    /// In this order, an address that is seen in between is at worst fetched twice.
    fn save(&self, checkpoint: &Path) -> Result<()> {
        let file = tempfile::NamedTempFile::new_in(checkpoint.parent().ok_or("no folder")?)?;
        let mut writer = BufWriter::new(&file);
        self.seen.write_to(&mut writer)?;
        let unfinished = {
            let _pause = self.queueing.write().expect(NO_PANIC);
            let frontier = self.frontier.lock().expect(NO_PANIC);
            Vec::from_iter(frontier.in_flight.iter().chain(&frontier.waiting).cloned())
        };
        unfinished.iter().try_for_each(|address| writeln!(writer, "{address}"))?;
        writer.into_inner().map_err(|error| error.into_error())?.as_file().sync_all()?;
        file.persist(checkpoint)?;
        Ok(())
    }

    /// Returns the next address to fetch, or `None` when the crawl is over.
    fn take(&self) -> Option<String> {
        loop {
            let mut frontier = self.frontier.lock().expect(NO_PANIC);
            match frontier.waiting.pop_front() {
                Some(address) => {
                    frontier.in_flight.insert(address.clone());
                    return Some(address);
                }
                None if frontier.in_flight.is_empty() => return None,
                None => drop(frontier),
            }
            std::thread::yield_now();
        }
    }

    /// Fetches a page and queues its new links. Returns how many pages this run has fetched.
    fn visit(&self, address: String) -> Result<usize> {
        for link in fetch(&address)? {
            let _queueing = self.queueing.read().expect(NO_PANIC);
            // Of the threads that find one link at once, exactly one is told that it is new.
            if self.seen.claim(&link)? {
                self.frontier.lock().expect(NO_PANIC).waiting.push_back(link);
            }
        }
        let mut fetched = self.fetched.lock().expect(NO_PANIC);
        self.frontier.lock().expect(NO_PANIC).in_flight.remove(&address);
        fetched.push(address);
        Ok(fetched.len())
    }

    /// Crawls until no page is left or about `limit` are fetched, and returns their addresses.
    fn run(self, checkpoint: &Path, limit: usize) -> Result<Vec<String>> {
        let crawl = || -> Result<()> {
            while let Some(address) = self.take() {
                match self.visit(address)? {
                    count if count >= limit => break,
                    count if count % PAGES_BETWEEN_CHECKPOINTS == 0 => self.save(checkpoint)?,
                    _ => {}
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let threads = [(); THREADS].map(|()| scope.spawn(crawl));
            threads.into_iter().try_for_each(|thread| thread.join().expect(NO_PANIC))
        })?;
        Ok(self.fetched.into_inner().expect(NO_PANIC))
    }
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let checkpoint = folder.path().join("crawl.checkpoint");

    let before = Crawler::open(&checkpoint)?.run(&checkpoint, 45_000)?;
    assert_eq!(HashSet::<&String>::from_iter(&before).len(), before.len(), "a page came twice");
    println!("fetched {} pages, and stopped without saving", before.len());

    let crawler = Crawler::open(&checkpoint)?;
    println!("resumed with about {} addresses seen", crawler.seen.estimated_count());
    let after = crawler.run(&checkpoint, usize::MAX)?;

    let distinct = HashSet::<&String>::from_iter(before.iter().chain(&after)).len();
    assert_eq!(distinct, PAGES, "a page was lost");
    println!(
        "fetched all {PAGES} pages, with {} repeats after the restart",
        before.len() + after.len() - PAGES
    );
    Ok(())
}
