//! Keeping what comes from a pipe, so that it can be read again.

use std::io::{self, Read, Seek, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tempfile::SpooledTempFile;

/// The bytes of one stream: in memory at first, and then in a temporary file. Clones share them.
#[derive(Clone, Debug)]
pub(crate) struct StreamCopy(Arc<Mutex<State>>);

#[derive(Debug)]
struct State {
    bytes: SpooledTempFile,
    has_been_opened: bool,
}

impl StreamCopy {
    pub fn new(memory: usize) -> Self {
        Self(Arc::new(Mutex::new(State {
            bytes: SpooledTempFile::new(memory),
            has_been_opened: false,
        })))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the stream that `open` gives the first time, and its copy from then on.
    pub fn open(
        &self,
        open: impl FnOnce() -> io::Result<Box<dyn Read + Send>>,
    ) -> io::Result<Box<dyn Read + Send>> {
        let mut state = self.state();
        let stream = match std::mem::replace(&mut state.has_been_opened, true) {
            true => state.bytes.rewind().map(|()| None)?,
            false => Some(open()?),
        };
        Ok(Box::new(Reading { stream, copy: self.clone() }))
    }
}

struct Reading {
    stream: Option<Box<dyn Read + Send>>,
    copy: StreamCopy,
}

impl Read for Reading {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(stream) = &mut self.stream else { return self.copy.state().bytes.read(buffer) };
        let len = stream.read(buffer)?;
        let blame = |error: io::Error| {
            io::Error::new(
                error.kind(),
                format!("its temporary copy (TMPDIR says where that goes): {error}"),
            )
        };
        self.copy.state().bytes.write_all(&buffer[..len]).map(|()| len).map_err(blame)
    }
}
