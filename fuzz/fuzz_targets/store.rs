//! A store's file.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| seen_tests::readers::store(bytes));
