//! Saving the state of `uniq`: at the end, at checkpoints, and on a signal.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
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
const PATIENCE: Duration = Duration::from_secs(3);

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
    last_save: Instant,
}

/// Holds the filter, so that it is saved only when all its lines have been printed.
pub struct Keeper {
    progress: Mutex<Progress>,
    file: Option<Destination>,
    checkpoint: Option<Duration>,
    /// The number of the signal that has come, or 0.
    signal: Arc<AtomicUsize>,
    /// Whether a step is under way. The filter is also locked while it is saved, which may take long.
    is_in_step: AtomicBool,
}

impl Keeper {
    pub fn new(
        filter: ScalableBloomFilter,
        file: Option<Destination>,
        checkpoint: Option<Duration>,
    ) -> Self {
        let progress = Progress { filter, stage: Stage::Printed, last_save: Instant::now() };
        Self {
            progress: progress.into(),
            file,
            checkpoint,
            signal: Arc::default(),
            is_in_step: false.into(),
        }
    }

    /// Runs `work`, which takes [steps](Self::step), and then saves.
    pub fn save_after<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.file.is_none() {
            return work();
        }
        for number in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(number, self.signal.clone(), number as usize)?;
        }
        let (is_working, work_has_ended) = mpsc::channel();
        let worked = thread::scope(|scope| {
            scope.spawn(move || self.watch(&work_has_ended));
            let _is_working = is_working;
            work()
        });
        // Ctrl-C ends a whole pipeline, so the input may have ended because of it.
        let mut progress = self.lock();
        self.answer_signal(Some(&mut progress));
        worked.and_then(|result| self.save(&mut progress).map(|()| result))
    }

    /// Runs `step`, which adds some lines to the filter and prints the new ones.
    pub fn step(&self, step: impl FnOnce(&mut ScalableBloomFilter) -> Result<()>) -> Result<()> {
        let mut progress = self.lock();
        progress.stage = Stage::Unprinted;
        self.is_in_step.store(true, SeqCst);
        step(&mut progress.filter)?;
        self.is_in_step.store(false, SeqCst);
        progress.stage = Stage::Printed;
        self.attend(&mut progress)
    }

    fn lock(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().expect("neither thread has panicked")
    }

    /// Attends to signals and checkpoints while the other thread waits for its input or its output.
    fn watch(&self, work_has_ended: &mpsc::Receiver<()>) {
        let mut signalled = None;
        while work_has_ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            if let Ok(mut progress) = self.progress.try_lock() {
                self.attend(&mut progress).unwrap_or_else(|error| exit_with(&error));
            } else if self.signal.load(SeqCst) != 0 && self.is_in_step.load(SeqCst) {
                let waited = signalled.get_or_insert_with(Instant::now).elapsed();
                if self.checkpoint.is_none() || waited > PATIENCE {
                    self.answer_signal(None);
                }
            }
        }
    }

    fn attend(&self, progress: &mut Progress) -> Result<()> {
        self.answer_signal(Some(progress));
        let is_due =
            self.checkpoint.is_some_and(|interval| progress.last_save.elapsed() >= interval);
        if is_due { self.save(progress) } else { Ok(()) }
    }

    fn save(&self, progress: &mut Progress) -> Result<()> {
        if let (Some(file), Stage::Printed) = (&self.file, progress.stage) {
            file.replace(|file| progress.filter.write_to(file))?;
            (progress.stage, progress.last_save) = (Stage::Saved, Instant::now());
        }
        Ok(())
    }

    /// If a signal has come, says what became of the state and ends the process by that signal.
    /// There is no `progress` while the other thread is stuck in a step.
    fn answer_signal(&self, progress: Option<&mut Progress>) {
        let (signal @ 1.., Some(file)) = (self.signal.load(SeqCst), &self.file) else { return };
        let outcome = match (progress, self.checkpoint) {
            (_, None) => "is unchanged; --checkpoint would have saved it",
            (Some(progress), _) if progress.stage != Stage::Unprinted => {
                self.save(progress).unwrap_or_else(|error| exit_with(&error));
                "was saved"
            }
            _ => "is as the last checkpoint left it, since some output was not taken",
        };
        status::warn(&format!("interrupted; {} {outcome}", file.name()));
        _ = signal_hook::low_level::emulate_default_handler(signal as i32);
        process::exit(2);
    }
}

/// Ends the process at once, since the other thread may wait for its input for ever.
fn exit_with(error: &anyhow::Error) -> ! {
    status::warn(&crate::with_causes(error));
    process::exit(2)
}
