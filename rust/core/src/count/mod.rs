//! Counts given itemsets.

mod batch;
mod index;
pub(crate) mod memo;
pub(crate) mod tally;

pub use batch::{count_each, count_lists};
pub use index::{Counter, Index};
