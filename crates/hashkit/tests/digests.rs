//! Digests by name, against the answers of Python's hashlib and the algorithms' specifications.
#![cfg(feature = "digests")]

use hashkit::Digest;

#[track_caller]
fn check(name: &str, sizes: (usize, usize), abc_starts_with: &str) {
    let mut digest = Digest::new(&name.to_uppercase()).unwrap();
    digest.update("a");
    let after_a = digest.to_bytes();
    digest.update(b"bc");
    assert_eq!((digest.name(), (digest.digest_size(), digest.block_size())), (name, sizes));
    assert!(digest.to_hex().starts_with(abc_starts_with), "{name}: {}", digest.to_hex());
    assert_eq!(digest.to_hex().len(), 2 * sizes.0);
    assert_ne!(digest.clone().to_bytes(), after_a);
    assert!(Digest::available().any(|known| known == name));
}

#[test]
fn standard_digests() {
    check("md5", (16, 64), "900150983cd24fb0");
    check("sha1", (20, 64), "a9993e364706816a");
    check("sha224", (28, 64), "23097d223405d822");
    check("sha256", (32, 64), "ba7816bf8f01cfea");
    check("sha384", (48, 128), "cb00753f45a35e8b");
    check("sha512", (64, 128), "ddaf35a193617aba");
    check("sha512_224", (28, 128), "4634270f707b6a54");
    check("sha512_256", (32, 128), "53048e2681941ef9");
}

#[test]
#[cfg(feature = "extra-digests")]
fn extra_digests() {
    check("md4", (16, 64), "a448017aaf21d852");
    check("ripemd160", (20, 64), "8eb208f7e05d987a");
    check("whirlpool", (64, 64), "4e2448a4c6f486bb");
}

#[test]
fn worked_md5_example() {
    let mut digest = Digest::new("md5").unwrap();
    digest.update("Nobody insepects");
    assert_eq!(digest.to_hex(), "f56e8eaa4d63056dcf9b1b4b5214f8f9");
}

#[test]
fn names() {
    assert_eq!(Digest::new("SHA-512/256").unwrap().name(), "sha512_256");
    let message = Digest::new("crc32").unwrap_err().to_string();
    assert!(message.contains("crc32") && message.contains("sha256"), "{message}");
}
