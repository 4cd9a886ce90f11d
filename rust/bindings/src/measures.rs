//! Measures, significance, redundancy, diversity and comparison.

use arrow_array::cast::AsArray;
use arrow_array::types::{ArrowPrimitiveType, Float64Type, Int64Type, UInt32Type};
use basketry_core::Ratio;
use basketry_core::measures::{self as core, Malformed, Sides, Tail, Values};
use pyo3::exceptions::{PyKeyError, PyValueError};
use pyo3::prelude::*;

use crate::arrow::{Table, floats, integers};
use crate::baskets::Encoded;
use crate::item_lists::ItemLists;
use crate::job::{InputError, Job};
use crate::mining::rule_table;

#[pymodule(submodule)]
pub mod measures {
    #[pymodule_export]
    use super::{
        best_sub_rules, expected_confidences, hypergeometric, mean_distances, min_max_rules,
        productive, recount, revenues,
    };
}

fn column<T: ArrowPrimitiveType>(table: &Table, at: usize) -> &[T::Native] {
    table.0.column(at).as_primitive::<T>().values()
}

fn values(values: Vec<f64>) -> Table {
    Table::new([("value", floats(values))])
}

/// The antecedents and the consequents.
type Rules<'py> = [Bound<'py, ItemLists>; 2];

fn sides<'a>([antecedents, consequents]: &'a Rules) -> Sides<'a> {
    Sides::new(antecedents.get(), consequents.get())
}

fn count_columns<const N: usize>(names: [&str; N], rows: &[[u32; N]]) -> Table {
    let column = |at: usize| integers(rows.iter().map(|row| row[at].into()).collect());
    Table::new(names.into_iter().zip((0..N).map(column)))
}

fn refuse(Malformed(row): Malformed) -> PyErr {
    InputError::new_err(format!(
        "Row {row} is not a rule: a side is empty, or an item is on both sides. Drop that row."
    ))
}

#[pyfunction]
fn hypergeometric(counts: Table, quantity: &str, job: Job) -> PyResult<Table> {
    let tail = match quantity {
        "greater" => Tail::AtLeast,
        "less" => Tail::AtMost,
        "below" => Tail::Below,
        "two-sided" => Tail::TwoSided,
        "percentile_99" => Tail::Percentile99,
        _ => return Err(PyValueError::new_err(quantity.to_owned())),
    };
    let columns = [0, 1, 2, 3].map(|at| column::<Int64Type>(&counts, at));
    job.run(|control| core::tails(columns, tail, control)).map(values)
}

#[pyfunction]
fn recount(data: &Encoded, rules: Rules, job: Job) -> PyResult<Table> {
    let rules = sides(&rules);
    let counts = job.run(|control| core::recount(&data.baskets, rules, control))?;
    Ok(count_columns(["count", "antecedent_count", "consequent_count"], &counts))
}

#[pyfunction]
fn best_sub_rules(data: &Encoded, rules: Rules, job: Job) -> PyResult<Table> {
    let rules = sides(&rules);
    let best = job.run(|control| core::best_sub_rules(&data.baskets, rules, control))?;
    let names = ["count", "antecedent_count", "best_count", "best_antecedent_count"];
    Ok(count_columns(names, &best.map_err(refuse)?))
}

#[pyfunction]
fn productive(data: &Encoded, rules: Rules, margin: (u64, u64), job: Job) -> PyResult<Table> {
    let (rules, margin) = (sides(&rules), Ratio::new(margin.0, margin.1));
    let kept = job.run(|control| core::productive(&data.baskets, rules, margin, control))?;
    let rows = (0..).zip(kept.map_err(refuse)?).filter_map(|(row, kept)| kept.then_some(row));
    Ok(Table::new([("row", integers(rows.collect()))]))
}

#[pyfunction]
fn min_max_rules(
    data: &Encoded,
    closed: &ItemLists,
    min_confidence: (u64, u64),
    limit: Option<u64>,
    job: Job,
) -> PyResult<Table> {
    let least = Ratio::new(min_confidence.0, min_confidence.1);
    job.run(|control| {
        let rules = core::min_max_rules(&data.baskets, closed, least, limit, control)?;
        rule_table(data, rules, data.baskets.len() as u64, control)
    })
}

#[pyfunction]
fn mean_distances(
    rules: Rules,
    others: Option<Rules>,
    neighbors: usize,
    job: Job,
) -> PyResult<Table> {
    let (rules, others) = (sides(&rules), others.as_ref().map(sides));
    job.run(|control| core::mean_distances(rules, others, neighbors, control)).map(values)
}

#[pyfunction]
fn expected_confidences(
    rules: Rules,
    expectations: Rules,
    confidences: Table,
    job: Job,
) -> PyResult<Table> {
    let (rules, expectations) = (sides(&rules), sides(&expectations));
    let confidences = column::<Float64Type>(&confidences, 0);
    job.run(|control| core::expected_confidences(rules, expectations, confidences, control))
        .map(values)
}

#[pyfunction]
fn revenues(data: &Encoded, rules: Rules, sales: Table, job: Job) -> PyResult<Table> {
    let [items, baskets] = [0, 1].map(|at| column::<UInt32Type>(&sales, at));
    let (rules, sales) =
        (sides(&rules), Values { items, baskets, values: column::<Float64Type>(&sales, 2) });
    let sums = job.run(|control| core::revenues(&data.baskets, rules, &sales, control))?;
    sums.map(values).map_err(PyKeyError::new_err)
}
