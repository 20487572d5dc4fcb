//! A text for each record, of which any one can be fetched.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use anyhow::{Context, Result};
use neardup::Batch;

const NAME: &str = "a temporary file (TMPDIR says where it goes)";

/// The first texts are held in memory, and the others in temporary files.
pub struct Column {
    /// The number of empty texts at the start, which take no room.
    leading: u64,
    held: Batch,
    room: usize,
    spilled: Option<Spilled>,
}

struct Spilled {
    texts: BufWriter<File>,
    len: u64,
    /// Where each text starts, and where the last ends.
    bounds: BufWriter<File>,
}

impl Column {
    pub fn new(memory: usize) -> Self {
        Self { leading: 0, held: Batch::new(), room: memory, spilled: None }
    }

    /// Appends a text. None may have been fetched yet.
    pub fn push(&mut self, text: &str) -> Result<()> {
        if let Some(spilled) = &mut self.spilled {
            return spilled.push(text).context(NAME);
        }
        match self.room.checked_sub(text.len() + size_of::<usize>()) {
            _ if text.is_empty() && self.held.is_empty() => self.leading += 1,
            Some(room) => {
                self.room = room;
                self.held.push(text);
            }
            None => self.spilled.insert(Spilled::new().context(NAME)?).push(text).context(NAME)?,
        }
        Ok(())
    }

    pub fn get(&mut self, position: u64) -> Result<String> {
        let Some(index) = position.checked_sub(self.leading) else { return Ok(String::new()) };
        match (index.checked_sub(self.held.len() as u64), &mut self.spilled) {
            (Some(beyond), Some(spilled)) => spilled.get(beyond).context(NAME),
            _ => Ok(self.held[index as usize].into()),
        }
    }
}

impl Spilled {
    fn new() -> io::Result<Self> {
        let [texts, mut bounds] =
            [tempfile::tempfile()?, tempfile::tempfile()?].map(BufWriter::new);
        bounds.write_all(&0u64.to_le_bytes())?;
        Ok(Self { texts, len: 0, bounds })
    }

    fn push(&mut self, text: &str) -> io::Result<()> {
        self.len += text.len() as u64;
        self.texts.write_all(text.as_bytes())?;
        self.bounds.write_all(&self.len.to_le_bytes())
    }

    fn get(&mut self, index: u64) -> io::Result<String> {
        let read = |file: &mut BufWriter<File>, start, bytes: &mut [u8]| {
            file.seek(SeekFrom::Start(start))?;
            file.get_mut().read_exact(bytes)
        };
        let mut bounds = [[0; 8]; 2];
        read(&mut self.bounds, 8 * index, bounds.as_flattened_mut())?;
        let [start, end] = bounds.map(u64::from_le_bytes);
        let mut text = vec![0; (end - start) as usize];
        read(&mut self.texts, start, &mut text)?;
        String::from_utf8(text).map_err(io::Error::other)
    }
}
