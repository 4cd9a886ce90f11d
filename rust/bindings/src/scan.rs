//! A search that runs on a thread of its own, and waits for its rows to be taken.

use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use basketry_core::{Error, Instruction, Progress, run, stream_itemsets};
use pyo3::prelude::*;

use crate::arrow::Table;
use crate::baskets::Encoded;
use crate::job::to_python;
use crate::mining::ItemsetOptions;

/// How long the search runs on with no one asking for rows. Polars may keep a source that it is
/// done with until its next call, or for good.
const UNASKED: Duration = Duration::from_millis(250);

struct Reading {
    progress: Progress,
    last_asked: Instant,
}

/// An iterator of tables. Dropping it stops the search, and leaving it alone pauses it.
#[pyclass(frozen, module = "basketry._core.mining")]
pub struct Scan {
    tables: Mutex<Receiver<Result<Table, Error>>>,
    /// The search holds this weakly, and so learns that the scan is gone.
    reading: Arc<Mutex<Reading>>,
}

#[pymethods]
impl Scan {
    #[new]
    fn new(data: &Encoded, options: ItemsetOptions, threads: Option<usize>) -> PyResult<Self> {
        let (query, data) = (options.query()?, data.clone());
        let (sender, tables) = sync_channel(1);
        let progress = Progress { done: 0, total: 0 };
        let reading = Arc::new(Mutex::new(Reading { progress, last_asked: Instant::now() }));
        let shared = Arc::downgrade(&reading);
        let watch = move |progress| {
            let Some(reading) = shared.upgrade() else { return Instruction::Cancel };
            let mut reading = reading.lock().expect("no panic");
            reading.progress = progress;
            if reading.last_asked.elapsed() < UNASKED {
                Instruction::Go
            } else {
                Instruction::Pause
            }
        };
        std::thread::Builder::new().name("basketry-scan".into()).spawn(move || {
            let outcome = run(threads, watch, |control| {
                let outlet = |trie| {
                    let table = options.table(&data, &query, trie, control)?;
                    sender.send(Ok(table)).map_err(|_| control.stop(Error::Cancelled))
                };
                stream_itemsets(&data.baskets, &query, options.max_results, &outlet, control)
            });
            outcome.or_else(|error| sender.send(Err(error))).ok()
        })?;
        Ok(Self { tables: Mutex::new(tables), reading })
    }

    fn __iter__(scan: Py<Self>) -> Py<Self> {
        scan
    }

    /// The next table, or none after a short wait, with the steps done and their total.
    fn __next__(&self, py: Python) -> PyResult<Option<(Option<Table>, u64, u64)>> {
        let wait = Duration::from_millis(50);
        let table = match py.detach(|| self.tables.lock().expect("no panic").recv_timeout(wait)) {
            Ok(table) => Some(table.map_err(to_python)?),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
        };
        let mut reading = self.reading.lock().expect("no panic");
        reading.last_asked = Instant::now();
        Ok(Some((table, reading.progress.done, reading.progress.total)))
    }
}
