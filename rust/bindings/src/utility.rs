//! High-utility itemsets.

use basketry_core::utility::{self as core, UtilityQuery};
use basketry_core::{Control, Flow, Ratio};
use pyo3::prelude::*;

use crate::arrow::{Table, floats, integers};
use crate::baskets::Encoded;
use crate::item_lists::ItemLists;
use crate::job::Job;
use crate::mining::groups::by_group;
use crate::mining::{ItemsetOptions, itemset_table};

#[pymodule(submodule)]
pub mod utility {
    #[pymodule_export]
    use super::{high_utility_by_group, high_utility_itemsets, utility_of_each};
}

/// A `basketry.mining.utility.UtilityQuery`.
#[derive(FromPyObject)]
struct UtilityOptions {
    itemsets: ItemsetOptions,
    min_utility: i64,
    min_share: Option<(u64, u64)>,
    top: Option<usize>,
    decimals: Option<i32>,
}

impl UtilityOptions {
    fn query(&self) -> PyResult<UtilityQuery> {
        Ok(UtilityQuery {
            itemsets: self.itemsets.query()?,
            min_utility: self.min_utility,
            min_share: self.min_share.map(|(part, whole)| Ratio::new(part, whole)),
            top: self.top,
        })
    }
}

/// The columns `items`, `utility`, `share`, `count` and `support`.
fn utility_table(
    data: &Encoded,
    query: &UtilityQuery,
    decimals: Option<i32>,
    limit: Option<u64>,
    control: &Control,
) -> Flow<Table> {
    let found = core::high_utility_itemsets(&data.baskets, query, limit, control)?;
    let (utilities, total) = (found.utilities, found.positive_total as f64);
    let share = floats(utilities.column(|units| units as f64 / total, control)?);
    let utility = match decimals.map(|decimals| 10f64.powi(decimals)) {
        None => integers(utilities.column(|units| units, control)?),
        Some(scale) => floats(utilities.column(|units| units as f64 / scale, control)?),
    };
    drop(utilities);
    let itemsets = itemset_table(data, found.itemsets, data.baskets.total().into(), &[], control)?;
    let [items, count, support] = [0, 1, 2].map(|at| itemsets.0.column(at).clone());
    let names = ["items", "utility", "share", "count", "support"];
    Ok(Table::new(names.into_iter().zip([items, utility, share, count, support])))
}

#[pyfunction]
fn high_utility_itemsets(data: &Encoded, options: UtilityOptions, job: Job) -> PyResult<Table> {
    let (query, limit) = (options.query()?, options.itemsets.max_results);
    job.run(|control| utility_table(data, &query, options.decimals, limit, control))
}

#[pyfunction]
fn high_utility_by_group(
    data: &Encoded,
    options: UtilityOptions,
    members: Table,
    min_counts: Vec<u32>,
    job: Job,
) -> PyResult<(Table, Table)> {
    let whole = options.query()?;
    by_group(data, &members, options.itemsets.max_results, job, |group, control| {
        let query = UtilityQuery { itemsets: group.query(&whole.itemsets, &min_counts), ..whole };
        utility_table(&group.data, &query, options.decimals, group.limit, control)
    })
}

#[pyfunction]
fn utility_of_each(data: &Encoded, itemsets: &ItemLists, job: Job) -> PyResult<Table> {
    let units = job.run(|control| core::utility_of_each(&data.baskets, itemsets, control))?;
    Ok(Table::new([("utility", integers(units))]))
}
