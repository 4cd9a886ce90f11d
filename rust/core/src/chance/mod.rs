//! What goes together, or apart, more than chance explains.
//!
//! Large baskets hold everything, so chance is judged among baskets of like size.

mod cells;
mod evidence;
mod expected;
mod grouped;
mod poisson;
mod rules;
mod shortfalls;
mod similarity;

pub use evidence::{pair_customers, pair_values};
pub use expected::{Expectation, ROUNDING, Tested};
pub use poisson::Poisson;
pub use rules::{Uncertainty, expected_counts, uncertainties};
pub use shortfalls::{Groupings, shortfalls};
pub use similarity::{Similarity, similarities};
