//! Writing the records of one input as a file of its own.

use std::io::{BufWriter, Write};

use crate::error::Locate;
use crate::source::Compression;
use crate::{Error, Problem, RecordWriter};

const BUFFER_BYTES: usize = 1 << 18;

pub(crate) type ShardWriter<'a> = RecordWriter<BufWriter<&'a mut dyn Write>>;

/// Gives `write` a writer whose bytes are compressed, and finishes it. `name` is that of the input.
pub(crate) fn write_shard<E: From<Error>>(
    name: &str,
    compression: Option<Compression>,
    output: &mut dyn Write,
    write: impl FnOnce(&mut ShardWriter<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let write = |output: &mut dyn Write| {
        let mut writer: ShardWriter<'_> =
            RecordWriter::new(BufWriter::with_capacity(BUFFER_BYTES, output));
        write(&mut writer)?;
        Ok(writer.finish()?)
    };
    match compression {
        Some(compression) => {
            compression.pack(output, write).map_err(Problem::Output).in_input(name)?
        }
        None => write(output),
    }
}
