//! What every call needs: threads, limits, errors and buffers.

mod budget;
pub(crate) mod buffer;
mod cgroup;
pub(crate) mod control;
pub(crate) mod error;
pub(crate) mod memory;
pub(crate) mod share;
#[expect(unsafe_code, reason = "columns are filled without being zeroed first")]
pub(crate) mod unfilled;

pub use budget::Budget;
