//! Written fingerprints, and texts to hash.
#![no_main]

use seen_tests::readers;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((&bits, text)) = bytes.split_first() {
        readers::text(&String::from_utf8_lossy(text), u32::from(bits) + 1);
    }
});
