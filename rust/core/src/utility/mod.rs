//! High-utility itemsets: those whose items are worth the most in the baskets that hold them all.
//!
//! Utility can rise or fall as items join, so only upper bounds prune. The search is depth first
//! over merged rows, as in EFIM (Zida and others, 2015), with bounds that hold for values of any
//! sign and that respect the size limit. All sums are exact: see [`Baskets::values`].

mod bounds;
mod common_items;
mod few_columns;
mod given;
mod merge;
mod results;
mod root;
mod search;
mod selection;
mod table;

use rayon::prelude::*;

use crate::data::baskets::STRIDE;
use crate::runtime::Budget;
use crate::{Baskets, Control, Flow, Kind, Query, Ratio, Trie};
pub use given::utility_of_each;
pub use results::Utilities;
use results::{Listed, Ranked};

/// Which itemsets to find.
#[derive(Debug, Clone)]
pub struct UtilityQuery {
    /// The kind, which is [`Kind::All`] or [`Kind::Closed`], the least count, sizes and items.
    pub itemsets: Query,
    pub min_utility: i64,
    /// The least share of the sum of all positive values.
    pub min_share: Option<Ratio>,
    /// Keep only this many, of highest positive utility. Ties go to fewer items, then label order.
    pub top: Option<usize>,
}

/// The results of a search, in a fixed order. With `top`, the best come first.
pub struct HighUtility {
    pub itemsets: Trie,
    pub utilities: Utilities,
    /// The sum of all positive values, those of excluded items too.
    pub positive_total: i64,
}

/// The itemsets that match, unless there are more than `limit`.
///
/// # Panics
/// If the baskets have no values.
pub fn high_utility_itemsets(
    baskets: &Baskets,
    query: &UtilityQuery,
    limit: Option<u64>,
    control: &Control,
) -> Flow<HighUtility> {
    assert!(query.itemsets.kind != Kind::Maximal && query.itemsets.min_count >= 1);
    let values = baskets.values().expect("baskets with values");
    let positive_total = values.par_iter().with_min_len(STRIDE).map(|&value| value.max(0)).sum();
    let by_share = query.min_share.map(|share| least_utility(share, positive_total));
    let floor = query.min_utility.max(by_share.unwrap_or(i64::MIN));

    let budget = Budget::new(limit, control);
    let mut listed = Listed::new(floor, limit, &budget);
    match query.top {
        None => listed = root::search(baskets, &query.itemsets, listed, control)?,
        Some(top) => {
            let ranked = Ranked::new(top, floor.max(1), &budget);
            root::search(baskets, &query.itemsets, &ranked, control)?;
            ranked.list_in(&mut listed)?;
        }
    }
    let (itemsets, utilities) = listed.finish()?;
    Ok(HighUtility { itemsets, utilities, positive_total })
}

/// The least utility that is `share` of `total`. Nothing is a positive share of a total of 0.
fn least_utility(share: Ratio, total: i64) -> i64 {
    let scaled = u128::from(share.numerator) * total.max(1) as u128;
    scaled.div_ceil(share.denominator.into()).try_into().unwrap_or(i64::MAX)
}
