//! The second reading: the texts that have to be compared, kept so that any one can be fetched.

use std::io;

use fixedbitset::FixedBitSet;
use hashkit::{KeyHasher, mix};

use super::{Feed, Workshop};
use crate::Error;
use crate::scratch::Tape;

/// What tells one reading of a corpus from another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Checksum {
    pub records: u64,
    pub bytes: u64,
    hash: u64,
}

impl Checksum {
    pub fn add(&mut self, texts: &[&str]) {
        for text in texts {
            self.records += 1;
            self.bytes += text.len() as u64;
            self.hash = mix(self.hash) ^ KeyHasher::DEFAULT.hash_to_width(text, false).low();
        }
    }

    /// Fails unless a later reading was the same as this one.
    pub fn require(self, later: Self) -> Result<(), Error> {
        (self == later).ok_or(Error::Changed)
    }
}

/// A set of positions. If they are too many for a bit each, it has some that were not inserted.
pub(super) struct Wanted(FixedBitSet);

impl Wanted {
    pub fn new(workshop: &Workshop, records: u64) -> Self {
        Self(FixedBitSet::with_capacity(records.clamp(1, workshop.memory as u64) as usize))
    }

    pub fn insert(&mut self, position: u64) {
        self.0.insert(self.bit(position));
    }

    fn bit(&self, position: u64) -> usize {
        (position % self.0.len() as u64) as usize
    }
}

/// Some texts by position. Each is behind a head of two words: its position and its length.
pub(super) struct Texts {
    tape: Tape,
    /// Where each group of positions starts. A group is as small as the memory allows, and is read whole.
    starts: Vec<u64>,
    group_len: u64,
}

const HEAD_LEN: usize = 16;

impl Texts {
    pub fn new(workshop: &Workshop, records: u64) -> Self {
        let most_groups = workshop.memory / 16 / size_of::<u64>();
        let group_len = records.div_ceil(most_groups as u64).max(1);
        Self {
            tape: workshop.tape(),
            starts: Vec::with_capacity((records / group_len) as usize + 1),
            group_len,
        }
    }

    /// Reads the corpus again, and keeps the texts that are wanted.
    pub fn fetch<E: From<Error>>(
        workshop: &Workshop,
        wanted: Wanted,
        first_reading: Checksum,
        read: &mut dyn FnMut(&mut Feed<'_>) -> Result<(), E>,
    ) -> Result<Self, E> {
        let (mut texts, mut checksum) =
            (Self::new(workshop, first_reading.records), Checksum::default());
        read(&mut |piece| {
            workshop.report("reading again", checksum.records, first_reading.records);
            for (position, text) in (checksum.records..).zip(piece.texts) {
                if position.is_multiple_of(texts.group_len) {
                    texts.starts.push(texts.tape.len());
                }
                if wanted.0.contains(wanted.bit(position)) {
                    let head = texts.tape.push(&[position, text.len() as u64]);
                    head.and_then(|()| texts.tape.write(text.as_bytes()))
                        .map_err(|error| workshop.blame(error))?;
                }
            }
            checksum.add(piece.texts);
            Ok(())
        })?;
        Ok(first_reading.require(checksum).map(|()| texts)?)
    }

    pub fn reader(&self) -> TextReader<'_> {
        TextReader { texts: self, recent: Default::default() }
    }
}

/// Fetches texts, and keeps the latest groups, since records come in order or again and again.
pub(super) struct TextReader<'a> {
    texts: &'a Texts,
    /// The groups, the latest first. One without bytes has not been read.
    recent: [(usize, Vec<u8>); 4],
}

impl TextReader<'_> {
    /// Returns a text that was wanted.
    pub fn get(&mut self, position: u64) -> io::Result<String> {
        let Texts { tape, starts, group_len } = self.texts;
        let group = (position / group_len) as usize;
        let place =
            self.recent.iter().position(|(held, bytes)| *held == group && !bytes.is_empty());
        let oldest = self.recent.len() - 1;
        self.recent[..=place.unwrap_or(oldest)].rotate_right(1);
        let (held, bytes) = &mut self.recent[0];
        if place.is_none() {
            let end = starts.get(group + 1).copied().unwrap_or(tape.len());
            *held = group;
            bytes.resize((end - starts[group]) as usize, 0);
            tape.read_at(starts[group], bytes)?;
        }

        let mut rest = &bytes[..];
        while let Some((head, after)) = rest.split_first_chunk::<HEAD_LEN>() {
            let [own_position, len]: [u64; 2] = bytemuck::cast(*head);
            let Some((text, after)) = after.split_at_checked(len as usize) else { break };
            if own_position == position {
                return simdutf8::basic::from_utf8(text)
                    .map(String::from)
                    .map_err(io::Error::other);
            }
            rest = after;
        }
        Err(io::Error::other("a text has changed in it"))
    }
}
