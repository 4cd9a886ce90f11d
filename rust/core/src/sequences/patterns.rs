//! Frequent and closed sequential patterns, all of them or the most frequent.

use itertools::Itertools;

use super::found::{PatternSink, Patterns};
use super::table::Root;
use super::top::Top;
use super::walk::{Search, walk};
use super::{PatternQuery, Sequences};
use crate::runtime::Budget;
use crate::{Control, Flow};

/// A search for the most frequent patterns first looks at about this many items.
const FIRST_ITEMS: usize = 64;

/// The patterns that match the query. With more than `limit`, the call is stopped.
pub fn patterns(
    data: &Sequences,
    query: &PatternQuery,
    limit: Option<u64>,
    control: &Control,
) -> Flow<Patterns> {
    assert!(query.min_count >= 1 && query.min_length >= 1);
    let budget = &Budget::new(limit, control);
    let Some(top) = query.top else {
        let root = &root(data, query, query.min_count, control)?;
        return walk(&Search { query, root, top: None, limit, budget })?.finish();
    };
    let best = |closed: bool, min_count: u32, least_item: u32| -> Flow<Top> {
        let root = &root(data, query, least_item, control)?;
        let best = Top::new(top, root.codes.clone(), budget);
        let query = &PatternQuery { closed, min_count, ..query.clone() };
        walk(&Search { query, root, top: Some(&best), limit, budget })?;
        Ok(best)
    };
    // The patterns of the commonest items give a threshold that spares copying most others.
    let common = data.counts().iter().copied().k_largest(FIRST_ITEMS).nth(FIRST_ITEMS - 1);
    let least_item = common.unwrap_or(0).max(query.min_count);
    let mut found = best(false, query.min_count, least_item)?;
    let reached = found.floor(0).max(query.min_count);
    if reached < least_item {
        found = best(false, reached, reached)?;
    }
    if query.closed {
        // A pattern is known to be closed only at its own node, so a walk from a low threshold
        // would raise it slowly. The threshold comes down instead, from that of all patterns.
        let mut min_count = found.floor(0).max(query.min_count);
        found = best(true, min_count, min_count)?;
        while found.floor(0) == 0 && min_count > query.min_count {
            min_count = (min_count - min_count.div_ceil(4)).max(query.min_count);
            found = best(true, min_count, min_count)?;
        }
    }
    let mut sink = PatternSink::new(budget);
    found.finish(&mut sink, data.counts().len())?;
    sink.finish()
}

/// The first table, of the items that are in `least` sequences or more.
fn root(data: &Sequences, query: &PatternQuery, least: u32, control: &Control) -> Flow<Root> {
    let mut kept: Vec<bool> = data.counts().iter().map(|&count| count >= least).collect();
    query.excluding.iter().for_each(|&code| kept[code as usize] = false);
    let keeps_row = |baskets: usize, cells: &[u32]| {
        baskets >= query.min_length && query.containing.iter().all(|code| cells.contains(code))
    };
    Root::new(data, query.limits, |code| kept[code as usize], keeps_row, control)
}
