//! Encoded baskets with their labels.

use std::sync::Arc;

use arrow_array::UInt32Array;
use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use basketry_core::{Baskets, Renumbering, count_lists};
use pyo3::prelude::*;

use crate::arrow::{Labels, Table, integers, lists};
use crate::item_lists::ItemLists;
use crate::job::Job;

/// Baskets whose item `i` has the `i`th of the labels, which are in ascending order.
#[pyclass(frozen, module = "basketry._core")]
#[derive(Clone)]
pub struct Encoded {
    pub baskets: Arc<Baskets>,
    pub labels: Labels,
}

impl Encoded {
    /// A part of these baskets, with its labels.
    pub fn part(&self, (baskets, found): (Baskets, Renumbering)) -> Self {
        Self { baskets: Arc::new(baskets), labels: Labels::new(&self.labels.take(&found.codes)) }
    }
}

#[pymethods]
impl Encoded {
    fn __len__(&self) -> usize {
        self.baskets.len()
    }

    #[getter]
    fn n_items(&self) -> usize {
        self.baskets.counts().len()
    }

    #[getter]
    fn n_cells(&self) -> usize {
        self.baskets.codes().len()
    }

    fn items(&self) -> Table {
        let counts = self.baskets.counts().iter().map(|&count| count.into());
        Table::new([("item", self.labels.array()), ("count", integers(counts.collect()))])
    }

    fn sizes(&self) -> Table {
        let sizes = self.baskets.offsets().windows(2).map(|ends| (ends[1] - ends[0]) as i64);
        Table::new([("size", integers(sizes.collect()))])
    }

    fn rows(&self, job: Job) -> PyResult<Table> {
        job.run(|control| {
            let cells = self.baskets.codes().len();
            control.afford((cells * (4 + self.labels.width())) as u64)?;
            let cells = self.labels.take(&self.baskets.sorted_codes(control)?);
            let offsets = self.baskets.offsets().iter().map(|&end| end as i64);
            Ok(Table::new([("items", lists(offsets.collect(), cells))]))
        })
    }

    fn coded(&self) -> Self {
        let codes = UInt32Array::from_iter_values(0..self.n_items() as u32);
        Self { baskets: self.baskets.clone(), labels: Labels::new(&codes) }
    }

    fn without(&self, items: Vec<u32>, job: Job) -> PyResult<Self> {
        job.run(|control| Ok(self.part(self.baskets.without(&items, control)?)))
    }

    fn take(&self, positions: Table, job: Job) -> PyResult<Self> {
        let positions = positions.0.column(0).as_primitive::<UInt32Type>().values();
        job.run(|control| Ok(self.part(self.baskets.take(positions, control)?)))
    }

    #[getter]
    fn has_values(&self) -> bool {
        self.baskets.values().is_some()
    }

    fn item_values(&self) -> Option<Table> {
        Some(Table::new([("value", integers(self.baskets.item_values()?))]))
    }

    fn values(&self, job: Job) -> PyResult<Option<Table>> {
        let values = job.run(|control| self.baskets.sorted_values(control))?;
        let offsets = self.baskets.offsets().iter().map(|&end| end as i64);
        Ok(values
            .map(|values| Table::new([("values", lists(offsets.collect(), integers(values)))])))
    }

    fn as_shard(&self, counts: Vec<u32>, total: u32, owned: Vec<bool>) -> Self {
        let shard = Baskets::clone(&self.baskets).into_shard(counts, total, owned);
        Self { baskets: Arc::new(shard), labels: self.labels.clone() }
    }

    fn holding(&self, items: Vec<u32>, job: Job) -> PyResult<Table> {
        let positions = job.run(|_| Ok(self.baskets.holding(&items)))?;
        Ok(Table::new([("position", integers(positions.into_iter().map(i64::from).collect()))]))
    }

    fn count(&self, present: &ItemLists, absent: Option<&ItemLists>, job: Job) -> PyResult<Table> {
        let absent = absent.map(|absent| &absent.0);
        let counts = job.run(|control| count_lists(&self.baskets, present, absent, control))?;
        Ok(Table::new([("count", integers(counts))]))
    }
}
