//! The batch calls behind rare, negative, taxonomy and indirect patterns.

use std::sync::Arc;

use basketry_core::MISSING;
use basketry_core::negative::{self as core, Extension, Queries};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::arrow::{Labels, Table, integers, lists};
use crate::baskets::Encoded;
use crate::job::Job;

#[pymodule(submodule)]
pub mod negative {
    #[pymodule_export]
    use super::{afford, companions, count, extend, label};
}

/// The cells of a NumPy array of `int64` codes, where -1 stands for [`MISSING`].
pub struct Codes {
    pub cells: Vec<u32>,
    /// The length of the first axis.
    len: usize,
}

impl Codes {
    /// The rows of a matrix of two columns.
    pub fn pairs(&self) -> &[[u32; 2]] {
        self.cells.as_chunks().0
    }

    /// The rows of a matrix, which may have no columns.
    fn rows(&self) -> impl Iterator<Item = &[u32]> {
        let width = self.cells.len() / self.len.max(1);
        (0..self.len).map(move |row| &self.cells[row * width..][..width])
    }
}

impl<'py> FromPyObject<'_, 'py> for Codes {
    type Error = PyErr;

    fn extract(array: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let buffer = PyBuffer::<i64>::get(&array)?;
        let cells = buffer.to_vec(array.py())?;
        let len = buffer.shape().first().map_or(1, |&len| len);
        Ok(Self { cells: cells.iter().map(|&cell| cell as u32).collect(), len })
    }
}

#[pyfunction]
fn count(data: &Encoded, queries: Codes, absent: Vec<bool>, job: Job) -> PyResult<Table> {
    let queries = Queries { cells: queries.cells, absent };
    let counts = job.run(|control| core::count_queries(&data.baskets, &queries, control))?;
    Ok(Table::new([("count", integers(counts))]))
}

#[pyfunction]
fn companions(
    data: &Encoded,
    queries: Codes,
    absent: Vec<bool>,
    among: Codes,
    limits: (u32, usize),
    job: Job,
) -> PyResult<(usize, Table)> {
    let (baskets, queries) = (&data.baskets, Queries { cells: queries.cells, absent });
    let found = job.run(|it| core::companions(baskets, &queries, &among.cells, limits, it))?;
    let columns = [("query", found.query), ("item", found.item), ("count", found.count)];
    Ok((found.done, Table::new(columns.map(|(name, values)| (name, integers(values))))))
}

#[pyfunction]
fn extend(
    data: &Encoded,
    labels: Table,
    codes: Codes,
    forests: Vec<Codes>,
    negations: Vec<[u32; 2]>,
    job: Job,
) -> PyResult<Encoded> {
    let labels = labels.0.column(0);
    let forests = forests.into_iter().map(|it| it.cells).collect();
    let extension = Extension { items: labels.len(), codes: codes.cells, forests, negations };
    let (baskets, found) = job.run(|control| core::extend(&data.baskets, &extension, control))?;
    let labels = Labels::new(&Labels::new(labels).take(&found.codes));
    Ok(Encoded { baskets: Arc::new(baskets), labels })
}

#[pyfunction]
fn label(py: Python, data: &Encoded, matrices: Vec<Codes>, sort: bool) -> Table {
    py.detach(|| {
        let mut codes = Vec::with_capacity(matrices.iter().map(|it| it.cells.len()).sum());
        let mut offsets = vec![0];
        for row in matrices.iter().flat_map(Codes::rows) {
            let start = codes.len();
            codes.extend(row.iter().filter(|&&code| code != MISSING));
            if sort {
                codes[start..].sort_unstable();
            }
            offsets.push(codes.len() as i64);
        }
        Table::new([("items", lists(offsets, data.labels.take(&codes)))])
    })
}

#[pyfunction]
fn afford(bytes: u64, job: Job) -> PyResult<()> {
    job.run(|control| control.afford(bytes))
}
