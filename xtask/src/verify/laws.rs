//! Estimates that must agree with theory: the count of a filter, and SimHash's distance.

use anyhow::Result;
use bloom::{BloomFilter, ClassicBloomFilter, ClassicLayout, ClassicPlan, Plan, Seed};
use simhash::{Scheme, SimHasher};

use super::case::{Case, Method, Trial};

const FEATURES: u64 = 401;

fn law(name: String, expected: f64, measure: impl Fn(Seed) -> f64 + Send + Sync + 'static) -> Case {
    // Enough measurements in a trial that their mean is close to normal on both sides.
    const REPEATS: u32 = 8;
    let trial = move |number, seed: Seed| {
        let sum: f64 = (0..REPEATS).map(|repeat| measure(seed.derive(&(number, repeat)))).sum();
        Trial { value: sum / f64::from(REPEATS), ..Trial::default() }
    };
    let (hidden_spread, most_trials) = (0.0, usize::MAX);
    Case {
        name,
        method: Method::Law,
        promised: expected,
        control: false,
        hidden_spread,
        most_trials,
        trial: Box::new(trial),
    }
}

pub fn cases() -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (keys, rate) in [(500u64, 0.01), (5000, 0.1), (15_000, 1e-6)] {
        let blocked = BloomFilter::builder(Plan::new(5000, rate)?);
        let classic =
            ClassicBloomFilter::builder(ClassicPlan::new(5000, rate, ClassicLayout::Plain)?);
        macro_rules! count {
            ($kind:literal, $builder:ident) => {
                law(format!("count/{}/{keys}-of-5000/{rate:e}", $kind), keys as f64, move |seed| {
                    let mut filter = $builder.seed(seed).build().expect("a small filter fits");
                    filter.extend(0..keys);
                    filter.estimated_count() as f64
                })
            };
        }
        cases.extend([count!("blocked", blocked), count!("classic", classic)]);
    }

    // Two fingerprints differ in a share θ/π of their bits, where θ is the angle between the features.
    for (bits, shared) in [(64, 0), (64, 361), (128, 241), (256, 121), (256, 321)] {
        let hasher = SimHasher::new(Scheme::DEFAULT.with_bits(bits)?)?;
        let cosine = shared as f64 / FEATURES as f64;
        cases.push(law(
            format!("distance/{bits}-bits/cosine-{cosine:.1}"),
            cosine.acos() / std::f64::consts::PI,
            move |seed| {
                let mut hasher = hasher.clone();
                let start = seed.get() >> 1;
                let [a, b] = [start, start + FEATURES - shared].map(|start| {
                    hasher.fingerprint_tokens((start..start + FEATURES).map(|i| i.to_string()))
                });
                1.0 - a.similarity(b).expect("they have one scheme")
            },
        ));
    }
    Ok(cases)
}
