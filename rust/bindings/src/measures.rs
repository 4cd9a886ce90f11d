//! Measures, significance, redundancy, diversity and comparison.

use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod measures {}
