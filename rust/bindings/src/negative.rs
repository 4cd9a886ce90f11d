//! Rare, negative, taxonomy and indirect patterns.

use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod negative {}
