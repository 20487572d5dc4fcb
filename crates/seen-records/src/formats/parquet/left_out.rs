//! What stands in for Parquet in a build without it. No file can be opened, so none is written.

use std::io::Write;
use std::path::Path;

use super::sink::Sink;
use crate::error::Locate;
use crate::output::CellCuts;
use crate::source::Source;
use crate::{Error, Problem, RecordReader};

#[derive(Clone, Debug)]
pub(crate) enum ParquetFile {}

impl ParquetFile {
    pub fn has_schema_of(&self, _: &Self) -> bool {
        match *self {}
    }
}

pub(crate) enum ParquetWriter {}

impl ParquetWriter {
    pub fn new(like: &ParquetFile) -> Result<Self, Problem> {
        match *like {}
    }

    pub fn copy(
        &mut self,
        _: &ParquetFile,
        _: &[bool],
        _: &CellCuts,
        _: &mut dyn Write,
    ) -> Result<(), Problem> {
        match *self {}
    }

    pub fn finish(self, _: &mut dyn Write) -> Result<(), Problem> {
        match self {}
    }
}

pub(super) fn read<E: From<Error>>(
    _: &RecordReader,
    _: &Path,
    _: Source,
    sink: &mut Sink<'_, E>,
) -> Result<(), E> {
    let problem = Problem::Parquet("this build lacks the feature `parquet`".into());
    Ok(Err(problem).in_input(&sink.name)?)
}
