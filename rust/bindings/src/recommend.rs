//! Recommendations, and the rules of a table of itemsets.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, UInt32Type};
use arrow_array::{ArrayRef, UInt32Array};
use basketry_core::recommend::{self as core, Offers};
use basketry_core::rules::{self, MissingSubset};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;

use crate::arrow::{Labels, Table, floats, integers, with_labels};
use crate::baskets::Encoded;
use crate::item_lists::ItemLists;
use crate::job::Job;

#[pymodule(submodule)]
pub mod recommend {
    #[pymodule_export]
    use super::{Subsets, by_rules};
}

#[pyfunction]
fn by_rules(
    data: &Encoded,
    antecedents: &ItemLists,
    consequents: &ItemLists,
    offered: Table,
    scores: Table,
    top: usize,
    job: Job,
) -> PyResult<Table> {
    let [scores, merits] = [0, 1].map(|at| scores.0.column(at).as_primitive::<Float64Type>());
    let labels = Labels::new(offered.0.column(0));
    let in_baskets: Vec<_> = offered.0.column(1).as_primitive::<UInt32Type>().iter().collect();
    let consequents = (&consequents.0, &in_baskets[..]);
    job.run(|control| {
        let offers =
            Offers::new(&data.baskets, antecedents, consequents, merits.values(), control)?;
        let found = core::recommend(&offers, top, control)?;
        let items = with_labels!(labels, labels => labels.column(found.items(labels.values, control)?));
        let reasons =
            with_labels!(data.labels, labels => labels.lists(found.antecedents(labels.values, control)?));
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
        let mut codes = numbers(&codes);
        let list = |&size: &u32| {
            codes.split_off(..size as usize).expect("a code per item").iter().copied()
        };
        job.run(|control| rules::Subsets::new(numbers(&sizes).iter().map(list).collect(), control))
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
