//! The parts of judging rules that are not arithmetic on columns.

mod basis;
mod expected;
pub(crate) mod hypergeometric;
mod nearest;
mod productive;
mod recount;
mod revenue;
mod sides;
mod tails;

pub use basis::min_max_rules;
pub use expected::expected_confidences;
pub use hypergeometric::Hypergeometric;
pub use nearest::mean_distances;
pub use productive::{Malformed, best_sub_rules, productive};
pub use recount::recount;
pub use revenue::{Values, revenues};
pub use sides::Sides;
pub use tails::{Tail, tails};
