//! Saving and opening removable filters.

use alloc::vec::Vec;

use hashkit::{HasherId, KeyHasher};
use seen_core::envelope::{Body, FormatError, Kind, Reader, Save};

use super::plan::SLOTS;
use super::table::{EMPTY, Table};
use super::{RemovableFilter, RemovablePlan};
use crate::{Error, kinds};

/// An entry of the overflow list as a file holds it: its bucket, its tag and its copies.
type OverflowRow = [u64; 3];

impl Save for RemovableFilter {
    const KIND: Kind = kinds::REMOVABLE;

    fn parameters(&self) -> Vec<u64> {
        [&self.hasher.id().to_words()[..], &self.plan.to_words(), &[self.overflow.len() as u64]]
            .concat()
    }

    fn body_len(&self) -> u64 {
        self.plan.size_in_bytes() + (self.overflow.len() * size_of::<OverflowRow>()) as u64
    }

    fn write_body(&self, body: &mut Body<'_>) {
        body.write(self.table.as_bytes());
        let rows = self.overflow.iter().map(|(&[bucket, tag], &copies)| [bucket, tag, copies]);
        body.write_each(rows.flatten().map(u64::to_le_bytes));
    }
}

impl RemovableFilter {
    seen_core::save_methods!();
    seen_core::open_methods!(Self::KIND, KeyHasher, Error);

    fn load(mut reader: Reader<'_>, hasher: Option<KeyHasher>) -> Result<Self, Error> {
        let hasher = HasherId::from_words(reader.parameters()?).resolve(hasher)?;
        let plan = RemovablePlan::from_words(reader.parameters()?)?;
        let [row_count] = reader.parameters()?;
        let table = Table::read(&plan, &mut reader)?;
        let rows = reader.read_vec(row_count, |row: OverflowRow| row.map(u64::from_le))?;
        reader.finish()?;

        let slots = (0..plan.buckets * u64::from(SLOTS)).map(|index| table.slot(0, index));
        let in_table = slots.filter(|&slot| table.get(slot) != EMPTY).count() as u64;
        let len = rows.iter().try_fold(in_table, |len, &[.., copies]| len.checked_add(copies));
        let len =
            len.filter(|&len| len <= plan.capacity()).ok_or(FormatError::Invalid("key count"))?;
        let overflow = rows.iter().map(|&[bucket, tag, copies]| ([bucket, tag], copies)).collect();
        let filter = Self { overflow, len, ..Self::assemble(table, plan, hasher) };

        let is_sound = |&[bucket, tag, copies]: &OverflowRow| {
            let in_range = bucket < plan.buckets && (1..=plan.tags()).contains(&tag) && copies > 0;
            in_range && filter.entry_in(bucket, tag).name() == [bucket, tag]
        };
        let in_order = rows.is_sorted_by(|a, b| a[..2] < b[..2]);
        FormatError::check(in_order && rows.iter().all(is_sound), "overflow list")?;
        Ok(filter)
    }
}

#[cfg(feature = "serde")]
seen_core::serde_as_bytes!(hashed RemovableFilter);
