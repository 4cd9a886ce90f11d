//! Small sets of patterns with no support threshold.

use std::iter::repeat_n;
use std::time::Duration;

use basketry_core::summaries::{self as core, Clusters, Limits};
use basketry_core::{Control, Flow, Trie};
use pyo3::prelude::*;

use crate::arrow::{Table, floats, integers};
use crate::baskets::Encoded;
use crate::item_lists::ItemLists;
use crate::job::Job;
use crate::mining::itemset_table;

#[pymodule(submodule)]
pub mod summaries {
    #[pymodule_export]
    use super::{compressed_size, scatter, slim, spatial_itemsets, top_per_item};
}

fn table(data: &Encoded, itemsets: Trie, control: &Control) -> Flow<Table> {
    itemset_table(data, itemsets, data.baskets.len() as u64, &[], control)
}

#[pyfunction]
fn scatter(data: &Encoded, items: Vec<u32>, job: Job) -> PyResult<(Vec<u32>, usize, Table)> {
    let found = job.run(|control| core::scatter(&data.baskets, &items, control))?;
    Ok((found.items, found.baskets, Table::new([("cell", floats(found.matrix))])))
}

#[pyfunction]
fn spatial_itemsets(
    data: &Encoded,
    items: Vec<u32>,
    grid: &[u8],
    limit: Option<u64>,
    job: Job,
) -> PyResult<Table> {
    job.run(|control| {
        let clusters = Clusters::new(&items, grid);
        table(data, core::spatial_itemsets(&data.baskets, &clusters, limit, control)?, control)
    })
}

#[pyfunction]
fn top_per_item(
    data: &Encoded,
    top: usize,
    limit: Option<u64>,
    job: Job,
) -> PyResult<(Table, Table)> {
    job.run(|control| {
        let (itemsets, lengths) = core::top_per_item(&data.baskets, top, limit, control)?;
        let owners = (0..).zip(&lengths).flat_map(|(item, &length)| repeat_n(item, length));
        let ranks = lengths.iter().flat_map(|&length| 1..=length as i64);
        let places = Table::new([
            ("item", data.labels.take(&owners.collect::<Vec<_>>())),
            ("rank", integers(ranks.collect())),
        ]);
        Ok((places, table(data, itemsets, control)?))
    })
}

#[pyfunction]
fn slim(
    data: &Encoded,
    rounds: Option<u64>,
    seconds: Option<f64>,
    patience: u64,
    results: Option<u64>,
    job: Job,
) -> PyResult<(Table, Table, u64, bool)> {
    let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    job.run(|control| {
        let found =
            core::slim(&data.baskets, &Limits { rounds, time, results, patience }, control)?;
        let usages = Table::new([("usage", integers(found.usages))]);
        Ok((table(data, found.itemsets, control)?, usages, found.rounds, found.finished))
    })
}

#[pyfunction]
fn compressed_size(data: &Encoded, itemsets: &ItemLists, job: Job) -> PyResult<(f64, f64)> {
    job.run(|control| core::compressed_size(&data.baskets, itemsets, control))
}
