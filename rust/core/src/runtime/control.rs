//! Threads, cancelling and progress for one call.

use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering::Relaxed};
use std::sync::{OnceLock, mpsc};
use std::time::{Duration, Instant};

use super::memory;
use crate::Error;

const WATCH_EVERY: Duration = Duration::from_millis(50);

/// The call is ending early. Its [`Control`] holds the reason.
#[derive(Debug)]
pub struct Stopped(());

/// The result of work done under a [`Control`].
pub type Flow<T = ()> = Result<T, Stopped>;

/// How many of the current stage's steps are finished.
#[derive(Debug, Clone, Copy)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

/// What the one who watches a call wants of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Instruction {
    Go,
    Pause,
    Cancel,
}

const STOPPED: u8 = 1;
const PAUSED: u8 = 2;

/// What the threads of one call share.
#[derive(Default)]
pub struct Control {
    /// [`STOPPED`] and [`PAUSED`].
    flags: AtomicU8,
    reason: OnceLock<Error>,
    done: AtomicU64,
    total: AtomicU64,
    /// Whether [`Control::each`] is reporting the progress.
    nested: AtomicBool,
}

impl Control {
    /// Waits while the call is paused, and fails once it has been stopped. Cheap enough for every
    /// node of a search.
    #[inline]
    pub fn check(&self) -> Flow {
        if self.flags.load(Relaxed) == 0 { Ok(()) } else { self.wait() }
    }

    #[cold]
    fn wait(&self) -> Flow {
        loop {
            match self.flags.load(Relaxed) {
                0 => return Ok(()),
                PAUSED => std::thread::sleep(WATCH_EVERY),
                _ => return Err(Stopped(())),
            }
        }
    }

    /// Stops every thread of the call. The first reason given is the one reported.
    pub fn stop(&self, reason: Error) -> Stopped {
        self.reason.get_or_init(|| reason);
        self.flags.fetch_or(STOPPED, Relaxed);
        Stopped(())
    }

    /// Stops the call if `found` is past `limit`.
    pub fn limit(&self, what: &'static str, found: usize, limit: usize) -> Flow {
        if found <= limit {
            return Ok(());
        }
        let (found, limit) = (found as u64, limit as u64);
        Err(self.stop(Error::TooLarge { what, found, limit }))
    }

    /// Stops the call unless `bytes` more would fit in memory.
    pub fn afford(&self, bytes: u64) -> Flow {
        match memory::shortfall(bytes) {
            0 => Ok(()),
            missing => Err(self.stop(Error::OutOfMemory { missing })),
        }
    }

    /// Starts a stage of `steps` steps.
    pub fn begin(&self, steps: usize) {
        if !self.nested.load(Relaxed) {
            self.done.store(0, Relaxed);
            self.total.store(steps as u64, Relaxed);
        }
    }

    /// Marks steps of the current stage as finished.
    pub fn advance(&self, steps: usize) {
        if !self.nested.load(Relaxed) {
            self.done.fetch_add(steps as u64, Relaxed);
        }
    }

    /// Runs a stage of `steps` steps whose own stages go unreported. `work` gets a function to
    /// call after each step.
    pub fn each<T>(&self, steps: usize, work: impl FnOnce(&(dyn Fn() + Sync)) -> T) -> T {
        self.begin(steps);
        self.nested.store(true, Relaxed);
        let outcome = work(&|| _ = self.done.fetch_add(1, Relaxed));
        self.nested.store(false, Relaxed);
        outcome
    }

    fn progress(&self) -> Progress {
        Progress { done: self.done.load(Relaxed), total: self.total.load(Relaxed) }
    }
}

/// Runs `work` on a pool of its own, of `threads` threads or one per core.
///
/// Meanwhile the calling thread calls `watch` twenty times a second, and does as it says. It also
/// stops the work if memory is about to run out.
pub fn run<T: Send>(
    threads: Option<usize>,
    mut watch: impl FnMut(Progress) -> Instruction,
    work: impl FnOnce(&Control) -> Flow<T> + Send,
) -> Result<T, Error> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .build()
        .map_err(|error| Error::Threads(error.to_string()))?;
    let control = &Control::default();
    let (sender, receiver) = mpsc::channel();
    let outcome = pool.in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(work(control))));
        let mut memory = memory::Watch::default();
        let mut next_watch = Instant::now() + WATCH_EVERY;
        loop {
            let paused = control.flags.load(Relaxed) == PAUSED;
            let lasts = if paused { Ok(WATCH_EVERY) } else { memory.look() };
            let lasts = lasts.map_err(|missing| control.stop(Error::OutOfMemory { missing }))?;
            let wait = next_watch.saturating_duration_since(Instant::now()).min(lasts);
            match receiver.recv_timeout(wait) {
                Ok(outcome) => return outcome,
                // The work panicked, and the scope resumes that panic.
                Err(mpsc::RecvTimeoutError::Disconnected) => return Err(Stopped(())),
                Err(mpsc::RecvTimeoutError::Timeout) if Instant::now() < next_watch => continue,
                Err(mpsc::RecvTimeoutError::Timeout) => next_watch = Instant::now() + WATCH_EVERY,
            }
            match watch(control.progress()) {
                Instruction::Go => control.flags.fetch_and(!PAUSED, Relaxed),
                Instruction::Pause => control.flags.fetch_or(PAUSED, Relaxed),
                Instruction::Cancel => return Err(control.stop(Error::Cancelled)),
            };
        }
    });
    outcome.map_err(|_| control.reason.get().cloned().unwrap_or(Error::Cancelled))
}
