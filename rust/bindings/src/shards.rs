//! Shards of a search that runs on many machines.

use std::sync::Arc;

use arrow_array::Int32Array;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use basketry_core::shards::{self as core, Routes};
use basketry_core::{Instruction, run};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrow::{Labels, Table};
use crate::baskets::Encoded;
use crate::item_lists::ItemLists;
use crate::job::{Job, to_python};
use crate::mining::RuleOptions;

#[pymodule(submodule)]
pub mod shards {
    #[pymodule_export]
    use super::{Router, best_itemsets, best_rules, gather, pack};
}

#[pyfunction]
fn pack(data: &Encoded, job: Job) -> PyResult<Vec<u8>> {
    job.run(|control| core::pack(&data.baskets, control))
}

#[pyclass(frozen, module = "basketry._core.shards")]
struct Router(Routes);

#[pymethods]
impl Router {
    #[new]
    fn new(owners: Vec<u32>, shards: usize, whole: bool, required: Vec<u32>) -> Self {
        Self(Routes { owners, shards, whole, required })
    }

    fn route(&self, packed: &[u8], ranks: Vec<u32>, job: Job) -> PyResult<Vec<Vec<u8>>> {
        job.run(|control| core::route(packed, &ranks, &self.0, control))
    }
}

#[pyfunction]
fn gather(parts: Vec<Bound<PyBytes>>, codes: Vec<u32>, job: Job) -> PyResult<Encoded> {
    let parts: Vec<_> = parts.iter().map(|part| part.as_bytes()).collect();
    let (baskets, found) = job.run(|control| core::gather(&parts, &codes, control))?;
    let labels = Int32Array::from_iter_values(found.codes.into_iter().map(|code| code as i32));
    Ok(Encoded { baskets: Arc::new(baskets), labels: Labels::new(&labels) })
}

fn counts(table: &Table, column: usize) -> &[i64] {
    table.0.column(column).as_primitive::<Int64Type>().values()
}

#[pyfunction]
fn best_itemsets(
    py: Python,
    found: Table,
    item_counts: Option<Vec<u32>>,
    top: usize,
) -> PyResult<Vec<usize>> {
    let items = ItemLists::from_column(found.0.column(0))?;
    let (counts, item_counts) = (counts(&found, 1), item_counts.as_deref());
    let best = |control: &_| core::best_itemsets(&items, counts, item_counts, top, control);
    py.detach(|| run(Some(1), |_| Instruction::Go, best)).map_err(to_python)
}

#[pyfunction]
fn best_rules(
    found: Table,
    options: RuleOptions,
    items: usize,
    total: u32,
    job: Job,
) -> PyResult<Vec<usize>> {
    let top = options.query(items)?.top.expect("a query with `top`");
    let sides =
        [ItemLists::from_column(found.0.column(0))?, ItemLists::from_column(found.0.column(1))?];
    let counts = [2, 3, 4].map(|column| counts(&found, column));
    job.run(|control| core::best_rules([&sides[0], &sides[1]], counts, top, total, control))
}
