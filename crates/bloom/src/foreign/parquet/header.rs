//! The Thrift header that stands before a Parquet filter's blocks.

use alloc::vec::Vec;

use crate::FormatError;

/// The header's first byte, which in Thrift's compact protocol announces field 1, an i32.
const LENGTH_FIELD: u8 = 0x15;
/// The header after its length. Three unions are each set to their first member (split blocks,
/// XXH64, uncompressed), and a zero ends the header.
const HEADER_END: [u8; 13] = [0x1c, 0x1c, 0, 0, 0x1c, 0x1c, 0, 0, 0x1c, 0x1c, 0, 0, 0];
/// The bit of a varint's byte that says that another byte follows.
const VARINT_CONTINUES: u8 = 0x80;

/// Returns the header for blocks of `len` bytes in all.
pub fn write(len: u64) -> Vec<u8> {
    let mut bytes = alloc::vec![LENGTH_FIELD];
    write_varint(zigzag(len), &mut bytes);
    bytes.extend(HEADER_END);
    bytes
}

/// Returns the blocks behind the header at the front of `bytes`.
pub fn blocks_behind(bytes: &[u8]) -> Result<&[u8], FormatError> {
    let bad_header =
        || FormatError::Invalid("Parquet filter header (only split blocks with XXH64 are current)");
    let rest = bytes.strip_prefix(&[LENGTH_FIELD]).ok_or_else(bad_header)?;
    let (encoded_len, rest) = read_varint(rest).ok_or_else(bad_header)?;
    let body = rest.strip_prefix(&HEADER_END).ok_or_else(bad_header)?;
    let len = encoded_len / 2;
    FormatError::check(encoded_len == zigzag(len), "length in the Parquet filter header")?;
    usize::try_from(len).ok().and_then(|len| body.get(..len)).ok_or(FormatError::Truncated)
}

/// Returns the zigzag code of a length, which is how Thrift writes a signed integer.
///
/// Zigzag counts 0, −1, 1, −2, 2 and so on, so a number that is not negative is doubled.
#[inline(always)]
fn zigzag(len: u64) -> u64 {
    len << 1
}

/// Appends a varint, which holds seven bits in each byte, lowest first.
fn write_varint(mut value: u64, bytes: &mut Vec<u8>) {
    while value >= u64::from(VARINT_CONTINUES) {
        bytes.push(value as u8 | VARINT_CONTINUES);
        value >>= 7;
    }
    bytes.push(value as u8);
}

/// Returns the varint at the start of `bytes` and what follows it, or `None` if it does not end
/// within the five bytes that an i32 may take.
fn read_varint(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let last = bytes.iter().take(5).position(|byte| byte & VARINT_CONTINUES == 0)?;
    let (varint, rest) = bytes.split_at(last + 1);
    let digits = varint.iter().map(|byte| u64::from(byte & !VARINT_CONTINUES));
    Some((digits.rfold(0, |value, digit| value << 7 | digit), rest))
}
