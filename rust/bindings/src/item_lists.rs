//! The one way that lists of item codes come in from Python.

use std::ops::Deref;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, UInt32Type};
use basketry_core::{self as core, MISSING};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrow::{Table, unlist};
use crate::baskets::Encoded;
use crate::job::Job;

/// Made by `basketry.item_lists`. As an argument, `&ItemLists` derefs to the core's type.
#[pyclass(frozen, module = "basketry._core")]
pub struct ItemLists(pub core::ItemLists);

impl Deref for ItemLists {
    type Target = core::ItemLists;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl ItemLists {
    /// From a column of lists of 32-bit codes, in which -1 is [`MISSING`].
    pub fn from_column(column: &dyn Array) -> PyResult<Self> {
        let (offsets, cells) = unlist(column)?;
        let signed = cells.as_primitive_opt::<Int32Type>();
        let signed = signed.map(|cells| bytemuck::cast_slice(cells.values()));
        let unsigned = cells.as_primitive_opt::<UInt32Type>().map(|cells| &cells.values()[..]);
        let codes = unsigned.or(signed).filter(|_| cells.null_count() == 0);
        let codes = codes.ok_or_else(|| PyValueError::new_err("expected lists of 32-bit codes"))?;
        Ok(Self(offsets.windows(2).map(|list| codes[list[0]..list[1]].iter().copied()).collect()))
    }
}

#[pymethods]
impl ItemLists {
    #[new]
    fn new(py: Python, lists: Table) -> PyResult<Self> {
        py.detach(|| Self::from_column(lists.0.column(0)))
    }

    #[staticmethod]
    fn recoded(rows: &Encoded, codes: Vec<Option<u32>>, job: Job) -> PyResult<Self> {
        let code = |item: u32| codes[item as usize].unwrap_or(MISSING);
        job.run(|control| core::ItemLists::from_baskets(&rows.baskets, code, control)).map(Self)
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }
}
