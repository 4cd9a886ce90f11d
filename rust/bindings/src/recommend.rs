//! Recommendations, and the rules of a table of itemsets.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, UInt32Type};
use arrow_array::{ArrayRef, UInt32Array};
use basketry_core::recommend::history::{self, Carts, History, Reason};
use basketry_core::recommend::{self as core, Offers};
use basketry_core::rules::{self, MissingSubset};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;

use crate::arrow::{Labels, Table, floats, integers, lists, with_labels};
use crate::baskets::Encoded;
use crate::item_lists::ItemLists;
use crate::job::Job;

#[pymodule(submodule)]
pub mod recommend {
    #[pymodule_export]
    use super::{Subsets, backtest, by_rules, from_history};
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

fn history<'a>(data: &'a Encoded, columns: &'a Table, order: &'a [u32]) -> History<'a> {
    let times = columns.0.column(0).as_primitive::<Float64Type>().values();
    let customers = columns.0.columns().get(1);
    let customers = customers.map(|column| &column.as_primitive::<UInt32Type>().values()[..]);
    History { baskets: &data.baskets, order, times, customers }
}

#[pyfunction]
fn from_history(
    data: &Encoded,
    columns: Table,
    order: Table,
    carts: &ItemLists,
    customers: Option<Table>,
    top: usize,
    job: Job,
) -> PyResult<Table> {
    let carts = Carts { items: carts, customers: customers.as_ref().map(numbers) };
    job.run(|control| {
        let found =
            history::recommend(history(data, &columns, numbers(&order)), &carts, top, control)?;
        let (mut baskets, mut ranks, mut items, mut scores) = (vec![], vec![], vec![], vec![]);
        let (mut offsets, mut antecedents, mut reasons) = (vec![0], vec![], vec![]);
        for (basket, offers) in (0..).zip(found) {
            for (rank, offer) in (1..).zip(offers) {
                baskets.push(basket);
                ranks.push(rank);
                items.push(offer.item);
                scores.push(offer.score.into());
                reasons.push(match offer.reason {
                    Reason::Rule(antecedent) => {
                        antecedents.push(antecedent);
                        0
                    }
                    Reason::BuyAgain => 1,
                    Reason::BestSeller => 2,
                });
                offsets.push(antecedents.len() as i64);
            }
        }
        Ok(Table::new([
            ("basket", integers(baskets)),
            ("rank", integers(ranks)),
            ("item", data.labels.take(&items)),
            ("score", floats(scores)),
            ("antecedent", lists(offsets, data.labels.take(&antecedents))),
            ("reason", integers(reasons)),
        ]))
    })
}

type Sums = (u64, f64, u64);

#[pyfunction]
fn backtest(
    data: &Encoded,
    columns: Table,
    order: Table,
    earlier: usize,
    top: usize,
    seed: u64,
    job: Job,
) -> PyResult<(usize, [Sums; 3])> {
    let (earlier, later) = numbers(&order).split_at(earlier);
    let past = history(data, &columns, earlier);
    let (carts, scores) = job.run(|control| history::backtest(past, later, top, seed, control))?;
    Ok((carts, scores.map(|score| (score.hits, score.reciprocal_ranks, score.served))))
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
