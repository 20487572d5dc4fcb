//! Reading the next piece of a file on another thread, while the caller works on the one before.

use std::path::Path;
use std::sync::mpsc::{channel, sync_channel};

use seen_core::parallel;

use crate::{Error, file_len};

/// Returns whether an input is worth a thread. A pipe is not, since it could keep that waiting after
/// the caller has failed.
pub(crate) fn is_worth_a_thread(path: &Path) -> bool {
    const LEAST_BYTES: u64 = 1 << 20;
    file_len(path).is_some_and(|len| len >= LEAST_BYTES) && parallel::threads() > 1
}

/// Why the reading thread stopped early.
pub(crate) enum Stop {
    Failed(Error),
    /// The caller has failed, and takes no more.
    Unwanted,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Hands a piece to the caller, and leaves in its place one that the caller is done with.
pub(crate) type HandOver<'a, T> = dyn FnMut(&mut T) -> Result<(), Stop> + 'a;

/// Runs `read` on a thread of its own, and `visit` on this one for each piece that it hands over.
pub(crate) fn read<T: Default + Send, E: From<Error>>(
    read: impl FnOnce(&mut HandOver<'_, T>) -> Result<(), Stop> + Send,
    mut visit: impl FnMut(&T) -> Result<(), E>,
) -> Result<(), E> {
    std::thread::scope(|scope| {
        // Pieces go back, since freeing another thread's memory is slow.
        let ((send, pieces), (give_back, used)) = (sync_channel(1), channel());
        let reading = scope.spawn(move || {
            read(&mut |piece| {
                let full = std::mem::replace(piece, used.try_recv().unwrap_or_default());
                send.send(full).map_err(|_| Stop::Unwanted)
            })
        });
        for piece in pieces {
            visit(&piece)?;
            _ = give_back.send(piece);
        }
        match reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            Err(Stop::Failed(error)) => Err(error.into()),
            Ok(()) | Err(Stop::Unwanted) => Ok(()),
        }
    })
}
