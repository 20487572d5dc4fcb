//! Keys of many shapes. Different numbers always give different keys.

use std::ops::Range;
use std::sync::Arc;

use hashkit::mix;

const CHUNK: u64 = 2048;

#[derive(Clone)]
pub enum Shape {
    Random,
    Sequential,
    /// Integers that differ only in their high bits.
    Shifted,
    BigEndian,
    LittleEndian,
    Ipv4,
    Url,
    LongPrefix,
    Cjk,
    /// A user's distinct lines, and then the same again with a number appended.
    Lines(Arc<[Vec<u8>]>),
}

/// Some keys, in the form that filters take in batches.
#[derive(Clone, Copy)]
pub enum Chunk<'a> {
    Integers(&'a [u64]),
    Bytes(&'a [&'a [u8]]),
}

impl Chunk<'_> {
    pub fn len(self) -> usize {
        match self {
            Self::Integers(keys) => keys.len(),
            Self::Bytes(keys) => keys.len(),
        }
    }

    pub fn split_at(self, middle: usize) -> [Self; 2] {
        match self {
            Self::Integers(keys) => <[_; 2]>::from(keys.split_at(middle)).map(Self::Integers),
            Self::Bytes(keys) => <[_; 2]>::from(keys.split_at(middle)).map(Self::Bytes),
        }
    }
}

impl Shape {
    pub const BUILT_IN: [Self; 9] = {
        use Shape::*;
        [Random, Sequential, Shifted, BigEndian, LittleEndian, Ipv4, Url, LongPrefix, Cjk]
    };

    pub fn name(&self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Sequential => "sequential",
            Self::Shifted => "shifted",
            Self::BigEndian => "big-endian",
            Self::LittleEndian => "little-endian",
            Self::Ipv4 => "ipv4",
            Self::Url => "url",
            Self::LongPrefix => "long-prefix",
            Self::Cjk => "cjk",
            Self::Lines(_) => "file",
        }
    }

    fn integer(&self, number: u64) -> Option<u64> {
        match self {
            Self::Random => Some(mix(number)),
            Self::Sequential => Some(number),
            Self::Shifted => Some(number.rotate_left(32)),
            _ => None,
        }
    }

    fn write(&self, number: u64, key: &mut Vec<u8>) {
        let mut numbered = |prefix: &[u8], number: u64| {
            key.extend(prefix);
            key.extend(itoa::Buffer::new().format(number).as_bytes());
        };
        match self {
            Self::Ipv4 => (0..4).for_each(|i| {
                numbered(if i == 0 { b"" } else { b"." }, number >> (24 - 8 * i) & 255);
            }),
            Self::Url => {
                numbered(b"https://host", number % 1000);
                numbered(b".example.com/item?id=", number / 1000);
            }
            Self::LongPrefix => numbered(&[b'/'; 300], number),
            Self::Cjk => {
                let han = |i| {
                    char::from_u32(0x4e00 + (number >> (12 * i)) as u32 % 4096)
                        .expect("a Han character")
                };
                (0..4).for_each(|i| key.extend(han(i).encode_utf8(&mut [0; 4]).as_bytes()));
            }
            Self::Lines(lines) => {
                let (round, line) =
                    (number / lines.len() as u64, &lines[(number % lines.len() as u64) as usize]);
                if round == 0 {
                    key.extend(line);
                } else {
                    numbered(&[line, &b"\n"[..]].concat(), round);
                }
            }
            Self::BigEndian => key.extend(number.to_be_bytes()),
            _ => key.extend(number.to_le_bytes()),
        }
    }

    /// Sums `visit` over the keys of these numbers.
    pub fn sum(&self, numbers: Range<u64>, mut visit: impl FnMut(Chunk<'_>) -> usize) -> u64 {
        let (mut integers, mut bytes, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        let chunks = numbers
            .clone()
            .step_by(CHUNK as usize)
            .map(|start| start..numbers.end.min(start + CHUNK));
        let sums = chunks.map(|numbers| {
            if self.integer(0).is_some() {
                integers.clear();
                integers.extend(numbers.filter_map(|number| self.integer(number)));
                return visit(Chunk::Integers(&integers));
            }
            bytes.clear();
            ends.clear();
            ends.push(0);
            for number in numbers {
                self.write(number, &mut bytes);
                ends.push(bytes.len());
            }
            visit(Chunk::Bytes(&Vec::from_iter(ends.windows(2).map(|key| &bytes[key[0]..key[1]]))))
        });
        sums.map(|sum| sum as u64).sum()
    }
}
