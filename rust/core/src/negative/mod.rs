//! The batch calls behind rare, negative, taxonomy and indirect patterns.
//!
//! These patterns are infrequent, so no search finds their counts. They are counted from the data,
//! many at a time.

mod extend;
mod queries;

pub use extend::{Extension, extend};
pub use queries::{Companions, Queries, companions, count_queries};
