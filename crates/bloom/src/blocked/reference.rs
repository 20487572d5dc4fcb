//! The filter as `docs/formats.md` describes it, too plain to be wrong, against every SIMD level.

use alloc::{vec, vec::Vec};

use fearless_simd::Level;
use hashkit::{KeyHasher, Seed, mix};

use super::{BloomFilter, Plan};

/// Returns the indices of a key's bits in the whole filter.
fn positions(plan: &Plan, hasher: &KeyHasher, key: u64) -> Vec<usize> {
    let hash = hasher.hash(&key).to_u128();
    let (low, high) = (hash as u64, if plan.hash_bits() == 128 { (hash >> 64) as u64 } else { 0 });
    let sections = u64::from(plan.lines_per_key());
    let section_lines = plan.size_in_bytes() / 64 / sections;
    let mut positions = Vec::new();
    for section in 0..sections {
        let step = section.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let word = if section == 0 { low } else { high ^ mix(low.wrapping_add(step)) };
        let line =
            section * section_lines + ((u128::from(word) * u128::from(section_lines)) >> 64) as u64;
        let bits = word.wrapping_mul(0xd134_2543_de82_ef95);
        if plan.block_bytes() == 32 {
            let block = ((u128::from(word) * u128::from(2 * section_lines)) >> 64) as u64;
            let bit = |lane: u64| (bits >> (8 * (lane / 2 + 4 * (lane % 2)))) % 32;
            return (0..8).map(|lane| (256 * block + 32 * lane + bit(lane)) as usize).collect();
        }
        let turn = (bits >> 62) + 4 * (bits >> 55 & 1);
        for lane in (0..8).filter(|lane| (lane + turn) % 8 < u64::from(plan.bits_per_line())) {
            positions.push((512 * line + 64 * lane + (bits >> (8 * lane)) % 64) as usize);
        }
    }
    positions
}

/// Returns every instruction set that this processor can run.
fn levels() -> Vec<Level> {
    let best = super::kernel::best_level();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lower = [
        best.as_avx2().map(Level::Avx2),
        best.as_sse4_2().map(Level::Sse4_2),
        best.as_sse2().map(Level::Sse2),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lower = [];
    [Some(best), Some(Level::fallback())].into_iter().chain(lower).flatten().collect()
}

/// Checks that single, batched and shared calls match the reference at every level.
fn check(plan: Plan, hasher: KeyHasher) {
    let mut random = fastrand::Rng::with_seed(plan.capacity());
    let keys: Vec<u64> = (0..1500).map(|_| random.u64(..2000)).collect();
    let probes: Vec<u64> = (0..2000).chain(0..6001).collect();

    let mut bytes = vec![0u8; plan.size_in_bytes() as usize];
    let has = |bytes: &[u8], key| {
        positions(&plan, &hasher, key).iter().all(|p| bytes[p / 8] >> (p % 8) & 1 == 1)
    };
    let mut new = Vec::new();
    for &key in &keys {
        new.push(!has(&bytes, key));
        positions(&plan, &hasher, key).iter().for_each(|p| bytes[p / 8] |= 1 << (p % 8));
    }
    let found: Vec<bool> = probes.iter().map(|&key| has(&bytes, key)).collect();
    let bools = |bits: fixedbitset::FixedBitSet| Vec::from_fn(bits.len(), |i| bits[i]);

    for level in levels() {
        let empty =
            BloomFilter { level, ..BloomFilter::builder(plan).hasher(hasher).build().unwrap() };
        let (mut single, mut batch) = (empty.clone(), empty.clone());
        assert_eq!(Vec::from_iter(keys.iter().map(|key| single.insert(key))), new, "{level:?}");
        let mut answers = Default::default();
        batch.insert_many_into(&keys, &mut answers);
        assert_eq!(bools(answers), new, "{level:?}");
        assert!(
            single.to_raw_bytes() == bytes && batch.to_raw_bytes() == bytes,
            "{level:?} {plan:?}"
        );
        assert_eq!(
            Vec::from_iter(probes.iter().map(|key| single.contains(key))),
            found,
            "{level:?}"
        );
        assert_eq!(bools(single.contains_many(&probes)), found, "{level:?}");

        let shared = super::SharedBloomFilter { level, ..empty.into() };
        assert_eq!(Vec::from_iter(keys.iter().map(|key| shared.insert(key))), new, "{level:?}");
        assert_eq!(bools(shared.contains_many(&probes)), found, "{level:?}");
        assert!(shared.to_raw_bytes() == bytes, "{level:?}");
    }
}

#[test]
fn every_level_matches_the_reference() {
    for rate in [0.5, 0.2, 0.1, 0.05, 0.03, 0.01, 3e-4, 1e-4, 1e-9, 1e-20] {
        for hasher in [KeyHasher::DEFAULT, KeyHasher::xxh3(Seed::new(9))] {
            check(Plan::new(700, rate).unwrap(), hasher);
        }
    }
    for hasher in [KeyHasher::DEFAULT, KeyHasher::xxh3(Seed::new(9))] {
        check(Plan::fastest(700, 0.01).unwrap(), hasher);
    }
    check(Plan::new(1_000_000, 1e-12).unwrap(), KeyHasher::DEFAULT);
}
