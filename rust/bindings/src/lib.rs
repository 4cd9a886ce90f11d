//! The module `basketry._core`. It converts, releases the GIL and calls `basketry-core`.

mod allocator;
mod arrow;
mod baskets;
mod encode;
mod job;
mod measures;
mod mining;
mod negative;
mod sample;
mod scan;
mod shards;
mod summaries;
mod usage;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: allocator::BySize = allocator::BySize;

#[pymodule]
mod _core {
    #[pymodule_export]
    use crate::{
        arrow::Table, baskets::Encoded, encode::encode, measures::measures, mining::mining,
        negative::negative, sample::sample, shards::shards, summaries::summaries, usage::usage,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The vector instructions in use.
    #[pyo3::pyfunction]
    fn cpu() -> String {
        basketry_core::Cpu::best().name()
    }
}
