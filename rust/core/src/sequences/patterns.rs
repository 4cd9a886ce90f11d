//! Frequent and closed sequential patterns, all of them or the most frequent.

use super::found::{PatternSink, Patterns};
use super::table::Root;
use super::top::Top;
use super::walk::{Search, walk};
use super::{PatternQuery, Sequences};
use crate::runtime::Budget;
use crate::{Control, Flow};

/// The patterns that match the query. With more than `limit`, the call is stopped.
pub fn patterns(
    data: &Sequences,
    query: &PatternQuery,
    limit: Option<u64>,
    control: &Control,
) -> Flow<Patterns> {
    assert!(query.min_count >= 1 && query.min_length >= 1);
    let (budget, root) = (&Budget::new(limit, control), &root(data, query, control)?);
    let Some(top) = query.top else {
        return walk(&Search { query, root, top: None, limit, budget })?.finish();
    };
    let best = |closed, min_count| -> Flow<Top> {
        let best = Top::new(top, &root.codes, budget);
        let query = &PatternQuery { closed, min_count, ..query.clone() };
        walk(&Search { query, root, top: Some(&best), limit, budget })?;
        Ok(best)
    };
    let mut found = best(false, query.min_count)?;
    if query.closed {
        // A pattern is known to be closed only at its own node, so a walk from a low threshold
        // would raise it slowly. The threshold comes down instead, from that of all patterns.
        let mut min_count = found.floor(0).max(query.min_count);
        found = best(true, min_count)?;
        while found.floor(0) == 0 && min_count > query.min_count {
            min_count = (min_count - min_count.div_ceil(4)).max(query.min_count);
            found = best(true, min_count)?;
        }
    }
    let mut sink = PatternSink::new(budget);
    found.finish(&mut sink, data.counts().len())?;
    sink.finish()
}

fn root(data: &Sequences, query: &PatternQuery, control: &Control) -> Flow<Root> {
    let mut kept: Vec<bool> = data.counts().iter().map(|&count| count >= query.min_count).collect();
    query.excluding.iter().for_each(|&code| kept[code as usize] = false);
    let keeps_row = |baskets: usize, cells: &[u32]| {
        baskets >= query.min_length && query.containing.iter().all(|code| cells.contains(code))
    };
    Root::new(data, query.limits, |code| kept[code as usize], keeps_row, control)
}
