//! Sharing values between Python's threads, and running jobs without the GIL.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use seen_core::parallel;

/// A job on fewer bytes than this ends before threads of its own would have paid off.
const SMALL_JOB_BYTES: usize = 32 << 10;

/// A value that any thread may use. A job that was stopped leaves it sound, so it is never poisoned.
pub struct Shared<T>(RwLock<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(RwLock::new(value))
    }

    #[inline]
    pub fn read(&self) -> RwLockReadGuard<'_, T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub fn write(&self) -> RwLockWriteGuard<'_, T> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs a job without the GIL, on this thread and to its end.
pub fn run_briefly<T: Send>(py: Python<'_>, job: impl FnOnce() -> T + Send) -> T {
    py.detach(|| parallel::on_this_thread(job))
}

/// Runs a job on about this many bytes without the GIL. A large one uses all cores, and stops on Ctrl-C.
pub fn run<T: Send>(py: Python<'_>, bytes: usize, job: impl FnOnce() -> T + Send) -> PyResult<T> {
    if bytes < SMALL_JOB_BYTES {
        return Ok(run_briefly(py, job));
    }
    py.detach(|| parallel::stoppable(job, || Python::attach(|py| py.check_signals())))
}

/// Lets other threads and Ctrl-C have their turn during a loop that holds the GIL.
pub struct Turns<'py> {
    py: Python<'py>,
    start: Option<Instant>,
}

impl<'py> Turns<'py> {
    /// A waiting thread asks for the GIL after 5 ms without a release. Unless it has, it rarely wins it.
    const LENGTH: Duration = Duration::from_millis(15);
    const OBJECTS_BETWEEN_LOOKS: usize = 1 << 10;

    pub fn new(py: Python<'py>) -> Self {
        Self { py, start: None }
    }

    /// Ends this thread's turn if that is due, before the object at a position.
    #[inline]
    pub fn before(&mut self, position: usize) -> PyResult<()> {
        if position > 0
            && position.is_multiple_of(Self::OBJECTS_BETWEEN_LOOKS)
            && self.start.get_or_insert_with(Instant::now).elapsed() > Self::LENGTH
        {
            self.start = None;
            self.py.detach(|| ());
            self.py.check_signals()?;
        }
        Ok(())
    }
}
