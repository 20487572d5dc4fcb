//! The settings for reading records, and what follows from them for one input.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use crate::error::{Locate, require};
use crate::source::{self, Source, extension_of};
use crate::{ByteCounter, DEFAULT_MAX_RECORD_BYTES, Encoding, Error, Format, Problem, html};

/// Reads texts with their ids. Start from the default, and set the fields that you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecordReader {
    /// The format of all inputs. Without one, each goes by its extension, and else is lines.
    pub format: Option<Format>,
    /// The field that holds the text, in any letter case. Without one it is `text`.
    pub text_field: Option<String>,
    /// The field that names a record. Without one, records are numbered.
    pub id_field: Option<String>,
    /// The encoding of inputs that have no byte-order mark. Without one it is UTF-8.
    pub encoding: Option<Encoding>,
    /// Whether a record may have a few bytes that are not valid in its encoding.
    pub lossy: bool,
    /// If there are any, only a folder's files with one of these extensions are read.
    pub extensions: Vec<String>,
    /// Whether every text is HTML, of which only what a browser shows counts. `.html` files always are.
    pub strip_html: bool,
    /// The number of lines above a table's header.
    pub title_lines: u64,
    /// Whether quotes in a table enclose fields, as they do by default, or are plain text.
    pub quoting: bool,
    /// A record with more bytes than this is an error.
    pub max_record_bytes: u64,
    /// This counts the bytes that are read.
    pub bytes_read: ByteCounter,
}

impl Default for RecordReader {
    fn default() -> Self {
        Self {
            format: None,
            text_field: None,
            id_field: None,
            encoding: None,
            lossy: false,
            extensions: Vec::new(),
            strip_html: false,
            title_lines: 0,
            quoting: true,
            max_record_bytes: DEFAULT_MAX_RECORD_BYTES,
            bytes_read: ByteCounter::default(),
        }
    }
}

impl RecordReader {
    /// Returns the text that a whole file would have as a record.
    ///
    /// # Errors
    /// Fails if the file cannot be read or decoded, or is too long.
    pub fn read_file(&self, path: &Path) -> Result<String, Error> {
        self.file_text(path).map(|text| self.clean(text))
    }

    /// Returns a text as it would be compared in a record: without its HTML, if that is stripped.
    pub fn clean(&self, text: String) -> String {
        if self.strip_html { html::strip(&text) } else { text }
    }

    /// Returns a file's text, before it is [cleaned](Self::clean).
    pub(crate) fn file_text(&self, path: &Path) -> Result<String, Error> {
        let read = || {
            let (source, mut bytes) =
                (Source::open(path, self.encoding, &self.bytes_read)?, Vec::new());
            let limit = self.max_record_bytes;
            source.bytes.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
            require(bytes.len() as u64 <= limit, Problem::TooLong { limit, in_table: false })?;
            let text = self.decode(source.encoding, &bytes)?;
            // Stripping twice would take the text of `&lt;b&gt;` for a tag.
            let is_page = matches!(extension_of(path).as_str(), "html" | "htm") && !self.strip_html;
            Ok::<_, Problem>(if is_page { html::strip(&text) } else { text.into() })
        };
        read().in_input(&source::name_of(path))
    }

    pub(crate) fn decode<'a>(
        &self,
        Encoding(encoding): Encoding,
        bytes: &'a [u8],
    ) -> Result<Cow<'a, str>, Problem> {
        let (text, had_errors) = encoding.decode_without_bom_handling(bytes);
        if had_errors {
            require(self.lossy, Problem::BadBytes(encoding.name()))?;
            // Text in another encoding would lose most of its words, and match unrelated records.
            let (bad, all) =
                (text.matches(char::REPLACEMENT_CHARACTER).count(), text.chars().count());
            require(bad <= 3.max(all / 10), Problem::WrongEncoding(encoding.name()))?;
        }
        Ok(text)
    }

    pub(crate) fn names_fields(&self) -> bool {
        self.text_field.is_some() || self.id_field.is_some()
    }

    pub(crate) fn text_field(&self) -> &str {
        self.text_field.as_deref().unwrap_or("text")
    }
}
