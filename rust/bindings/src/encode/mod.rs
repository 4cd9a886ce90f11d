//! Baskets from Arrow columns and from Python's own collections.

mod builder;
pub(crate) mod column;
mod context;
mod python;

use std::hash::BuildHasher;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int64Type, UInt32Type};
use arrow_array::{Array, UInt32Array};
use basketry_core::encode::group;
use foldhash::fast::RandomState;
use foldhash::{HashMap, HashMapExt};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use self::column::{Column, check};
use crate::arrow::{Table, lists, unlist};
use crate::baskets::Encoded;
use crate::job::Job;

#[pymodule(submodule)]
pub mod encode {
    #[pymodule_export]
    use super::{
        builder::Builder, case_twins, context::whole_units, from_lists, gather, line_ends,
        python::to_list_column,
    };
}

#[pyfunction]
fn from_lists(frame: Table, job: Job) -> PyResult<(Encoded, usize, usize)> {
    let (offsets, cells) = unlist(frame.0.column(0))?;
    check(&cells)?;
    let values = frame.0.columns().get(1).map(|column| unlist(column)).transpose()?;
    if values.as_ref().is_some_and(|(ends, _)| *ends != offsets) {
        return Err(PyValueError::new_err("expected a value for each item"));
    }
    let values = values.as_ref().map(|(_, cells)| &cells.as_primitive::<Int64Type>().values()[..]);
    job.run(|control| Column::new(&cells, control)?.into_baskets(offsets, values, control))
}

#[pyfunction]
fn gather(frame: Table, rows: usize, job: Job) -> PyResult<Table> {
    let column = |at| frame.0.column(at).as_primitive::<UInt32Type>().values();
    let (offsets, cells) = job.run(|control| group(column(0), rows, column(1), control))?;
    let offsets = offsets.into_iter().map(|end| end as i64).collect();
    Ok(Table::new([("items", lists(offsets, Arc::new(UInt32Array::from(cells))))]))
}

#[pyfunction]
fn line_ends(text: &[u8]) -> (usize, usize) {
    basketry_core::encode::line_ends(text)
}

#[pyfunction]
fn case_twins(py: Python, baskets: &Encoded) -> Vec<(String, String)> {
    let labels = baskets.labels.array();
    let Some(labels) = labels.as_string_view_opt() else {
        return Vec::new();
    };
    py.detach(|| {
        let (mut spellings, hasher) =
            (HashMap::with_capacity(labels.len()), RandomState::default());
        let twins = labels.iter().flatten().filter_map(|label| {
            let lower = label.to_lowercase();
            let first = *spellings.entry(hasher.hash_one(&lower)).or_insert(label);
            (first != label && first.to_lowercase() == lower).then(|| (first.into(), label.into()))
        });
        twins.collect()
    })
}
