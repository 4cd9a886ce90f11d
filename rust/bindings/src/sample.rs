//! Generated baskets.

use std::sync::Arc;

use arrow_array::BooleanArray;
use basketry_core::sample::{Habits, Pattern, Sales, Shop};
use pyo3::prelude::*;

use crate::arrow::{Labels, Table};
use crate::baskets::Encoded;
use crate::job::Job;

#[derive(FromPyObject)]
pub struct ShopModel {
    departments: Vec<Vec<u32>>,
    go_on: f64,
    stay: f64,
    patterns: Vec<(f64, Vec<u32>, f64, Vec<u32>)>,
    habits: Option<HabitsModel>,
    prices: Option<Vec<i64>>,
}

#[derive(FromPyObject)]
struct HabitsModel {
    come_back: f64,
    loyalty: f64,
    sequels: Vec<Vec<u32>>,
    begin: f64,
    follow: f64,
    at_once: f64,
}

#[pyfunction]
pub fn sample(
    products: Table,
    shop: ShopModel,
    baskets: usize,
    seed: u64,
    job: Job,
) -> PyResult<(Encoded, Table)> {
    let ShopModel { departments, go_on, stay, patterns, habits, prices } = shop;
    let pattern = |(share, each_of, chance, one_of)| Pattern { share, each_of, chance, one_of };
    let patterns = patterns.into_iter().map(pattern).collect();
    let habits =
        habits.map(|HabitsModel { come_back, loyalty, sequels, begin, follow, at_once }| Habits {
            come_back,
            loyalty,
            sequels,
            begin,
            follow,
            at_once,
        });
    let shop = Shop { departments, go_on, stay, patterns, habits, prices };
    let products = products.0.column(0);
    job.run(|control| {
        let Sales { baskets, renumbering, first_visits } =
            shop.generate(baskets, products.len(), seed, control)?;
        let labels = Labels::new(&Labels::new(products).take(&renumbering.codes));
        let visits = Table::new([("first", Arc::new(BooleanArray::from(first_visits)) as _)]);
        Ok((Encoded { baskets: Arc::new(baskets), labels }, visits))
    })
}
