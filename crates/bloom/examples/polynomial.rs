//! Plugs in the hashing of Nishio's teaching filter: three polynomials of the key's bytes.
//! Similar keys get nearby positions, so it is for learning only.

use bloom::{ClassicBloomFilter, ClassicLayout, ClassicPlan, HasherId, NamedHasher, Positions};

/// A hasher that reads a key's bytes as coefficients, and evaluates them at three points.
struct Polynomials([u64; 3]);

const NISHIO: Polynomials = Polynomials([137, 69, 545]);

impl NamedHasher for Polynomials {
    fn id(&self) -> HasherId {
        let [a, b, c] = self.0;
        HasherId::custom(&("polynomials", a, b, c))
    }
}

impl Positions<&str> for Polynomials {
    fn positions(&self, word: &&str, _: u32, slots: u64) -> impl Iterator<Item = u64> {
        let evaluate = move |point: &u64| {
            word.bytes().fold(0, |sum, byte| (sum * point + u64::from(byte)) % slots)
        };
        self.0.iter().map(evaluate)
    }
}

/// Returns whether a filter of `words` finds `word`.
fn holds(words: &[&str], word: &str) -> Result<bool, bloom::Error> {
    let plan = ClassicPlan::with_size(1987, 3, ClassicLayout::Plain)?;
    let mut filter = ClassicBloomFilter::builder(plan).hasher(NISHIO).build()?;
    filter.insert_many(words);
    Ok(filter.contains(&word))
}

fn main() -> Result<(), bloom::Error> {
    for word in ["hoge", "hoga"] {
        println!("{word}: {}", holds(&["hoge", "foo", "bar", "baz"], word)?);
    }
    Ok(())
}

#[test]
fn matches_the_article() {
    let positions = |word| Vec::from_iter(NISHIO.positions(&word, 3, 1987));
    assert_eq!(["hoge", "hoga", ""].map(positions), [[1603, 1634, 977], [1599, 1630, 973], [0; 3]]);
    let words = ["hoge", "foo", "bar", "baz"];
    assert!(holds(&words, "hoge").unwrap() && !holds(&words, "hoga").unwrap());
}
