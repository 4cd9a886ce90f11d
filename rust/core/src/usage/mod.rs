//! Puts results to work: recommends by rules, and splits a table of itemsets into rules.

mod offers;
mod recommend;
mod splits;

pub use offers::{Offers, Side};
pub use recommend::{Recommendations, recommend};
pub use splits::{MissingSubset, Splits, Subsets};
