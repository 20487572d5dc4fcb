//! serde's readers, on JSON and on saved files within JSON.
#![no_main]

use seen_tests::readers;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    readers::json(bytes);
    let mut bytes = bytes.to_vec();
    readers::reseal_at_this_length(&mut bytes);
    readers::json(format!("{bytes:?}").as_bytes());
});
