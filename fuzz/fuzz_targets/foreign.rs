//! Parquet, Guava, python-hashes, and plans with raw filters.
#![no_main]

use seen_tests::readers;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    readers::foreign(bytes);
});
