//! The itemset searches.

mod correlated;
mod counts;
pub(crate) mod forms;
mod frequent;
mod plan;
mod settings;
#[cfg(test)]
mod tests;
mod transposed;
pub(crate) mod walk;

use num_bigint::BigUint;

use crate::runtime::Budget;
use crate::sink::{Outlet, Path, Sink, Tally, Top, Trie, TrieSink};
use crate::{Baskets, Control, Flow, Mean, Ratio};
use correlated::{Correlated, Setting};
use forms::root::Root;
use frequent::Frequent;
use transposed::Transposed;

pub use crate::sink::Sizes;

/// A search for the best long itemsets may always pass this many shorter ones.
const SHORT_ITEMSETS: u64 = 1_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    All,
    Closed,
    Maximal,
}

/// What correlated itemsets must reach.
#[derive(Debug, Clone)]
pub struct Correlation {
    pub thresholds: Vec<(Mean, Ratio)>,
    /// Whether to cut by the upper bound. Without it the results are the same, only slower.
    pub upper_bound: bool,
}

/// Which itemsets to find.
#[derive(Debug, Clone)]
pub struct Query {
    /// With a correlation, [`Kind::Maximal`] is taken as [`Kind::Closed`].
    pub kind: Kind,
    /// At least 1.
    pub min_count: u32,
    /// The minimum is at least 1.
    pub sizes: Sizes,
    pub containing: Vec<u32>,
    pub excluding: Vec<u32>,
    pub correlation: Option<Correlation>,
}

impl Query {
    /// All itemsets in at least `min_count` baskets.
    pub fn new(min_count: u32) -> Self {
        Self {
            kind: Kind::All,
            min_count,
            sizes: Sizes::ANY,
            containing: Vec::new(),
            excluding: Vec::new(),
            correlation: None,
        }
    }
}

/// The itemsets that match, unless there are more than `limit`.
pub fn itemsets(
    baskets: &Baskets,
    query: &Query,
    limit: Option<u64>,
    control: &Control,
) -> Flow<Trie> {
    let budget = Budget::new(limit, control);
    let sink = TrieSink::new(query.sizes, &budget);
    search_either_way(baskets, query, None, sink, control)?.0.finish()
}

/// Hands the rows of [`itemsets`] to `outlet` in parts, as they are found. The search waits for
/// the outlet. It runs on one thread, since a second would have to keep all that it finds ahead.
pub fn stream_itemsets(
    baskets: &Baskets,
    query: &Query,
    limit: Option<u64>,
    outlet: Outlet,
    control: &Control,
) -> Flow {
    let budget = Budget::streamed(limit, control);
    let sink = TrieSink::streaming(query.sizes, &budget, outlet);
    outlet(search_either_way(baskets, query, None, sink, control)?.0.finish()?)
}

/// The size of a search.
pub struct Total {
    pub itemsets: BigUint,
    /// For correlated itemsets, the number of nodes whose measure was computed.
    pub visited: u64,
}

/// Counts the itemsets that match, unless there are more than `limit`.
pub fn count_itemsets(
    baskets: &Baskets,
    query: &Query,
    limit: Option<u64>,
    control: &Control,
) -> Flow<Total> {
    let budget = Budget::new(limit, control);
    let (tally, visited) =
        search_either_way(baskets, query, None, Tally::new(query.sizes, &budget), control)?;
    Ok(Total { itemsets: tally.finish()?, visited })
}

/// The `top` best itemsets that match, best first, unless that is more than `limit`.
///
/// Correlated itemsets rank by cosine first. Then come a higher count, fewer items and label order.
///
/// With no threshold, long itemsets may lie behind countless shorter ones. The search then fails
/// too, once it has passed a million of those and a tenth of `limit`.
pub fn top_itemsets(
    baskets: &Baskets,
    query: &Query,
    top: usize,
    limit: Option<u64>,
    control: &Control,
) -> Flow<Trie> {
    let budget = Budget::new(limit, control);
    let by_cosine = query.correlation.is_some().then(|| baskets.counts());
    let unbounded = query.min_count == 1 && by_cosine.is_none();
    let most_short = limit.filter(|_| unbounded).map(|limit| (limit / 10).max(SHORT_ITEMSETS));
    let best = Top::new(top, query.sizes, by_cosine, &budget).giving_up_after(most_short);
    let min_count = query.min_count.max(reached_by_items(baskets, query, top));
    search_either_way(baskets, &Query { min_count, ..query.clone() }, Some(top), &best, control)?;
    let mut sink = TrieSink::new(Sizes::ANY, &budget);
    for (items, count) in best.finish() {
        sink.take(&mut Path::of(&items), count)?;
    }
    sink.finish()
}

/// A count that `top` results are sure to reach, judging by single items alone.
fn reached_by_items(baskets: &Baskets, query: &Query, top: usize) -> u32 {
    let plain = query.correlation.is_none() && query.containing.is_empty() && query.sizes.min == 1;
    let closed = query.kind == Kind::Closed && query.sizes.max == usize::MAX;
    if !plain || !(closed || query.kind == Kind::All) || baskets.owned().is_some() {
        return 0;
    }
    let mut counts = baskets.counts().to_vec();
    query.excluding.iter().for_each(|&item| counts[item as usize] = 0);
    counts.sort_unstable();
    // Items of different counts have different closures.
    counts.dedup_by(|a, b| closed && a == b);
    counts.iter().rev().nth(top.saturating_sub(1)).map_or(0, |&count| count)
}

/// Runs the query into the sink. Also returns the number of nodes whose measure was computed.
pub(crate) fn search<S: Sink>(
    baskets: &Baskets,
    query: &Query,
    sink: S,
    control: &Control,
) -> Flow<(S, u64)> {
    match root_of(baskets, query) {
        Some(root) => walk_items(baskets, &root, query, sink, control),
        None => Ok((sink, 0)),
    }
}

/// Like [`search`], but walks sets of baskets if that is faster. The sink keeps `top` results.
fn search_either_way<S: Sink>(
    baskets: &Baskets,
    query: &Query,
    top: Option<usize>,
    sink: S,
    control: &Control,
) -> Flow<(S, u64)> {
    let Some(root) = root_of(baskets, query) else {
        return Ok((sink, 0));
    };
    match Transposed::if_faster(baskets, &root, query, top, control)? {
        Some(transposed) => Ok((transposed.search(query, sink, control)?, 0)),
        None => walk_items(baskets, &root, query, sink, control),
    }
}

/// Where the query starts, unless it contradicts itself.
fn root_of<'a>(baskets: &'a Baskets, query: &Query) -> Option<Root<'a>> {
    assert!(query.min_count >= 1 && query.sizes.min >= 1);
    let possible = !query.containing.iter().any(|item| query.excluding.contains(item));
    possible.then(|| Root::new(baskets, &query.containing, &query.excluding, query.min_count))
}

fn walk_items<S: Sink>(
    baskets: &Baskets,
    root: &Root,
    query: &Query,
    sink: S,
    control: &Control,
) -> Flow<(S, u64)> {
    let Query { kind, min_count, sizes, .. } = *query;
    if let Some(correlation) = &query.correlation {
        let setting = Setting::new(baskets, query, correlation);
        let mut miner = Correlated::new(&setting, sink);
        walk::walk(root, &mut miner, control)?;
        return Ok((miner.sink, miner.visited));
    }
    let mut required = query.containing.clone();
    required.sort_unstable();
    required.dedup();
    let path = Path::of(&required);
    let mut miner = Frequent { path, sink, kind, min_count, sizes };
    walk::walk(root, &mut miner, control)?;
    Ok((miner.sink, 0))
}
