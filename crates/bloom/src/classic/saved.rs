//! Saving and opening classic filters.

use alloc::vec::Vec;

use hashkit::envelope::{Body, Kind, Reader, Save, Source};
use hashkit::{HasherError, HasherId};

use super::bits::Bits;
use super::{ClassicBloomFilter, ClassicPlan, NamedHasher};
use crate::Error;

impl<H: NamedHasher> Save for ClassicBloomFilter<H> {
    const KIND: Kind = Kind::ClassicBloom;

    fn parameters(&self) -> Vec<u64> {
        [&self.hasher.id().to_words()[..], &self.plan.to_words()].concat()
    }

    fn body_len(&self) -> u64 {
        self.plan.size_in_bytes()
    }

    fn write_body(&self, body: &mut Body<'_>) {
        if cfg!(target_endian = "little") {
            body.write(&bytemuck::cast_slice(self.bits.0.as_slice())[..self.body_len() as usize]);
        } else {
            body.write_each(self.bits.bytes().map(|byte| [byte]));
        }
    }
}

impl<H: NamedHasher> ClassicBloomFilter<H> {
    hashkit::saving_methods!(#[cfg(feature = "std")]);
    hashkit::loading_with_hasher_methods!(
        #[cfg(feature = "std")]
        Error,
        H,
        |source, hasher: H| { Self::load(source, |id| id.require(hasher.id()).map(|()| hasher)) }
    );

    fn load(
        source: Source<'_>,
        hasher: impl FnOnce(HasherId) -> Result<H, HasherError>,
    ) -> Result<Self, Error> {
        let mut reader = Reader::open(source, Kind::ClassicBloom)?;
        let hasher = hasher(HasherId::from_words(reader.parameters()?))?;
        let plan = ClassicPlan::from_words(reader.parameters()?)?;
        let bits = Bits::read(plan.bits(), &mut reader)?;
        reader.finish()?;
        Ok(Self { bits, plan, hasher })
    }
}

impl ClassicBloomFilter {
    hashkit::loading_methods!(
        #[cfg(feature = "std")]
        Error,
        |source| Self::load(source, |id| id.resolve(None))
    );
}

#[cfg(feature = "serde")]
hashkit::serde_as_bytes!(ClassicBloomFilter);
