//! What is allocated, counted in bytes. Nothing here is timed.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use bloom::{BloomFilter, ClassicBloomFilter, Collector, FixedBitSet, Plan};
use scalable_bloom::{ScalableBloomFilter, SharedScalableBloomFilter};
use seen_tests::examples::{self, KEYS, TEXTS};
use seen_tests::readers;
use simhash::{Features, Scheme, SimHasher, Weights};

thread_local! {
    /// This thread's bytes now, and at most.
    static USED: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

fn count(change: isize) {
    let (now, peak) = USED.get();
    USED.set((now + change, peak.max(now + change)));
}

// SAFETY: every call goes to the system's allocator unchanged.
#[expect(unsafe_code, reason = "an allocator")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: as above.
        unsafe { System.dealloc(start, layout) }
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.realloc(start, layout, size) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn peak_of<T>(work: impl FnOnce() -> T) -> usize {
    USED.set((0, 0));
    drop(work());
    USED.get().1 as usize
}

#[test]
fn a_short_file_that_declares_17_gb_allocates_little() {
    let lines = 17_000_000_000u64 / 64;
    for (name, size_at, size) in [
        ("bloom", 64, lines),
        ("classic", 64, 512 * lines),
        ("index-64", 104, 4 * lines),
        ("idf", 56, 4 * lines),
        ("state-2", 40, lines),
        ("removable", 64, 8 * lines),
        ("expiring", 96, 4 * lines),
    ] {
        let mut bytes =
            examples::saved().unwrap().into_iter().find(|example| example.0 == name).unwrap().1;
        bytes[24..32].copy_from_slice(&(64 * lines).to_le_bytes());
        bytes[size_at..size_at + 8].copy_from_slice(&size.to_le_bytes());
        readers::reseal(&mut bytes);
        assert!(peak_of(|| assert_eq!(readers::envelopes(&bytes), 0)) < 100_000, "{name}");
    }
}

#[test]
fn a_stream_needs_little_more_than_the_filter() {
    let bytes = BloomFilter::new(80_000_000, 0.01).unwrap().to_bytes();
    assert!(bytes.len() > 100_000_000);
    assert!(peak_of(|| BloomFilter::read_from(&bytes[..]).unwrap()) < bytes.len() + 100_000);

    let bytes = ClassicBloomFilter::new(14_100_000, 0.01).unwrap().to_bytes();
    assert!(peak_of(|| ClassicBloomFilter::read_from(&bytes[..]).unwrap()) < bytes.len() + 100_000);
}

#[test]
fn small_scalable_filters_take_a_few_hundred_bytes() {
    let builder = ScalableBloomFilter::builder(0.01).first_capacity(16);
    let filter = |_| {
        builder
            .build()
            .map(|mut filter| filter.insert_many(&KEYS[..5]).map(|_| filter).unwrap())
            .unwrap()
    };
    assert!(peak_of(|| Vec::from_iter((0..100_000).map(filter))) / 100_000 < 400);
}

#[test]
fn plans_keys_and_warm_buffers_allocate_nothing() {
    assert_eq!(
        peak_of(|| (
            Plan::new(10_000_000_000, 1e-4).unwrap(),
            Plan::largest_within(1 << 30, 0.01).unwrap()
        )),
        0
    );

    let (mut filter, mut found) =
        (BloomFilter::new(100, 1e-20).unwrap(), FixedBitSet::with_capacity(500));
    assert_eq!(
        peak_of(|| (filter.insert_many(&KEYS), filter.contains_many_into(&KEYS, &mut found))),
        0
    );

    let grams = Scheme::new(Features::CharNgrams(4), Weights::Count).unwrap();
    for scheme in Scheme::names().map(|name| name.parse().unwrap()).chain([grams]) {
        let mut hasher = SimHasher::new(scheme).unwrap();
        let mut hash_all = || {
            [TEXTS[1], TEXTS[2], TEXTS[3], "ΟΔΟΣ cafe\u{301} ภาษาไทยง่าย 😀"]
                .map(|text| hasher.fingerprint(text))
        };
        hash_all();
        assert_eq!(peak_of(hash_all), 0, "{scheme:?}");
    }
}

#[test]
fn a_collected_key_takes_eight_bytes() {
    let mut keys = Collector::new(1e-7).unwrap();
    assert!(peak_of(|| keys.extend(0..600_000)) < 600_000 * 17 / 2 + 1000);
}

#[test]
fn a_checkpoint_makes_no_copy() {
    let filter = SharedScalableBloomFilter::new(1e-6).unwrap();
    filter.insert_iter(0..300_000).unwrap();
    assert!(
        peak_of(|| filter.write_to(std::io::sink()).unwrap())
            < filter.size_in_bytes() as usize / 20
    );
}
