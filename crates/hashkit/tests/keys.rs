//! Which values are the same key, under every hasher.

use std::assert_matches;
use std::collections::HashSet;
use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZero;
use std::time::Duration;

use hashkit::{HasherError, Key, KeyHasher, Seed, Unportable};

fn hashers() -> Vec<KeyHasher> {
    vec![
        KeyHasher::DEFAULT,
        KeyHasher::xxh3(Seed::new(1)),
        KeyHasher::keyed([7; 16]),
        #[cfg(feature = "digests")]
        KeyHasher::sha256(Seed::DEFAULT),
        #[cfg(feature = "digests")]
        KeyHasher::md5(Seed::DEFAULT),
    ]
}

/// How many values the low half takes, and how many the high half.
fn distinct_halves(hasher: KeyHasher, keys: &[&dyn Key]) -> [usize; 2] {
    [0, 64].map(|shift| {
        let halves = keys.iter().map(|key| (hasher.hash(key).to_u128() >> shift) as u64);
        halves.collect::<HashSet<_>>().len()
    })
}

#[test]
fn equal_values_are_one_key() {
    for hasher in hashers() {
        let text: [&dyn Key; 6] =
            [&"a", &"a".to_owned(), b"a", &vec![b'a'], &'a', &Box::<str>::from("a")];
        assert_eq!(distinct_halves(hasher, &text), [1, 1]);
        assert_eq!(distinct_halves(hasher, &[&5i8, &5u8, &5i32, &5u64, &5usize, &5i128]), [1, 1]);
        assert_eq!(distinct_halves(hasher, &[&-5i8, &-5i64, &-5i128]), [1, 1]);
    }
}

fn address(text: &str) -> SocketAddr {
    text.parse().unwrap()
}

#[test]
fn everyday_types_are_keyed_by_value() {
    let five = NonZero::new(5u16).unwrap();
    #[rustfmt::skip]
    let groups: &[&[&dyn Key]] = &[
        &[&5, &5.0f32, &5.0, &five, &NonZero::<i64>::from(five), &Duration::from_nanos(5)],
        &[&0, &0.0, &-0.0],
        &[&-(1i128 << 100), &-(2f64.powi(100))],
        &[&0.5f32, &0.5],
        &[&f32::NAN, &f64::NAN, &-f64::NAN, &f64::from_bits(u64::MAX)],
        // A literal array was bytes when no other array was a key, and it still is.
        &[&[1, 2, 255], b"\x01\x02\xff", &vec![1u64, 2, 255]],
        &[&[1, 256], &vec![1u64, 256], &(1, 256)],
        &[&["a", "b"], &vec!["a".to_owned(), "b".to_owned()], &("a", "b")],
        &[&Some("a"), &("a",), &["a"]],
        &[&None::<u8>, &Vec::<String>::new()],
        &[&address("10.0.0.1:80"), &(Ipv4Addr::new(10, 0, 0, 1), 80)],
        #[cfg(feature = "uuid")]
        &[&uuid::Uuid::from_bytes([7; 16]), &[7u8; 16]],
        #[cfg(feature = "bytes")]
        &[&bytes::Bytes::from("ab"), &bytes::BytesMut::from("ab"), &"ab"],
    ];
    for hasher in hashers() {
        groups.iter().for_each(|group| assert_eq!(distinct_halves(hasher, group), [1, 1]));
        let firsts = Vec::from_iter(groups.iter().map(|group| group[0]));
        assert_eq!(distinct_halves(hasher, &firsts), [groups.len(); 2]);
    }
}

#[test]
fn any_hash_type_is_a_key_down_to_its_last_byte() {
    let texts =
        Vec::from_iter((0..300).flat_map(|len| ["a", "b"].map(|end| "x".repeat(len) + end)));
    let keys = Vec::from_iter(texts.iter().map(|text| Unportable((7u16, text))));
    let twice = Vec::from_iter(keys.iter().chain(&keys).map(|key| key as &dyn Key));
    for hasher in hashers() {
        assert_eq!(distinct_halves(hasher, &twice), [keys.len(); 2]);
    }
}

#[test]
fn a_hash_stands_for_its_key() {
    for hasher in hashers() {
        assert_eq!(hasher.hash(&(hasher.hash("a"), 1)), hasher.hash(&("a", 1)));
    }
}

#[test]
#[should_panic(expected = "the hashers differ")]
fn a_hash_is_no_key_for_another_hasher() {
    KeyHasher::xxh3(Seed::new(1)).hash(&KeyHasher::DEFAULT.hash("a"));
}

#[test]
fn different_values_are_different_keys() {
    #[rustfmt::skip]
    let keys: &[&dyn Key] = &[
        &("ab", "c"), &("a", "bc"), &"abc", &("abc",), &(("a", "b"), "c"), &("a", ("b", "c")),
        &("a", "b", "c"), &-1i64, &u64::MAX, &1u8, &u128::MAX, &i128::MIN, &(1u128 << 127),
        &(1u128 << 64), &0u8, &"", &[0u8; 8], &[0u8; 17], &[0u8; 32], &(0, 0), &("", ""),
        &None::<u8>, &Some(None::<u8>), &Some(0), &0.1, &0.1f32, &0.1f64.to_bits(), &f64::INFINITY,
        &f64::NEG_INFINITY, &2f64.powi(128), &[-1], &address("[fe80::1]:80"), &address("[fe80::1%2]:80"),
    ];
    for hasher in hashers() {
        assert_eq!(distinct_halves(hasher, keys), [keys.len(); 2], "{hasher:?}");
    }
}

#[test]
fn the_narrow_hash_is_the_low_half() {
    for hasher in hashers() {
        for key in [&"apple" as &dyn Key, &-7, &(1, "x"), &[9u8; 300]] {
            let low_half = hasher.hash(key).to_u128() as u64;
            assert_eq!(hasher.hash_to_width(key, false).to_u128(), low_half.into());
        }
    }
}

#[test]
fn a_hash_is_refused_by_other_hashers() {
    for maker in hashers() {
        for user in hashers() {
            assert_eq!(maker.hash("a").bits_for(user.id()).is_ok(), maker == user);
        }
    }
}

#[test]
fn the_secret_is_needed_and_never_shown() {
    let hasher = KeyHasher::keyed([0xab; 16]);
    assert!(!format!("{hasher:?} {:x?}", hasher.id()).contains("abab"));
    assert_matches!(hasher.id().resolve(None), Err(HasherError::NotSupplied(_)));
    let wrong = hasher.id().resolve(Some(KeyHasher::keyed([0; 16])));
    assert_matches!(wrong, Err(HasherError::Mismatch { .. }));
}

#[test]
fn a_seed_keeps_the_algorithm() {
    for hasher in hashers() {
        let seeded = hasher.with_seed(Seed::new(99));
        assert_eq!(seeded.id().to_words()[0], hasher.id().to_words()[0]);
        assert_ne!(seeded.hash("a").to_u128(), hasher.hash("a").to_u128());
    }
}

#[test]
fn derived_seeds_depend_on_parent_and_label() {
    let seeds = [Seed::DEFAULT, Seed::new(1)].map(|seed| [seed, seed.derive("a"), seed.derive(&0)]);
    assert_eq!(seeds.as_flattened().iter().collect::<HashSet<_>>().len(), 6);
}

#[test]
#[cfg(all(feature = "std", not(target_family = "wasm")))]
fn random_seeds_differ() {
    assert_ne!(Seed::random(), Seed::random());
}
