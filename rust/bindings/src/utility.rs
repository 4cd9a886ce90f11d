//! High-utility itemsets.

use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod utility {}
