//! Threads that each take a piece of an input, work on it alone, and finish it in order.
//!
//! ```text
//! thread 1:  take 1   work 1    finish 1  take 3   work 3    finish 3
//! thread 2:           take 2    work 2    finish 2 take 4    work 4
//! ```
//!
//! A piece stays with one thread, and so in one core's cache.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

/// A piece's place in the order. The *baton* passes through all turns, one at a time.
pub(crate) struct Turn<B> {
    before: Receiver<B>,
    after: SyncSender<B>,
}

/// Says to stop, with an error unless an earlier piece has failed and so has its own.
pub(crate) type Outcome<E> = ControlFlow<Result<(), E>>;

impl<B> Turn<B> {
    /// Waits for the earlier pieces, and runs `finish` if all of them succeeded.
    pub fn take<E>(self, finish: impl FnOnce(&mut B) -> Result<(), E>) -> Outcome<E> {
        let Ok(mut baton) = self.before.recv() else { return ControlFlow::Break(Ok(())) };
        if let Err(error) = finish(&mut baton) {
            return ControlFlow::Break(Err(error));
        }
        _ = self.after.send(baton);
        ControlFlow::Continue(())
    }
}

/// Runs `work` on each piece that `take` fills, until that returns false. This thread is one of the
/// `threads`, and each has a piece of its own to fill again and again.
pub(crate) fn run<P: Default, B: Send, E: Send>(
    threads: usize,
    baton: B,
    take: impl FnMut(&mut P) -> bool + Send,
    work: impl Fn(&mut P, Turn<B>) -> Outcome<E> + Sync,
) -> Result<(), E> {
    let (start, first) = sync_channel(1);
    _ = start.send(baton);
    let input = Mutex::new((take, first));
    let next_turn = |piece: &mut P| {
        let (take, last) = &mut *input.lock().ok()?;
        let (after, next) = sync_channel(1);
        take(piece).then(|| Turn { before: std::mem::replace(last, next), after })
    };
    let worker = || {
        let mut piece = P::default();
        while let Some(turn) = next_turn(&mut piece) {
            if let ControlFlow::Break(result) = work(&mut piece, turn) {
                return result;
            }
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let others = Vec::from_iter((1..threads).map(|_| scope.spawn(worker)));
        others.into_iter().fold(worker(), |result, other| {
            result.and(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}
