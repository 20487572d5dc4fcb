//! Every kind of filter behind one interface.

use bloom::guava::GuavaFilter;
use bloom::parquet::ParquetFilter;
use bloom::python_hashes::{PythonHashesFilter, Sizing};
use bloom::{
    BloomFilter, BloomView, ClassicBloomFilter, FixedBitSet, HasherId, NamedHasher, Positions,
};
use hashkit::Digest;
use scalable_bloom::{ScalableBloomFilter, ScalableBloomView, SharedScalableBloomFilter};

use super::keys::Chunk;

pub trait Subject: Send + Sync {
    /// Returns how many were new.
    fn insert(&mut self, keys: Chunk<'_>) -> usize;

    /// Returns how many are found.
    fn count(&self, keys: Chunk<'_>) -> usize;

    /// Its present rate, if it can compute that from its bits.
    fn rate_from_bits(&self) -> Option<f64> {
        None
    }
}

/// Runs one body on either kind of key.
macro_rules! with_keys {
    ($chunk:expr, |$keys:ident| $body:expr) => {
        match $chunk {
            Chunk::Integers($keys) => $body,
            Chunk::Bytes($keys) => $body,
        }
    };
}

macro_rules! subject {
    ($type:ty, |$this:ident, $keys:ident| $insert:expr, $count:expr, $rate:expr) => {
        impl Subject for $type {
            fn insert(&mut self, chunk: Chunk<'_>) -> usize {
                let $this = self;
                with_keys!(chunk, |$keys| $insert)
            }

            fn count(&self, chunk: Chunk<'_>) -> usize {
                let $this = self;
                with_keys!(chunk, |$keys| $count)
            }

            fn rate_from_bits(&self) -> Option<f64> {
                let $this = self;
                Some($rate)
            }
        }
    };
}

fn ones(answers: FixedBitSet) -> usize {
    answers.count_ones(..)
}

/// Runs `insert` on each half of the keys, on two threads.
fn on_two_threads<K: Sync>(keys: &[K], insert: impl Fn(&[K]) -> usize + Sync) -> usize {
    let (left, right) = keys.split_at(keys.len() / 2);
    std::thread::scope(|scope| {
        let other = scope.spawn(|| insert(left));
        insert(right) + other.join().expect("inserts do not panic")
    })
}

const GROWS: &str = "there is no memory limit";
const REOPENS: &str = "saved bytes open";

subject!(
    BloomFilter,
    |f, keys| f.insert_many(keys),
    ones(f.contains_many(keys)),
    f.false_positive_rate()
);
subject!(
    ClassicBloomFilter,
    |f, keys| f.insert_many(keys),
    ones(f.contains_many(keys)),
    f.false_positive_rate()
);
subject!(
    ScalableBloomFilter,
    |f, keys| f.insert_many(keys).expect(GROWS),
    ones(f.contains_many(keys)),
    f.false_positive_rate()
);
subject!(
    bloom::SharedBloomFilter,
    |f, keys| on_two_threads(keys, |keys| f.insert_many(keys)),
    ones(f.contains_many(keys)),
    f.false_positive_rate()
);
subject!(
    SharedScalableBloomFilter,
    |f, keys| on_two_threads(keys, |keys| f.insert_many(keys).expect(GROWS)),
    ones(f.contains_many(keys)),
    f.to_filter().expect(GROWS).false_positive_rate()
);

/// Takes its keys one by one.
pub struct Singly(pub BloomFilter);

subject!(
    Singly,
    |f, keys| keys.iter().filter(|key| f.0.insert(key)).count(),
    keys.iter().filter(|key| f.0.contains(key)).count(),
    f.0.false_positive_rate()
);

/// Takes each chunk of keys as a shard, by union.
pub struct Merged(pub BloomFilter);

subject!(
    Merged,
    |f, keys| {
        let mut shard = f.0.clone();
        shard.clear();
        shard.insert_many(keys);
        f.0.union_with(&shard).map(|()| keys.len()).expect("shards have one plan")
    },
    ones(f.0.contains_many(keys)),
    f.0.false_positive_rate()
);

/// Is saved and reopened after each chunk, and answers through a view of its bytes.
pub struct Saved<F>(Vec<u8>, std::marker::PhantomData<F>);

macro_rules! saved {
    ($filter:ty, $view:ident) => {
        impl From<$filter> for Saved<$filter> {
            fn from(filter: $filter) -> Self {
                Self(filter.to_bytes(), Default::default())
            }
        }

        impl Subject for Saved<$filter> {
            fn insert(&mut self, keys: Chunk<'_>) -> usize {
                let mut filter = <$filter>::read_from(&self.0[..]).expect(REOPENS);
                let new = Subject::insert(&mut filter, keys);
                self.0 = filter.to_bytes();
                new
            }

            fn count(&self, chunk: Chunk<'_>) -> usize {
                let view = $view::from_bytes(&self.0).expect(REOPENS);
                with_keys!(chunk, |keys| ones(view.contains_many(keys)))
            }

            fn rate_from_bits(&self) -> Option<f64> {
                Some($view::from_bytes(&self.0).expect(REOPENS).false_positive_rate())
            }
        }
    };
}

saved!(BloomFilter, BloomView);
saved!(ScalableBloomFilter, ScalableBloomView);
saved!(ClassicBloomFilter, ClassicBloomFilter);

/// For filters that take their own format's values. The closure makes one of an integer.
macro_rules! foreign {
    ($type:ty, |$key:ident| $integer:expr) => {
        impl Subject for $type {
            fn insert(&mut self, keys: Chunk<'_>) -> usize {
                match keys {
                    Chunk::Integers(keys) => {
                        keys.iter().filter(|&&$key| <$type>::insert(self, $integer)).count()
                    }
                    Chunk::Bytes(keys) => {
                        keys.iter().filter(|key| <$type>::insert(self, **key)).count()
                    }
                }
            }

            fn count(&self, keys: Chunk<'_>) -> usize {
                match keys {
                    Chunk::Integers(keys) => {
                        keys.iter().filter(|&&$key| self.contains($integer)).count()
                    }
                    Chunk::Bytes(keys) => keys.iter().filter(|key| self.contains(**key)).count(),
                }
            }
        }
    };
}

foreign!(ParquetFilter, |key| key.cast_signed());
foreign!(GuavaFilter, |key| key.cast_signed());
foreign!(PythonHashesFilter, |key| key.to_le_bytes());
foreign!(ClassicBloomFilter<BrokenHasher>, |key| &key.to_le_bytes());

/// The hashing of two filters that are known to break their rate.
#[derive(Clone, Copy)]
pub enum BrokenHasher {
    /// Each position is one byte of a SHA-256.
    OneByte,
    /// Each position has 20 bits.
    PythonHashes(Sizing),
}

impl NamedHasher for BrokenHasher {
    fn id(&self) -> HasherId {
        HasherId::custom("broken")
    }
}

impl<K: AsRef<[u8]> + ?Sized> Positions<K> for BrokenHasher {
    fn positions(&self, key: &K, count: u32, range: u64) -> impl Iterator<Item = u64> {
        let one_byte = |i: u32| {
            let mut digest = Digest::new("sha256").expect("SHA-256 is always there");
            digest.update(key);
            digest.update(i.to_string());
            u64::from(digest.to_bytes()[0]) % range
        };
        match self {
            Self::OneByte => Vec::from_iter((0..count).map(one_byte)).into_iter(),
            Self::PythonHashes(sizing) => {
                Vec::from_iter(sizing.positions(key.as_ref())).into_iter()
            }
        }
    }
}
