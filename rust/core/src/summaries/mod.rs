//! Small sets of patterns with no support threshold.

mod compression;
mod each_item;
mod per_item;
mod scaling;
mod spatial;

pub use compression::{Limits, Summary, compressed_size, slim};
pub use per_item::top_per_item;
pub use scaling::{Scatter, scatter};
pub use spatial::{Clusters, spatial_itemsets};
