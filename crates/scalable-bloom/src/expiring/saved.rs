//! Saving and opening expiring filters.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use bloom::{FormatError, HasherId, KeyHasher, kinds};
use seen_core::envelope::{Body, Kind, Reader, Save};

use super::{ExpiringBloomFilter, MAX_GENERATIONS};
use crate::schedule::Schedule;
use crate::{Error, ScalableBloomFilter};

impl Save for ExpiringBloomFilter {
    const KIND: Kind = kinds::EXPIRING;

    fn parameters(&self) -> Vec<u64> {
        let counts = [self.generations().into(), self.generation_parameters().len() as u64];
        [&self.hasher.id().to_words()[..], &self.schedule.to_words(), &counts].concat()
    }

    fn body_len(&self) -> u64 {
        size_of_val(&self.generation_parameters()[..]) as u64 + self.size_in_bytes()
    }

    fn write_body(&self, body: &mut Body<'_>) {
        body.write_each(self.generation_parameters().into_iter().map(u64::to_le_bytes));
        self.filters().for_each(|filter| filter.write_body(body));
    }
}

impl ExpiringBloomFilter {
    seen_core::save_methods!();
    seen_core::open_methods!(Self::KIND, KeyHasher, Error);

    /// Returns the parameters of all generations. They go in the body, since a header holds too few.
    fn generation_parameters(&self) -> Vec<u64> {
        let mut words = Vec::new();
        for generation in &self.generations {
            words.push(generation.is_some().into());
            words.extend(generation.iter().flat_map(ScalableBloomFilter::stage_parameters));
        }
        words
    }

    fn load(mut reader: Reader<'_>, hasher: Option<KeyHasher>) -> Result<Self, Error> {
        let hasher = HasherId::from_words(reader.parameters()?).resolve(hasher)?;
        let schedule = Schedule::from_words(reader.parameters()?)?;
        let [count, words] = reader.parameters()?;
        FormatError::check((1..=MAX_GENERATIONS.into()).contains(&count), "number of generations")?;
        reader.read_parameters(words)?;
        let mut generations = VecDeque::new();
        for _ in 0..count {
            generations.push_back(match reader.parameters()? {
                [0] => None,
                [1] => Some(ScalableBloomFilter::read_stages(&mut reader, hasher)?),
                _ => return Err(FormatError::Invalid("generation").into()),
            });
        }
        reader.finish()?;
        Ok(Self::assemble(schedule, hasher, generations))
    }
}

#[cfg(feature = "serde")]
seen_core::serde_as_bytes!(hashed ExpiringBloomFilter);
