//! Counts many given itemsets at once.

use rayon::prelude::*;

use super::index::{Index, arrange};
use crate::{Baskets, Control, Flow, ItemLists};

/// For each list of `present`, the number of baskets that hold all of it, and none of the same list
/// of `absent`.
pub fn count_lists(
    baskets: &Baskets,
    present: &ItemLists,
    absent: Option<&ItemLists>,
    control: &Control,
) -> Flow<Vec<i64>> {
    let query = |at| (present.known(at), absent.map_or(&[][..], |absent| absent.known(at)));
    let mut counts = count_each(baskets, present.len(), query, control)?;
    for (at, count) in counts.iter_mut().enumerate() {
        *count *= i64::from(present.is_complete(at));
    }
    Ok(counts)
}

/// For each of `len` queries, the number of baskets that hold all of its first items and none of
/// its second.
pub fn count_each<'q>(
    baskets: &Baskets,
    len: usize,
    query: impl Fn(usize) -> (&'q [u32], &'q [u32]) + Sync,
    control: &Control,
) -> Flow<Vec<i64>> {
    const SORTED_TOGETHER: usize = 1 << 14;
    let mut wanted = vec![false; baskets.counts().len()];
    for (present, absent) in (0..len).map(&query) {
        (present.iter().chain(absent)).for_each(|&item| wanted[item as usize] = true);
    }
    let index = Index::new(baskets, &wanted, control)?;
    let batch = len.div_ceil(4 * rayon::current_num_threads()).clamp(16, SORTED_TOGETHER);
    let mut counts = vec![0; len];
    control.begin(len);
    (counts.par_chunks_mut(batch).enumerate()).try_for_each(|(n, counts)| {
        let (mut items, mut queries) = (Vec::new(), Vec::new());
        for at in 0..counts.len() {
            let ((present, absent), start) = (query(n * batch + at), items.len());
            arrange(baskets, present, absent, &mut items);
            queries.push((start..items.len(), at));
        }
        queries.sort_unstable_by_key(|(range, _)| &items[range.clone()]);
        let mut counter = index.counter();
        for equal in queries.chunk_by(|a, b| items[a.0.clone()] == items[b.0.clone()]) {
            control.check()?;
            let count = counter.count_arranged(&items[equal[0].0.clone()]);
            equal.iter().for_each(|&(_, at)| counts[at] = count.into());
        }
        control.advance(counts.len());
        Ok(())
    })?;
    Ok(counts)
}
