//! The settings for reading records, and what follows from them for one text.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use crate::error::{Locate, require};
use crate::source::{self, Source, Storage, StreamCopy};
use crate::{
    ByteCounter, DEFAULT_MAX_RECORD_BYTES, Encoding, Error, Format, PART_SEPARATOR, Problem, html,
};

/// Reads texts with their ids. Start from the default, and set the fields that you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecordReader {
    /// The format of all inputs. Without one, each goes by its extension, and else is lines.
    pub format: Option<Format>,
    /// The fields that hold the text, in any letter case. Without any, that is `text`.
    ///
    /// `a.b` names a nested field. Each field, and each item of a list, is a part of the text.
    pub text_fields: Vec<String>,
    /// The field that names a record. Without one, records are numbered.
    pub id_field: Option<String>,
    /// The field whose value each record has as its `rank`.
    pub rank_field: Option<String>,
    /// The encoding of inputs that have no byte-order mark. Without one it is UTF-8, or what an
    /// HTML file declares.
    pub encoding: Option<Encoding>,
    /// Whether a record may have a few bytes that are not valid in its encoding.
    pub lossy: bool,
    /// Whether a record that cannot be read is passed on as bad, and is no error.
    pub skip_bad: bool,
    /// If there are any, only a folder's files with one of these extensions are read.
    pub extensions: Vec<String>,
    /// Whether every text is HTML, of which only what a browser shows counts. `.html` files always are.
    pub strip_html: bool,
    /// The number of lines above a table's first row.
    pub title_lines: u64,
    /// Whether a table's first row names its columns. If not, their names are `1`, `2` and so on.
    pub has_header: bool,
    /// Whether quotes in a table enclose fields, as they do by default, or are plain text.
    pub quoting: bool,
    /// Whether records are handed on as soon as they arrive, and not in large chunks.
    pub is_live: bool,
    /// A record with more bytes than this is an error.
    pub max_record_bytes: u64,
    /// This counts the bytes that are read.
    pub bytes_read: ByteCounter,
    /// If the input is a stream that will be read again, this keeps it.
    pub(crate) copy: Option<StreamCopy>,
    /// Whether lines will be cut from the records, which must then know where their texts stand.
    pub(crate) is_for_cutting: bool,
}

impl Default for RecordReader {
    fn default() -> Self {
        Self {
            format: None,
            text_fields: Vec::new(),
            id_field: None,
            rank_field: None,
            encoding: None,
            lossy: false,
            skip_bad: false,
            extensions: Vec::new(),
            strip_html: false,
            title_lines: 0,
            has_header: true,
            quoting: true,
            is_live: false,
            max_record_bytes: DEFAULT_MAX_RECORD_BYTES,
            bytes_read: ByteCounter::default(),
            copy: None,
            is_for_cutting: false,
        }
    }
}

impl RecordReader {
    /// Returns the text that a whole file would have as a record.
    ///
    /// # Errors
    /// Fails if the file cannot be read or decoded, or is too long.
    pub fn read_file(&self, path: &Path) -> Result<String, Error> {
        let text = self.file_text(path).and_then(|text| self.clean(&text).map(Cow::into_owned));
        text.in_input(&source::name_of(path))
    }

    /// Returns a text as it would be compared in a record: without its HTML, if that is stripped.
    ///
    /// # Errors
    /// Fails if the HTML is nested too deeply.
    pub fn clean<'a>(&self, text: &'a str) -> Result<Cow<'a, str>, Problem> {
        if !self.strip_html {
            return Ok(text.into());
        }
        let parts: Vec<_> =
            text.split(PART_SEPARATOR).map(html::strip).collect::<Result<_, _>>()?;
        Ok(parts.join(PART_SEPARATOR.encode_utf8(&mut [0; 4])).into())
    }

    /// Returns a file's bytes, unpacked and without a byte-order mark.
    pub(crate) fn file_bytes(&self, path: &Path) -> Result<(Vec<u8>, Storage), Problem> {
        let Source { bytes: stream, storage, .. } =
            Source::open_text(path, self.encoding, &self.bytes_read, self.copy.as_ref())?;
        let (limit, mut bytes) = (self.max_record_bytes, Vec::new());
        stream.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
        require(bytes.len() as u64 <= limit, Problem::TooLong { limit, in_table: false })?;
        Ok((bytes, storage))
    }

    /// Returns the text and the bytes of a file from which lines can be cut.
    pub(crate) fn document(&self, path: &Path) -> Result<(String, Vec<u8>, Storage), Problem> {
        require(!source::is_page(path), Problem::CannotCutHtml)?;
        let (bytes, storage) = self.file_bytes(path)?;
        Ok((self.decode(storage.encoding, &bytes)?.into_owned(), bytes, storage))
    }

    /// Returns a file's text, before it is [cleaned](Self::clean).
    pub(crate) fn file_text(&self, path: &Path) -> Result<String, Problem> {
        let ((bytes, storage), is_page) = (self.file_bytes(path)?, source::is_page(path));
        let may_declare =
            (is_page || self.strip_html) && self.encoding.is_none() && !storage.has_byte_order_mark;
        let declared = may_declare.then(|| html::declared_encoding(&bytes)).flatten();
        let text = self.decode(declared.unwrap_or(storage.encoding), &bytes)?;
        // Stripping twice would take the text of `&lt;b&gt;` for a tag.
        Ok(if is_page && !self.strip_html { html::strip(&text)?.into() } else { text.into() })
    }

    pub(crate) fn decode<'a>(
        &self,
        encoding: Encoding,
        bytes: &'a [u8],
    ) -> Result<Cow<'a, str>, Problem> {
        let (text, is_damaged) = encoding.decode(bytes);
        if is_damaged {
            self.check_damaged(encoding, &text)?;
        }
        Ok(text)
    }

    /// Checks that a text which came from invalid bytes may be compared.
    pub(crate) fn check_damaged(&self, encoding: Encoding, text: &str) -> Result<(), Problem> {
        require(self.lossy, Problem::BadBytes(encoding.name()))?;
        // Text in another encoding would lose most of its words, and match unrelated records.
        let (bad, all) = (text.matches(char::REPLACEMENT_CHARACTER).count(), text.chars().count());
        require(bad <= 3.max(all / 10), Problem::WrongEncoding(encoding.name()))
    }

    pub(crate) fn names_fields(&self) -> bool {
        !self.text_fields.is_empty() || self.id_field.is_some() || self.rank_field.is_some()
    }
}
