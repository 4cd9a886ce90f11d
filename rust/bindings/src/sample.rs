//! Generated baskets.

use std::sync::Arc;

use basketry_core::Baskets;
use basketry_core::sample::{Pattern, Shop};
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
}

#[pyfunction]
pub fn sample(
    products: Table,
    shop: ShopModel,
    baskets: usize,
    seed: u64,
    job: Job,
) -> PyResult<Encoded> {
    let ShopModel { departments, go_on, stay, patterns } = shop;
    let pattern = |(share, each_of, chance, one_of)| Pattern { share, each_of, chance, one_of };
    let patterns = patterns.into_iter().map(pattern).collect();
    let shop = Shop { departments, go_on, stay, patterns };
    let products = products.0.column(0);
    job.run(|control| {
        let (offsets, codes) = shop.generate(baskets, seed, control)?;
        let (baskets, found) = Baskets::new(offsets, codes, products.len(), control)?;
        let labels = Labels::new(&Labels::new(products).take(&found.codes));
        Ok(Encoded { baskets: Arc::new(baskets), labels })
    })
}
