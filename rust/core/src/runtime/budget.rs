//! Stops a call whose results are too many, or too large for memory.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::runtime::memory::CHECKED_FROM;
use crate::{Control, Error, Flow};

pub struct Budget<'a> {
    pub control: &'a Control,
    limit: Option<u64>,
    /// Whether the results stay in memory.
    kept: bool,
    results: AtomicU64,
    bytes: AtomicU64,
}

/// Adds without wrapping, and returns the old and the new value.
fn add(counter: &AtomicU64, amount: u64) -> (u64, u64) {
    let (Ok(old) | Err(old)) =
        counter.fetch_update(Relaxed, Relaxed, |old| Some(old.saturating_add(amount)));
    (old, old.saturating_add(amount))
}

impl<'a> Budget<'a> {
    pub fn new(limit: Option<u64>, control: &'a Control) -> Self {
        Self { control, limit, kept: true, results: AtomicU64::new(0), bytes: AtomicU64::new(0) }
    }

    /// For results that are passed on as they come, and so need not fit in memory.
    pub fn streamed(limit: Option<u64>, control: &'a Control) -> Self {
        Self { kept: false, ..Self::new(limit, control) }
    }

    /// Fails unless there could be `results` more, that will take `bytes` more.
    pub fn foresee(&self, results: u64, bytes: u64) -> Flow {
        self.admit(self.results.load(Relaxed).saturating_add(results))?;
        match bytes < CHECKED_FROM || !self.kept {
            true => Ok(()),
            false => self.control.afford(self.bytes.load(Relaxed).saturating_add(bytes)),
        }
    }

    /// Records `results` more, whose columns will take `bytes` more.
    pub fn spend(&self, results: u64, bytes: u64) -> Flow {
        self.admit(add(&self.results, results).1)?;
        let (old, new) = add(&self.bytes, bytes);
        if self.kept && old / CHECKED_FROM < new / CHECKED_FROM {
            self.control.afford(new)?;
        }
        self.control.check()
    }

    fn admit(&self, results: u64) -> Flow {
        match self.limit {
            Some(limit) if results > limit => {
                Err(self.control.stop(Error::TooManyResults { limit }))
            }
            _ => Ok(()),
        }
    }
}
