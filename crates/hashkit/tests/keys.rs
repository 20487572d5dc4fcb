//! Which values are the same key, under every hasher.

use std::collections::HashSet;

use hashkit::{HasherError, Key, KeyHasher, Seed};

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

#[test]
fn different_values_are_different_keys() {
    #[rustfmt::skip]
    let keys: &[&dyn Key] = &[
        &("ab", "c"), &("a", "bc"), &"abc", &("abc",), &(("a", "b"), "c"), &("a", ("b", "c")),
        &("a", "b", "c"), &-1i64, &u64::MAX, &1u8, &u128::MAX, &i128::MIN, &(1u128 << 127),
        &(1u128 << 64), &0u8, &"", &[0u8; 8], &[0u8; 17], &[0u8; 32], &(0, 0), &("", ""),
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
    assert!(matches!(hasher.id().resolve(None), Err(HasherError::NotSupplied(_))));
    let wrong = hasher.id().resolve(Some(KeyHasher::keyed([0; 16])));
    assert!(matches!(wrong, Err(HasherError::Mismatch { .. })));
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
