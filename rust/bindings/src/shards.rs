//! Shards of a search that runs on many machines.

use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod shards {}
