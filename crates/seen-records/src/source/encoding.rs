//! Text encodings. A record is cut out as bytes and then decoded, so it can be written as it came.

use std::borrow::Cow;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// Names from Python and Windows that the web's standard lacks, without their hyphens and
/// underscores, and the web's name for each.
const ALIASES: [(&str, &str); 13] = [
    ("cp932", "shift_jis"),
    ("shiftjis", "shift_jis"),
    ("cp936", "gbk"),
    ("cp949", "euc-kr"),
    ("cp950", "big5"),
    ("cp874", "windows-874"),
    ("eucjp", "euc-jp"),
    ("euckr", "euc-kr"),
    ("iso2022jp", "iso-2022-jp"),
    ("utf8sig", "utf-8"),
    ("utf16", "utf-16"),
    ("utf16le", "utf-16le"),
    ("utf16be", "utf-16be"),
];

/// One of the text encodings of the web, such as GBK or Shift JIS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub(crate) const UTF_8: Self = Self(UTF_8);

    /// Returns the encoding that has this name on the web, in Python or on Windows.
    pub fn named(name: &str) -> Option<Self> {
        let bare = name.to_lowercase().replace(['-', '_'], "");
        let alias = ALIASES.iter().find(|alias| alias.0 == bare).map_or(&*bare, |alias| alias.1);
        [name, &name.replace('_', "-"), alias]
            .iter()
            .find_map(|label| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()))
            .map(Self)
    }

    /// Returns the encoding that a byte-order mark names, and the length of the mark.
    pub(crate) fn of_mark(start: &[u8]) -> Option<(Self, usize)> {
        encoding_rs::Encoding::for_bom(start).map(|(encoding, len)| (Self(encoding), len))
    }

    pub(crate) fn name(self) -> &'static str {
        self.0.name()
    }

    #[inline]
    pub(crate) fn is_utf_16(self) -> bool {
        self.0 == UTF_16LE || self.0 == UTF_16BE
    }

    /// Returns the number of bytes that an ASCII character takes.
    pub(crate) fn ascii_len(self) -> usize {
        1 + usize::from(self.is_utf_16())
    }

    /// Returns where a control character ends, given a byte with its value. In UTF-16, that byte may
    /// be half of some other character.
    #[inline]
    pub(crate) fn end_of_control(self, bytes: &[u8], at: usize) -> Option<usize> {
        if self.0 == UTF_16LE {
            (at.is_multiple_of(2) && bytes.get(at + 1) == Some(&0)).then_some(at + 2)
        } else if self.0 == UTF_16BE {
            (!at.is_multiple_of(2) && bytes[at - 1] == 0).then_some(at + 1)
        } else {
            Some(at + 1)
        }
    }

    /// Returns the text, with U+FFFD for each invalid sequence, and whether there was one.
    pub(crate) fn decode(self, bytes: &[u8]) -> (Cow<'_, str>, bool) {
        self.0.decode_without_bom_handling(bytes)
    }

    pub(crate) fn new_decoder(self) -> encoding_rs::Decoder {
        self.0.new_decoder_without_bom_handling()
    }

    /// Returns the bytes of a text, if the encoding has all its characters.
    pub(crate) fn encode(self, text: &str) -> Option<Cow<'_, [u8]>> {
        if self.is_utf_16() {
            // The web never writes UTF-16, so the library does not either.
            let unit_bytes = if self.0 == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Some(text.encode_utf16().flat_map(unit_bytes).collect());
        }
        let (bytes, _, is_lacking) = self.0.encode(text);
        (!is_lacking).then_some(bytes)
    }

    /// Returns the bytes of an ASCII text.
    pub(crate) fn ascii(self, text: &'static str) -> Cow<'static, [u8]> {
        self.encode(text).expect("every encoding has ASCII")
    }
}
