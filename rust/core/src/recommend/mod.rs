//! Recommends by a table of rules, or from past baskets.

mod best_offers;
pub mod history;
mod offers;

pub use best_offers::{Recommendations, recommend};
pub use offers::Offers;
