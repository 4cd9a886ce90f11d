//! A search that runs on a thread of its own, and waits for its rows to be taken.

use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use basketry_core::{Error, Progress, run, stream_itemsets};
use pyo3::prelude::*;

use crate::arrow::Table;
use crate::baskets::Encoded;
use crate::job::to_python;
use crate::mining::ItemsetOptions;

/// An iterator of tables. Dropping it stops the search.
#[pyclass(frozen, module = "basketry._core.mining")]
pub struct Scan {
    tables: Mutex<Receiver<Result<Table, Error>>>,
    /// The search holds this weakly, and so learns that the scan is gone.
    progress: Arc<Mutex<Progress>>,
}

#[pymethods]
impl Scan {
    #[new]
    fn new(data: &Encoded, options: ItemsetOptions, threads: Option<usize>) -> PyResult<Self> {
        let (query, data) = (options.query()?, data.clone());
        let (sender, tables) = sync_channel(1);
        let progress = Arc::new(Mutex::new(Progress { done: 0, total: 0 }));
        let shared = Arc::downgrade(&progress);
        let watch =
            move |now| shared.upgrade().map(|it| *it.lock().expect("no panic") = now).is_some();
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
        Ok(Self { tables: Mutex::new(tables), progress })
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
        let Progress { done, total } = *self.progress.lock().expect("no panic");
        Ok(Some((table, done, total)))
    }
}
