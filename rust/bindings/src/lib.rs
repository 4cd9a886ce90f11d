//! The module `basketry._core`. It converts, releases the GIL and calls `basketry-core`.

#[expect(unsafe_code, reason = "an allocator's interface is unsafe")]
mod allocator;
#[expect(unsafe_code, reason = "Arrow's C interface, and columns that need no second check")]
mod arrow;
mod baskets;
mod chance;
mod encode;
mod item_lists;
mod job;
mod measures;
mod mining;
mod negative;
mod recommend;
mod sample;
mod scan;
mod sequences;
mod shards;
mod summaries;
mod utility;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: allocator::BySize = allocator::BySize;

#[pymodule]
mod _core {
    #[pymodule_export]
    use crate::{
        arrow::Table, baskets::Encoded, chance::chance, encode::encode, item_lists::ItemLists,
        measures::measures, mining::mining, negative::negative, recommend::recommend,
        sample::sample, sequences::sequences, shards::shards, summaries::summaries,
        utility::utility,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The vector instructions in use.
    #[pyo3::pyfunction]
    fn cpu() -> String {
        basketry_core::Cpu::best().name()
    }
}
