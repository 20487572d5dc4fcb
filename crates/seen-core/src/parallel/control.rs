//! Choosing the threads of one job, and stopping it.
//!
//! Neither way to run a job uses rayon's global threads, which a forked process lacks and would wait
//! for in vain.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::cell::{Cell, OnceCell};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use core::time::Duration;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

std::thread_local! {
    static IS_ALONE: Cell<bool> = const { Cell::new(false) };
    /// On a thread of a stoppable job, this says whether to stop.
    static IS_STOPPED: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

pub(super) fn is_alone() -> bool {
    IS_ALONE.get()
}

#[inline]
pub(super) fn unwind_if_stopped() {
    if IS_STOPPED.with(|flag| flag.get().is_some_and(|flag| flag.load(Relaxed))) {
        // Unlike a panic, this prints nothing.
        resume_unwind(Box::new(()));
    }
}

/// Runs a job on the calling thread alone, which suits a short one.
pub fn on_this_thread<T>(job: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_ALONE.set(self.0);
        }
    }
    let _restore = Restore(IS_ALONE.replace(true));
    job()
}

/// Runs a job on threads of its own, and meanwhile calls `poll` on this one, twenty times a second.
///
/// ```
/// use seen_core::parallel::{stop_point, stoppable};
///
/// assert_eq!(stoppable(|| 6 * 7, || Ok::<_, ()>(())), Ok(42));
/// assert_eq!(stoppable::<(), _>(|| loop { stop_point() }, || Err("Ctrl-C")), Err("Ctrl-C"));
/// ```
///
/// # Errors
/// Fails if `poll` does. The job has then ended, or unwound from a [`stop_point`](super::stop_point).
///
/// # Panics
/// Panics if the system refuses the threads.
pub fn stoppable<T: Send, E>(
    job: impl FnOnce() -> T + Send,
    mut poll: impl FnMut() -> Result<(), E>,
) -> Result<T, E> {
    let is_stopped = Arc::new(AtomicBool::new(false));
    let shared = Arc::clone(&is_stopped);
    let threads = rayon::ThreadPoolBuilder::new()
        .start_handler(move |_| IS_STOPPED.with(|flag| _ = flag.set(Arc::clone(&shared))))
        .build()
        .expect("the system has threads to spare");
    let (sender, outcome) = mpsc::channel();
    threads.in_place_scope(|scope| {
        scope.spawn(|_| _ = sender.send(catch_unwind(AssertUnwindSafe(job))));
        loop {
            match outcome.recv_timeout(POLL_INTERVAL) {
                Ok(outcome) => return Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic))),
                Err(_) => poll().inspect_err(|_| is_stopped.store(true, Relaxed))?,
            }
        }
    })
}
