//! Encoded baskets with their labels.

use std::sync::Arc;

use arrow_array::UInt32Array;
use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use basketry_core::{Baskets, Renumbering, count_each};
use pyo3::prelude::*;

use crate::arrow::{Labels, Table, integers, lists};
use crate::job::Job;

/// Baskets whose item `i` has the `i`th of the labels, which are in ascending order.
#[pyclass(frozen, module = "basketry._core")]
#[derive(Clone)]
pub struct Encoded {
    pub baskets: Arc<Baskets>,
    pub labels: Labels,
}

/// Itemsets with labels of their own, and for each of those its code in some baskets, if any.
#[derive(FromPyObject)]
pub struct Itemsets<'py>(Bound<'py, Encoded>, Vec<Option<u32>>);

impl Itemsets<'_> {
    /// The itemsets in the codes of the baskets. Each is cut down to its known items, which come
    /// in ascending order.
    pub fn recode(&self) -> Recoded {
        let (own, codes) = (&self.0.get().baskets, &self.1);
        let mut recoded = Recoded { offsets: vec![0], codes: Vec::new(), complete: Vec::new() };
        for row in (0..own.len()).map(|at| own.row(at)) {
            let start = recoded.codes.len();
            recoded.codes.extend(row.iter().filter_map(|&item| codes[item as usize]));
            recoded.codes[start..].sort_unstable();
            recoded.offsets.push(recoded.codes.len());
            recoded.complete.push(recoded.codes.len() - start == row.len());
        }
        recoded
    }
}

pub struct Recoded {
    offsets: Vec<usize>,
    codes: Vec<u32>,
    /// For each itemset, whether all its items are known.
    pub complete: Vec<bool>,
}

impl Recoded {
    pub fn row(&self, at: usize) -> &[u32] {
        &self.codes[self.offsets[at]..self.offsets[at + 1]]
    }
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
        let sizes = self.baskets.offsets().windows(2).map(|it| (it[1] - it[0]) as i64);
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

    fn count(&self, present: Itemsets, absent: Option<Itemsets>, job: Job) -> PyResult<Table> {
        let (present, absent) = (present.recode(), absent.map(|it| it.recode()));
        let query = |at| (present.row(at), absent.as_ref().map_or(&[][..], |it| it.row(at)));
        let len = present.complete.len();
        let mut counts = job.run(|control| count_each(&self.baskets, len, query, control))?;
        (counts.iter_mut().zip(&present.complete))
            .for_each(|(count, &known)| *count *= i64::from(known));
        Ok(Table::new([("count", integers(counts))]))
    }
}
