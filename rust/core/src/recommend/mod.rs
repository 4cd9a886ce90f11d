//! Recommends by rules.

mod best_offers;
mod offers;

pub use best_offers::{Recommendations, recommend};
pub use offers::Offers;
