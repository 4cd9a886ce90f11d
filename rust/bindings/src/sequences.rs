//! Sequential patterns and rules.

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use basketry_core::sequences::{self as core, Limits, PatternQuery};
use pyo3::prelude::*;

use crate::arrow::{Labels, Table, floats, integers, lists, with_labels};
use crate::baskets::Encoded;
use crate::encode::column::{Column, check};
use crate::job::Job;
use crate::mining::{RuleOptions, rule_table};

#[pymodule(submodule)]
pub mod sequences {
    #[pymodule_export]
    use super::Ordered;
}

/// A `basketry.sequences.times.Limits`.
#[derive(FromPyObject)]
struct TimeLimits {
    min_gap: u64,
    max_gap: Option<u64>,
    max_span: Option<u64>,
}

impl From<TimeLimits> for Limits {
    fn from(TimeLimits { min_gap, max_gap, max_span }: TimeLimits) -> Self {
        Self { min_gap, max_gap, max_span }
    }
}

/// A `basketry.sequences.patterns.PatternQuery`.
#[derive(FromPyObject)]
struct PatternOptions {
    closed: bool,
    min_count: u32,
    min_length: usize,
    max_size: Option<usize>,
    limits: TimeLimits,
    containing: Vec<u32>,
    excluding: Vec<u32>,
    top: Option<usize>,
    max_results: Option<u64>,
}

/// Sequences, with their ids and the labels of their items.
#[pyclass(frozen, module = "basketry._core.sequences")]
pub struct Ordered {
    sequences: core::Sequences,
    ids: Labels,
    data: Encoded,
}

#[pymethods]
impl Ordered {
    #[new]
    fn new(data: &Encoded, places: Table, at_least: u32, job: Job) -> PyResult<Self> {
        let (ids, times) = (places.0.column(0), places.0.column(1));
        let times = times.as_primitive::<Int64Type>().values();
        check(ids)?;
        job.run(|control| {
            let Column { codes, labels: ids } = Column::new(ids, control)?;
            let sequences = core::Sequences::new(&data.baskets, &codes, times, at_least, control)?;
            Ok(Self { sequences, ids, data: data.clone() })
        })
    }

    fn __len__(&self) -> usize {
        self.sequences.total() as usize
    }

    #[getter]
    fn n_baskets(&self) -> usize {
        self.sequences.baskets()
    }

    #[getter]
    fn n_cells(&self) -> usize {
        self.sequences.cells()
    }

    fn items(&self) -> Table {
        let counts = self.sequences.counts().iter().map(|&count| count.into());
        Table::new([("item", self.data.labels.array()), ("count", integers(counts.collect()))])
    }

    fn sizes(&self) -> Table {
        let (keys, sizes) = self.sequences.sizes();
        let sizes = integers(sizes.map(|size| size as i64).collect());
        Table::new([("sequence", self.ids.take(keys)), ("size", sizes)])
    }

    fn rows(&self, job: Job) -> PyResult<Table> {
        job.run(|control| {
            let rows = self.sequences.columns(control)?;
            let items = lists(rows.items.offsets, self.data.labels.take(&rows.items.values));
            let (ids, times) = (self.ids.take(&rows.keys), integers(rows.times));
            Ok(Table::new([("sequence", ids), ("time", times), ("items", items)]))
        })
    }

    fn patterns(&self, options: PatternOptions, job: Job) -> PyResult<Table> {
        let query = PatternQuery {
            closed: options.closed,
            min_count: options.min_count,
            min_length: options.min_length,
            max_size: options.max_size.unwrap_or(usize::MAX),
            limits: options.limits.into(),
            containing: options.containing,
            excluding: options.excluding,
            top: options.top,
        };
        job.run(|control| {
            let patterns = core::patterns(&self.sequences, &query, options.max_results, control)?;
            with_labels!(self.data.labels, labels => {
                let found = patterns.into_columns(labels.values, self.sequences.total(), control)?;
                Ok(Table::new([
                    ("sequence", lists(found.offsets, labels.lists(found.elements))),
                    ("count", integers(found.counts)),
                    ("support", floats(found.supports)),
                ]))
            })
        })
    }

    fn rules(&self, options: RuleOptions, limits: TimeLimits, job: Job) -> PyResult<Table> {
        let (query, limit) = (options.query(self.sequences.counts().len())?, options.max_results);
        job.run(|control| {
            let rules = core::rules(&self.sequences, &query, limits.into(), limit, control)?;
            rule_table(&self.data, rules, self.sequences.total().into(), control)
        })
    }
}
