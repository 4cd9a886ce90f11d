//! Finds what goes together in baskets: frequent, closed, maximal and correlated itemsets, and
//! association rules.
//!
//! Items are `u32` codes in the order of their labels. Every long-running function takes the
//! [`Control`] that [`run`] provides, and uses its threads.
//!
//! ```
//! use basketry_core::{Baskets, Query, Instruction, count_itemsets, run};
//!
//! let found = run(None, |_| Instruction::Go, |control| {
//!     // The baskets {0, 1}, {0, 1} and {1}.
//!     let (baskets, _) = Baskets::new(vec![0, 2, 4, 5], vec![0, 1, 0, 1, 1], 2, control)?;
//!     count_itemsets(&baskets, &Query::new(2), None, control)
//! });
//! assert_eq!(found.unwrap().itemsets, 3u32.into());
//! ```

pub mod chance;
mod count;
mod data;
mod expand;
mod mean;
pub mod measures;
pub mod negative;
mod ratio;
pub mod recommend;
pub mod rules;
mod runtime;
mod search;
pub mod sequences;
pub mod shards;
mod sink;
pub mod summaries;
#[allow(unsafe_code, reason = "vector instructions, where the target has them")]
mod tidlist;
pub mod utility;

pub use count::{Counter, Index, count_each, count_lists};
pub use data::baskets::{Baskets, MISSING, Renumbering};
pub use data::item_lists::ItemLists;
pub use data::{encode, sample};
pub use expand::expand_closed;
pub use mean::Mean;
pub use ratio::Ratio;
pub use runtime::control::{Control, Flow, Instruction, Progress, Stopped, run};
pub use runtime::error::Error;
pub use runtime::unfilled::Lists;
pub use search::{
    Correlation, Kind, Query, Sizes, Total, count_itemsets, itemsets, stream_itemsets, top_itemsets,
};
pub use sink::{ItemsetColumns, Outlet, Trie};
pub use tidlist::Cpu;
