//! The batch steps of a search that is split over machines by first item.

mod best;
mod packed;

pub use best::{best_itemsets, best_rules};
pub use packed::{Routes, gather, pack, route};
