//! The module `basketry._core`. It converts, releases the GIL and calls `basketry-core`.

mod allocator;
mod arrow;
mod baskets;
mod encode;
mod job;
mod measures;
mod mining;
mod negative;
mod recommend;
mod sample;
mod scan;
mod shards;
mod summaries;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: allocator::BySize = allocator::BySize;

#[pymodule]
mod _core {
    #[pymodule_export]
    use crate::{
        arrow::Table, baskets::Encoded, encode::encode, measures::measures, mining::mining,
        negative::negative, recommend::recommend, sample::sample, shards::shards,
        summaries::summaries,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The vector instructions in use.
    #[pyo3::pyfunction]
    fn cpu() -> String {
        basketry_core::Cpu::best().name()
    }
}
