//! Runs the core without the GIL, while answering Ctrl-C and reporting progress.

use basketry_core::{Control, Error, Flow, Instruction, Progress};
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyOSError};
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(basketry.errors, InputError);
import_exception!(basketry.errors, TooManyResults);

/// A `basketry.run.job.Job`: how to run one call.
#[derive(FromPyObject)]
pub struct Job<'py> {
    threads: Option<usize>,
    /// Called with the steps done and their total. What it raises ends the call.
    tick: Bound<'py, PyAny>,
}

impl Job<'_> {
    pub fn run<T: Send>(&self, work: impl FnOnce(&Control) -> Flow<T> + Send) -> PyResult<T> {
        let (threads, tick) = (self.threads, self.tick.as_unbound());
        let mut raised = None;
        let watch = |Progress { done, total }| {
            let ticked = Python::attach(|py| {
                py.check_signals()?;
                tick.call1(py, (done, total)).map(drop)
            });
            raised = ticked.err();
            if raised.is_none() { Instruction::Go } else { Instruction::Cancel }
        };
        let outcome = self.tick.py().detach(|| basketry_core::run(threads, watch, work));
        match raised {
            Some(error) => Err(error),
            None => outcome.map_err(to_python),
        }
    }
}

pub fn to_python(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Cancelled => PyKeyboardInterrupt::new_err(message),
        Error::TooManyResults { .. } => TooManyResults::new_err(message),
        Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
        Error::TooLarge { .. } => InputError::new_err(message),
        Error::Threads(_) => PyOSError::new_err(message),
    }
}
