//! What goes together, or apart, more than chance explains.

use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod chance {}
