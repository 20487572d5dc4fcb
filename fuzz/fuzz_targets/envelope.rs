//! Every kind of saved file: as it is, and with its checksums and length made right.
#![no_main]

use seen_tests::readers;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    readers::envelopes(&bytes);
    readers::reseal(&mut bytes);
    readers::envelopes(&bytes);
    readers::reseal_at_this_length(&mut bytes);
    readers::envelopes(&bytes);
});
