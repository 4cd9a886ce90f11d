//! What goes together, or apart, more than chance explains.

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type, UInt32Type};
use basketry_core::chance::{self as core, Groupings, Poisson, Tested};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::arrow::{Table, floats, integers, unlist};
use crate::baskets::Encoded;
use crate::item_lists::ItemLists;
use crate::job::Job;
use crate::negative::Codes;

#[pymodule(submodule)]
pub mod chance {
    #[pymodule_export]
    use super::{
        Expectation, expected_counts, pair_customers, pair_values, poisson, shortfalls,
        similarities, uncertainties,
    };

    #[pymodule_export]
    const ROUNDING: f64 = basketry_core::chance::ROUNDING;
}

#[pyclass(frozen, module = "basketry._core.chance")]
pub struct Expectation(core::Expectation);

#[pymethods]
impl Expectation {
    #[new]
    fn new(data: &Encoded, items: Codes, job: Job) -> PyResult<Self> {
        job.run(|control| core::Expectation::new(&data.baskets, &items.cells, control)).map(Self)
    }

    fn surpluses(&self, itemsets: Table, highest: f64, job: Job) -> PyResult<Table> {
        let (_, codes) = unlist(itemsets.0.column(0))?;
        let pairs = codes.as_primitive::<UInt32Type>().values().as_chunks().0;
        let counts = itemsets.0.column(1).as_primitive::<Int64Type>().values();
        job.run(|_| Ok(tested(&self.0.surpluses(pairs, counts, highest))))
    }

    fn pairs(&self, pairs: Codes, job: Job) -> PyResult<Table> {
        let each = pairs.pairs().par_iter().map(|&[first, second]| self.0.pair(first, second));
        Ok(Table::new([("expected_count", floats(job.run(|_| Ok(each.collect()))?))]))
    }
}

#[pyfunction]
fn expected_counts(data: &Encoded, sides: [Bound<ItemLists>; 2], job: Job) -> PyResult<Table> {
    let sides = sides.each_ref().map(|side| &side.get().0);
    let found = job.run(|control| core::expected_counts(&data.baskets, sides, control))?;
    Ok(Table::new([("expected_count", floats(found))]))
}

#[pyfunction]
fn uncertainties(
    data: &Encoded,
    sides: [Bound<ItemLists>; 2],
    customers: Codes,
    job: Job,
) -> PyResult<Table> {
    let (sides, customers) = (sides.each_ref().map(|side| &side.get().0), &customers.cells);
    let found = job.run(|control| core::uncertainties(&data.baskets, sides, customers, control))?;
    Ok(Table::new([
        ("customers", integers(found.iter().map(|row| row.customers.into()).collect())),
        ("variance", floats(found.iter().map(|row| row.variance).collect())),
    ]))
}

#[pyfunction]
fn poisson(table: Table, upper: bool, job: Job) -> PyResult<Table> {
    let tail = if upper { Poisson::ln_at_least } else { Poisson::ln_at_most };
    let counts = table.0.column(0).as_primitive::<Int64Type>().values();
    let means = table.0.column(1).as_primitive::<Float64Type>().values();
    let found = job.run(|control| {
        let each = counts.par_iter().zip(&means[..]);
        each.map(|(&count, &mean)| control.check().map(|()| tail(Poisson(mean), count))).collect()
    })?;
    Ok(Table::new([("log_p", floats(found))]))
}

#[pyfunction]
fn pair_customers(data: &Encoded, pairs: Codes, customers: Codes, job: Job) -> PyResult<Table> {
    let (baskets, customers) = (&data.baskets, &customers.cells);
    let found =
        job.run(|control| core::pair_customers(baskets, pairs.pairs(), customers, control))?;
    Ok(Table::new([("customers", integers(found))]))
}

#[pyfunction]
fn pair_values(data: &Encoded, pairs: Codes, job: Job) -> PyResult<Table> {
    let found = job.run(|control| core::pair_values(&data.baskets, pairs.pairs(), control))?;
    Ok(Table::new([("value", integers(found))]))
}

#[pyfunction]
fn shortfalls(
    data: &Encoded,
    items: Codes,
    groupings: (Option<Codes>, Vec<Codes>),
    thresholds: (f64, f64),
    limit: Option<u64>,
    job: Job,
) -> PyResult<(usize, Table)> {
    let (customers, others) = &groupings;
    let groupings = Groupings {
        customers: customers.as_ref().map(|groups| &groups.cells[..]),
        others: others.iter().map(|groups| &groups.cells[..]).collect(),
    };
    let (tests, found) = job.run(|control| {
        core::shortfalls(&data.baskets, &items.cells, &groupings, thresholds, limit, control)
    })?;
    Ok((tests, tested(&found)))
}

fn tested(rows: &[Tested]) -> Table {
    Table::new([
        ("first", integers(rows.iter().map(|row| row.pair[0].into()).collect())),
        ("second", integers(rows.iter().map(|row| row.pair[1].into()).collect())),
        ("count", integers(rows.iter().map(|row| row.count).collect())),
        ("expected_count", floats(rows.iter().map(|row| row.expected).collect())),
        ("log_p", floats(rows.iter().map(|row| row.log_p).collect())),
    ])
}

#[pyfunction]
fn similarities(data: &Encoded, pairs: Codes, items: Codes, job: Job) -> PyResult<(Table, Table)> {
    let (baskets, items) = (&data.baskets, &items.cells);
    let found = job.run(|control| core::similarities(baskets, pairs.pairs(), items, control))?;
    let similarity = floats(found.iter().map(|row| row.cosine).collect());
    let mediators = found.iter().flat_map(|row| row.mediators).map(|code| code as i32 as i64);
    let mediators = integers(mediators.collect());
    Ok((Table::new([("similarity", similarity)]), Table::new([("mediators", mediators)])))
}
