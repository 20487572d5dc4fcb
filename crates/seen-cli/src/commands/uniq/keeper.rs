//! Saving the state of `uniq`: at the end, at checkpoints, and on a signal.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{process, thread};

use anyhow::Result;
use scalable_bloom::ScalableBloomFilter;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::files::Destination;
use crate::status;

/// The watching thread looks for a signal this often.
const TICK: Duration = Duration::from_millis(20);
/// After a signal, the lines that are being printed get this long to be taken.
const PATIENCE: Duration = Duration::from_secs(5);

/// How the filter stands to the file and to the output.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Saved,
    /// Every line that the filter has gained has been printed.
    Printed,
    /// The filter has lines that were not printed. Saving it would lose them for good.
    Unprinted,
}

struct Progress {
    filter: ScalableBloomFilter,
    stage: Stage,
}

/// Holds the filter, so that it is saved only when all its lines have been printed.
pub struct Keeper(Mutex<Progress>);

impl Keeper {
    pub fn new(filter: ScalableBloomFilter) -> Self {
        Self(Mutex::new(Progress { filter, stage: Stage::Printed }))
    }

    fn lock(&self) -> MutexGuard<'_, Progress> {
        self.0.lock().expect("neither thread has panicked")
    }

    /// Runs `step`, which adds some lines to the filter and prints the new ones.
    pub fn step(&self, step: impl FnOnce(&mut ScalableBloomFilter) -> Result<()>) -> Result<()> {
        let mut progress = self.lock();
        progress.stage = Stage::Unprinted;
        step(&mut progress.filter)?;
        progress.stage = Stage::Printed;
        Ok(())
    }

    /// Runs `work` and then saves. Meanwhile another thread saves at each checkpoint, and answers
    /// a signal, since `work` may be waiting for input.
    pub fn save_after<T>(
        &self,
        file: &Destination,
        checkpoint: Option<Duration>,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let signal = Arc::new(AtomicUsize::new(0));
        for number in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(number, signal.clone(), number as usize)?;
        }
        let (is_working, work_has_ended) = mpsc::channel::<()>();
        let worked = thread::scope(|scope| {
            let signal = &signal;
            scope.spawn(move || {
                let mut last_save = Instant::now();
                while work_has_ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    self.answer(signal.load(SeqCst), file, checkpoint.is_some());
                    // Blocked output holds the filter, and must not keep a signal waiting.
                    if checkpoint.is_some_and(|interval| last_save.elapsed() >= interval)
                        && let Ok(mut progress) = self.0.try_lock()
                    {
                        progress.save(file).unwrap_or_else(|error| exit_with(&error));
                        last_save = Instant::now();
                    }
                }
            });
            let _is_working = is_working;
            work()
        });
        // Ctrl-C ends a whole pipeline, so the input may have ended because of it.
        self.answer(signal.load(SeqCst), file, checkpoint.is_some());
        worked.and_then(|result| self.lock().save(file).map(|()| result))
    }

    /// If a signal has come, says what became of the state and ends the process by that signal.
    fn answer(&self, signal: usize, file: &Destination, may_save: bool) {
        if signal == 0 {
            return;
        }
        // The filter stays locked to the end, so that nothing more is printed after the save.
        let mut progress = may_save.then(|| self.lock_patiently()).flatten();
        let outcome = match &mut progress {
            Some(progress) if progress.stage != Stage::Unprinted => {
                progress.save(file).unwrap_or_else(|error| exit_with(&error));
                "was saved"
            }
            _ if may_save => "is as the last checkpoint left it, since some output was not taken",
            _ => "is unchanged; --checkpoint would have saved it",
        };
        status::warn(&format!("interrupted; {} {outcome}", file.name()));
        _ = signal_hook::low_level::emulate_default_handler(signal as i32);
        process::exit(2);
    }

    fn lock_patiently(&self) -> Option<MutexGuard<'_, Progress>> {
        let start = Instant::now();
        loop {
            match self.0.try_lock() {
                Ok(progress) => return Some(progress),
                Err(_) if start.elapsed() > PATIENCE => return None,
                Err(_) => thread::sleep(Duration::from_millis(1)),
            }
        }
    }
}

impl Progress {
    fn save(&mut self, file: &Destination) -> Result<()> {
        if self.stage == Stage::Printed {
            file.replace(|file| self.filter.write_to(file))?;
            self.stage = Stage::Saved;
        }
        Ok(())
    }
}

/// Ends the process from the watching thread, since the other may wait for input for ever.
fn exit_with(error: &anyhow::Error) -> ! {
    status::warn(&format!("{error:#}"));
    process::exit(2)
}
