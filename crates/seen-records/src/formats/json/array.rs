//! A JSON array, which is cut at its own commas so that each item keeps its bytes.

use std::io::BufRead;

use super::quotes::Quotes;
use super::{fields_of_object, fields_of_string};
use crate::error::{Locate, require};
use crate::formats::fields::Wanted;
use crate::formats::sink::Sink;
use crate::source::Lookahead;
use crate::{Encoding, Error, Problem, RecordReader};

pub(in crate::formats) fn read<E: From<Error>>(
    reader: &RecordReader,
    stream: Lookahead,
    sink: &mut Sink<'_, E>,
) -> Result<(), E> {
    let wanted = Wanted::new(reader, "text", Ok).in_input(&sink.name)?;
    let encoding = sink.frame.storage.encoding;
    let mut pieces = Pieces::new(stream, encoding, reader.max_record_bytes);
    pieces.advance().in_input(&sink.name)?;
    sink.frame.header.clone_from(&pieces.bytes);

    for number in 1.. {
        let delimiter = pieces.advance().and_then(|end| end.ok_or(Problem::UnclosedArray));
        let is_last = delimiter.map_err(|problem| sink.locate(problem, number))? == b']';
        let (item, after) = pieces.bytes.split_at(pieces.content_len);
        if item.is_empty() {
            let is_empty_array = is_last && number == 1;
            require(is_empty_array, Problem::StrayComma)
                .map_err(|problem| sink.locate(problem, number))?;
        } else {
            let fields = reader.decode(encoding, item).and_then(|json| {
                match json.trim_start().starts_with('"') && !reader.names_fields() {
                    true => fields_of_string(reader, &json),
                    false => fields_of_object(&json, &wanted, false),
                }
            });
            sink.push(fields, number, item)?;
        }
        if is_last {
            sink.frame.footer = after.into();
            break;
        }
        // A pipe that has paused after an item has at most the start of another.
        if reader.is_live && !pieces.stream.arrived().contains(&b'}') {
            sink.before_waiting()?;
        }
    }
    let is_at_end = pieces.advance().in_input(&sink.name)?.is_none() && pieces.content_len == 0;
    require(is_at_end, Problem::TextAfterArray).in_input(&sink.name)?;
    sink.frame.footer.extend(&pieces.bytes);
    Ok(())
}

/// A cursor over the stretches that end in the array's `[`, in one of its commas, or in its `]`.
struct Pieces {
    stream: Lookahead,
    /// This is `None` in UTF-8, where no byte of a longer character looks like ASCII.
    decoder: Option<encoding_rs::Decoder>,
    limit: u64,
    quotes: Quotes,
    /// The number of brackets and braces that are open.
    depth: usize,
    /// The present piece, with its delimiter.
    bytes: Vec<u8>,
    /// The length of the piece without its delimiter and the white space before that.
    content_len: usize,
}

impl Pieces {
    fn new(stream: Lookahead, encoding: Encoding, limit: u64) -> Self {
        let decoder = (encoding != Encoding::UTF_8).then(|| encoding.new_decoder());
        let (quotes, depth, bytes, content_len) = Default::default();
        Self { stream, decoder, limit, quotes, depth, bytes, content_len }
    }

    /// Moves to the next piece, and returns its delimiter unless the input ends first.
    fn advance(&mut self) -> Result<Option<u8>, Problem> {
        self.bytes.clear();
        self.content_len = 0;
        while !self.stream.fill_buf()?.is_empty() {
            let (mut len, mut delimiter) = (0, None);
            while delimiter.is_none() && len < self.stream.arrived().len() {
                len += 1;
                delimiter = self.take(self.stream.arrived()[len - 1], self.bytes.len() + len);
            }
            self.bytes.extend(&self.stream.arrived()[..len]);
            self.stream.consume(len);
            let limit = self.limit;
            require(self.bytes.len() as u64 <= limit, Problem::TooLong { limit, in_table: false })?;
            if delimiter.is_some() {
                return Ok(delimiter);
            }
        }
        Ok(None)
    }

    /// Takes the byte that makes the piece `len` long, and returns the delimiter that it completes.
    #[inline]
    fn take(&mut self, mut byte: u8, len: usize) -> Option<u8> {
        if let Some(decoder) = &mut self.decoder {
            let mut decoded = [0; 16];
            let (_, _, written, _) = decoder.decode_to_utf8(&[byte], &mut decoded, false);
            byte = *decoded[..written].last()?;
        }
        match (self.quotes.is_between(byte), byte, self.depth) {
            (true, b' ' | b'\t' | b'\r' | b'\n', _) => return None,
            (true, b',' | b']', 1) => return Some(byte),
            (true, b'[', 0) => {
                self.depth = 1;
                return Some(byte);
            }
            (true, b'[' | b'{', _) => self.depth += 1,
            (true, b']' | b'}', 2..) => self.depth -= 1,
            _ => {}
        }
        self.content_len = len;
        None
    }
}
