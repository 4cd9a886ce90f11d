//! Recommendations, and the rules of a table of itemsets.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, UInt32Type};
use arrow_array::{ArrayRef, UInt32Array};
use basketry_core::recommend::{self as core, Offers, Side};
use basketry_core::rules::{self, MissingSubset};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;

use crate::arrow::{Table, floats, integers, with_labels};
use crate::baskets::Encoded;
use crate::job::Job;

#[pymodule(submodule)]
pub mod recommend {
    #[pymodule_export]
    use super::{Subsets, by_rules};
}

/// One side of the rules, and for each of its labels the code in the baskets, if any.
type RuleSide<'py> = (Bound<'py, Encoded>, Vec<Option<u32>>);

#[pyfunction]
fn by_rules(
    data: &Encoded,
    antecedents: RuleSide,
    consequents: RuleSide,
    scores: Table,
    top: usize,
    job: Job,
) -> PyResult<Table> {
    let [scores, merits] = [0, 1].map(|at| scores.0.column(at).as_primitive::<Float64Type>());
    let (causes, effects) = (antecedents.0.get(), consequents.0.get());
    let antecedents = Side { rows: &causes.baskets, codes: &antecedents.1 };
    let consequents = Side { rows: &effects.baskets, codes: &consequents.1 };
    job.run(|control| {
        let offers =
            Offers::new(&data.baskets, antecedents, consequents, merits.values(), control)?;
        let found = core::recommend(&offers, top, control)?;
        let items = with_labels!(effects.labels, it => it.column(found.items(it.values, control)?));
        let reasons =
            with_labels!(causes.labels, it => it.lists(found.antecedents(it.values, control)?));
        Ok(Table::new([
            ("basket", integers(found.baskets(control)?)),
            ("rank", integers(found.ranks(control)?)),
            ("item", items),
            ("score", floats(found.scores(scores.values(), control)?)),
            ("antecedent", reasons),
        ]))
    })
}

fn numbers(frame: &Table) -> &[u32] {
    frame.0.column(0).as_primitive::<UInt32Type>().values()
}

#[pyclass(frozen, module = "basketry._core.recommend")]
struct Subsets(rules::Subsets);

#[pymethods]
impl Subsets {
    #[new]
    fn new(sizes: Table, codes: Table, job: Job) -> PyResult<Self> {
        job.run(|control| rules::Subsets::new(numbers(&sizes), numbers(&codes).to_vec(), control))
            .map(Self)
    }

    fn splits(&self, wholes: Table, job: Job) -> PyResult<Table> {
        let splits = job.run(|control| self.0.splits(numbers(&wholes), control))?;
        let splits = splits.map_err(|MissingSubset(codes)| PyKeyError::new_err((codes,)))?;
        let columns = [splits.wholes, splits.antecedents, splits.consequents];
        let columns = columns.map(|rows| Arc::new(UInt32Array::from(rows)) as ArrayRef);
        Ok(Table::new(["whole", "antecedent", "consequent"].into_iter().zip(columns)))
    }
}
