//! What every call needs: threads, limits, errors and buffers.

mod budget;
pub(crate) mod buffer;
pub(crate) mod control;
pub(crate) mod error;
pub(crate) mod memory;
pub(crate) mod unfilled;

pub use budget::Budget;
