//! Sequential patterns and rules.

use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod sequences {}
