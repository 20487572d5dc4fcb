//! Reading the next chunk on another thread, while the caller works on the one before.

use std::sync::mpsc::{channel, sync_channel};

use super::sink::Visit;
use crate::record::Frame;
use crate::{Error, Record};

/// Why the reading thread stopped early.
pub(super) enum Stop {
    Failed(Error),
    /// The caller has failed, and takes no more.
    Unwanted,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Runs `read` on a thread of its own, and `visit` on this one for each chunk that it gives.
pub(super) fn read<E: From<Error>>(
    read: impl FnOnce(&mut Visit<'_, Stop>) -> Result<(), Stop> + Send,
    mut visit: impl FnMut(&Frame, &[Record]) -> Result<(), E>,
) -> Result<(), E> {
    std::thread::scope(|scope| {
        // Records go back to be dropped, since freeing another thread's memory is slow.
        let ((send, chunks), (give_back, used)) = (sync_channel(1), channel());
        let reading = scope.spawn(move || {
            read(&mut |frame, records| {
                let full = std::mem::replace(records, used.try_recv().unwrap_or_default());
                send.send((frame.clone(), full)).map_err(|_| Stop::Unwanted)
            })
        });
        for (frame, records) in chunks {
            visit(&frame, &records)?;
            _ = give_back.send(records);
        }
        match reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            Err(Stop::Failed(error)) => Err(error.into()),
            Ok(()) | Err(Stop::Unwanted) => Ok(()),
        }
    })
}
