//! Small sets of patterns with no support threshold.

use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod summaries {}
