//! The tokens and hashes of the Python package `python-hashes` 0.1.

/// Pushes the hashes of a text's tokens: its words or, for a `unicode` string, its characters.
pub(crate) fn push_text(text: &str, code_points: bool, hashes: &mut Vec<u128>) {
    if code_points {
        hashes.extend(text.chars().map(|c| hash_units([c.into()].into_iter())));
    } else {
        // Unlike Rust's ASCII white space, Python's includes the vertical tab.
        let words = text.as_bytes().split(|byte| matches!(byte, b'\t'..=b'\r' | b' '));
        hashes.extend(words.filter(|word| !word.is_empty()).map(hash_bytes));
    }
}

/// Returns the hash of a token, read as code points or as bytes.
pub(crate) fn hash_token(token: &str, code_points: bool) -> u128 {
    if code_points {
        hash_units(token.chars().map(u32::from))
    } else {
        hash_bytes(token.as_bytes())
    }
}

fn hash_bytes(token: &[u8]) -> u128 {
    hash_units(token.iter().map(|&byte| byte.into()))
}

/// Returns Python 2's string hash of bytes or code points, at 128 bits. A narrower hash is the low
/// part of this one.
fn hash_units(units: impl Iterator<Item = u32>) -> u128 {
    let mut units = units.map(u128::from).peekable();
    let start = units.peek().map_or(0, |first| first << 7);
    let (hash, len) =
        units.fold((start, 0), |(hash, len), unit| (hash.wrapping_mul(1_000_003) ^ unit, len + 1));
    hash ^ len
}
