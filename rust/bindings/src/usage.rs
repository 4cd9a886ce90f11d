//! Recommendations, evaluation and the report.

use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod usage {}
