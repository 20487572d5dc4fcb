//! Making one file of the records that are kept.

use std::collections::BTreeMap;
use std::fmt;
use std::io::Write;

use crate::error::{Locate, require};
use crate::formats::parquet::ParquetWriter;
use crate::record::Frame;
use crate::{Chunk, Encoding, Error, Format, Problem};

/// Writes the kept records of some inputs as one file, in the format and the encoding of the first.
///
/// A record in that encoding is written byte for byte. Parquet's rows are written when their input ends.
pub struct RecordWriter<W> {
    output: W,
    /// Whether the text is for people, and so is UTF-8 without a byte-order mark.
    is_for_display: bool,
    /// The frame of the first input that had anything in it.
    first: Option<Frame>,
    current: Option<Current>,
    /// What has to come before the next record.
    separator: &'static str,
    parquet: Option<ParquetWriter>,
}

/// The input whose records are being written.
struct Current {
    position: usize,
    name: String,
    frame: Frame,
    /// For Parquet, whether each row so far is kept.
    is_kept: Vec<bool>,
    cuts: CellCuts,
}

/// The lines to cut from the strings of a Parquet file, by their leaf, their row and their slot.
pub(crate) type CellCuts = BTreeMap<[usize; 3], Vec<usize>>;

impl<W: Write> RecordWriter<W> {
    /// Creates a writer that has written nothing.
    pub fn new(output: W) -> Self {
        Self {
            output,
            is_for_display: false,
            first: None,
            current: None,
            separator: "",
            parquet: None,
        }
    }

    /// Creates a writer that turns any encoding into UTF-8, and refuses Parquet.
    pub fn for_display(output: W) -> Self {
        Self { is_for_display: true, ..Self::new(output) }
    }

    /// Writes those of a chunk's records whose positions in it are kept, and flushes.
    ///
    /// # Errors
    /// Fails if the output does, or if the chunk's format or header is not that of the ones before.
    pub fn write(
        &mut self,
        chunk: &Chunk<'_>,
        is_kept: impl Fn(usize) -> bool,
    ) -> Result<(), Error> {
        if chunk.records.is_empty() && chunk.frame.is_bare() {
            return Ok(());
        }
        self.enter(chunk.input, chunk.name, chunk.frame)?;
        let mut records = chunk.records.iter().enumerate();
        records
            .try_for_each(|(position, record)| self.record(&record.raw, is_kept(position)))
            .and_then(|()| self.flush())
            .in_input(chunk.name)
    }

    /// Ends the file, and flushes.
    ///
    /// # Errors
    /// Fails if the output does, or if a Parquet input has changed since it was read.
    pub fn finish(mut self) -> Result<(), Error> {
        let Some(last) = self.leave()? else { return Ok(()) };
        match self.parquet.take() {
            Some(parquet) => parquet.finish(&mut self.output),
            None => self.write_text(&last.frame.footer, last.frame.storage.encoding),
        }
        .and_then(|()| self.flush())
        .in_input(&last.name)
    }

    /// Says which input the next records are from.
    pub(super) fn enter(
        &mut self,
        position: usize,
        name: &str,
        frame: &Frame,
    ) -> Result<(), Error> {
        if let Some(current) = self.current.as_mut().filter(|current| current.position == position)
        {
            current.frame.footer.clone_from(&frame.footer);
            return Ok(());
        }
        self.leave()?;
        self.current = Some(Current {
            position,
            name: name.into(),
            frame: frame.clone(),
            is_kept: Vec::new(),
            cuts: CellCuts::new(),
        });
        match &self.first {
            Some(first) => require(first.is_like(frame), Problem::UnlikeInputs),
            None => self.start(frame),
        }
        .in_input(name)
    }

    fn leave(&mut self) -> Result<Option<Current>, Error> {
        let Some(current) = self.current.take() else { return Ok(None) };
        if let (Some(writer), Some(file)) = (&mut self.parquet, &current.frame.parquet) {
            writer
                .copy(file, &current.is_kept, &current.cuts, &mut self.output)
                .in_input(&current.name)?;
        }
        Ok(Some(current))
    }

    fn start(&mut self, frame: &Frame) -> Result<(), Problem> {
        self.first = Some(frame.clone());
        if let Some(file) = &frame.parquet {
            require(!self.is_for_display, Problem::ParquetOnDisplay)?;
            self.parquet = Some(ParquetWriter::new(file)?);
            return Ok(());
        }
        if frame.storage.has_byte_order_mark && !self.is_for_display {
            self.write_text("\u{feff}".as_bytes(), Encoding::UTF_8)?;
        }
        if frame.format != Format::Json {
            self.separator = line_ending_after(&frame.header, frame.storage.encoding);
        }
        self.write_text(&frame.header, frame.storage.encoding)
    }

    /// Takes the next record of the input that was entered last.
    pub(super) fn record(&mut self, raw: &[u8], is_kept: bool) -> Result<(), Problem> {
        let current = self.current.as_mut().expect("an input has been entered");
        let (format, encoding) = (current.frame.format, current.frame.storage.encoding);
        if format == Format::Parquet {
            current.is_kept.push(is_kept);
        } else if is_kept {
            let next = if format == Format::Json { "," } else { line_ending_after(raw, encoding) };
            let separator = std::mem::replace(&mut self.separator, next);
            self.write_text(separator.as_bytes(), Encoding::UTF_8)?;
            self.write_text(raw, encoding)?;
        }
        Ok(())
    }

    /// Says which lines to cut from one string of the next row of Parquet.
    #[cfg(feature = "parquet")]
    pub(super) fn cut_cell(&mut self, leaf: usize, slot: usize, lines: Vec<usize>) {
        let current = self.current.as_mut().expect("an input has been entered");
        current.cuts.insert([leaf, current.is_kept.len(), slot], lines);
    }

    pub(super) fn flush(&mut self) -> Result<(), Problem> {
        self.output.flush().map_err(Problem::Output)
    }

    /// Writes bytes that are in one encoding in that of the output.
    fn write_text(&mut self, bytes: &[u8], from: Encoding) -> Result<(), Problem> {
        let first = self.first.as_ref().filter(|_| !self.is_for_display);
        let to = first.map_or(Encoding::UTF_8, |first| first.storage.encoding);
        if from == to || bytes.is_empty() {
            return self.output.write_all(bytes).map_err(Problem::Output);
        }
        let (text, is_damaged) = from.decode(bytes);
        let encoded = to.encode(&text).filter(|_| !is_damaged || self.is_for_display);
        self.output
            .write_all(&encoded.ok_or(Problem::OtherEncoding(to.name()))?)
            .map_err(Problem::Output)
    }
}

/// Returns the line ending that some lines lack, as an input's last one may.
fn line_ending_after(lines: &[u8], encoding: Encoding) -> &'static str {
    let ends_with = |ending| lines.ends_with(&encoding.ascii(ending));
    if lines.is_empty() || ends_with("\n") || ends_with("\r") { "" } else { "\n" }
}

impl<W> fmt::Debug for RecordWriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RecordWriter").finish_non_exhaustive()
    }
}
