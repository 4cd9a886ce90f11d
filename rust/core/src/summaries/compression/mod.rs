//! Describes baskets by a table of itemsets, as Krimp and Slim do.
//!
//! A basket's *cover* takes, in the table's order, each entry whose items are all in the basket and
//! still uncovered, and then single items. An entry's *usage* is the number of covers that take it.

mod candidates;
mod cover;
mod length;
mod size;
mod slim;
mod table;
mod trial;

pub use size::compressed_size;
pub use slim::{Limits, Summary, slim};
