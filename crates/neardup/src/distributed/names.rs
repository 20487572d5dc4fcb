//! The ids and the ranks of records, as fields that sort bytewise and show where they end.
//!
//! An id ends in the byte 0, so within it 0 is written as 1 1, and 1 as 1 2. To keep the last record,
//! all its bytes are inverted, which reverses the order. A rank is a priority and then an id.

use crate::Keep;

const END: u8 = 0;
const ESCAPE: u8 = 1;
/// These start an id, and say whether it is inverted.
const PLAIN: u8 = 0;
const INVERTED: u8 = u8::MAX;
const PRIORITY_BYTES: usize = size_of::<u32>();

pub(super) fn encode_id(id: &[u8], keep: Keep) -> Vec<u8> {
    let mask = if keep == Keep::Last { INVERTED } else { PLAIN };
    let mut field = Vec::with_capacity(2 * id.len() + 2);
    field.push(mask);
    for &byte in id {
        match byte {
            END | ESCAPE => field.extend([ESCAPE ^ mask, (byte + 1) ^ mask]),
            _ => field.push(byte ^ mask),
        }
    }
    field.push(END ^ mask);
    field
}

pub(super) fn decode_id(field: &[u8]) -> Vec<u8> {
    let mut bytes = field[1..].iter().map(|byte| byte ^ field[0]);
    let next = || match bytes.next()? {
        END => None,
        ESCAPE => bytes.next().map(|byte| byte - 1),
        byte => Some(byte),
    };
    std::iter::from_fn(next).collect()
}

pub(super) fn encode_rank(id: &[u8], keep: Keep, tokens: u32) -> Vec<u8> {
    [&keep.priority(tokens as usize).to_be_bytes(), id].concat()
}

pub(super) fn id_of(rank: &[u8]) -> &[u8] {
    &rank[PRIORITY_BYTES..]
}

/// Takes an id off the front of a key or a value.
pub(super) fn take_id<'a>(fields: &mut &'a [u8]) -> &'a [u8] {
    take_with_id_at(0, fields)
}

/// Takes a rank off the front of a key or a value.
pub(super) fn take_rank<'a>(fields: &mut &'a [u8]) -> &'a [u8] {
    take_with_id_at(PRIORITY_BYTES, fields)
}

fn take_with_id_at<'a>(start: usize, fields: &mut &'a [u8]) -> &'a [u8] {
    let (mask, id) = (fields[start], &fields[start + 1..]);
    let len = id.iter().position(|byte| byte ^ mask == END).expect("an id has an end");
    let (field, rest) = fields.split_at(start + len + 2);
    *fields = rest;
    field
}

#[test]
fn ids_keep_their_order_whatever_follows_them() {
    let ids: [&[u8]; 8] = [b"", b"\0", b"\0\0", b"\0\x01", b"\x01", b"\x02", b"\xff", b"\xff\0"];
    for keep in [Keep::First, Keep::Last] {
        let keys = ids.map(|id| [encode_id(id, keep), vec![!(id.len() as u8)]].concat());
        assert!(keys.is_sorted_by(|a, b| (a < b) == (keep == Keep::First)));
        assert_eq!(keys.map(|key| decode_id(take_id(&mut &key[..]))), ids);
    }
}
