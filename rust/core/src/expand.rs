//! Recovers all frequent itemsets from the closed ones.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::runtime::Budget;
use crate::sink::{Path, Sink, TrieSink};
use crate::{Control, Flow, ItemLists, Sizes, Trie};

/// What is left of a closed itemset after some item, and its count.
type Suffix<'a> = (&'a [u32], u32);

/// Every non-empty subset of the `closed` itemsets, with the largest count among those that hold
/// it, unless there are more than `limit`.
///
/// # Panics
/// If a count is 0.
pub fn expand_closed(
    closed: &ItemLists,
    counts: &[u32],
    limit: Option<u64>,
    control: &Control,
) -> Flow<Trie> {
    assert!(counts.len() == closed.len() && !counts.contains(&0));
    let budget = Budget::new(limit, control);
    // This also bounds the depth of the recursion.
    let longest = closed.rows().map(<[u32]>::len).max();
    let least = 2u64.saturating_pow(longest.unwrap_or(0) as u32) - 1;
    budget.foresee(least, least.saturating_mul(32))?;

    let frequencies = &closed.counts();
    let sorted = (0..closed.len()).into_par_iter().map(|at| {
        let mut ranks: Vec<_> = closed.row(at).to_vec();
        ranks.sort_unstable_by_key(|&item| rank(frequencies, item));
        ranks
    });
    let sorted: Vec<_> = sorted.collect();
    let mut by_item = vec![Vec::new(); frequencies.len()];
    for (row, at) in sorted.iter().zip(0u32..) {
        (row.iter().zip(1u32..)).for_each(|(&item, end)| by_item[item as usize].push((at, end)));
    }
    control.begin(by_item.len());
    let sinks = by_item.into_par_iter().enumerate().map(|(item, rows)| {
        let suffix = |(at, from)| (&sorted[at as usize][from as usize..], counts[at as usize]);
        let mut suffixes = rows.into_iter().map(suffix).collect();
        let mut sink = TrieSink::new(Sizes::ANY, &budget);
        distinct(&mut suffixes);
        expand(frequencies, &suffixes, &mut Path::of(&[item as u32]), &mut sink, control)?;
        control.advance(1);
        Ok(sink)
    });
    let empty = || TrieSink::new(Sizes::ANY, &budget);
    let all = sinks.try_reduce(empty, |mut sink, later| {
        sink.join(later);
        Ok(sink)
    });
    all?.finish()
}

/// Orders items by the number of closed itemsets that hold them, then by code.
fn rank(frequencies: &[u32], item: u32) -> (u32, u32) {
    (frequencies[item as usize], item)
}

/// Keeps each suffix once, with its largest count.
fn distinct(suffixes: &mut Vec<Suffix>) {
    suffixes.sort_unstable_by(|a, b| a.0.cmp(b.0).then(b.1.cmp(&a.1)));
    suffixes.dedup_by_key(|suffix| suffix.0);
}

/// Reports the path and all its extensions, given what follows it in the closed sets that hold it.
fn expand(
    frequencies: &[u32],
    suffixes: &[Suffix],
    path: &mut Path,
    sink: &mut TrieSink,
    control: &Control,
) -> Flow {
    control.check()?;
    if let [(items, count)] = *suffixes {
        items.iter().for_each(|&item| path.push_optional(item));
        return sink.take(path, count);
    }
    sink.take(path, suffixes.iter().map(|&(_, count)| count).max().unwrap_or(0))?;
    // Each suffix waits at its first item, and moves on to its next when that one is done.
    let mut waiting = BTreeMap::<(u32, u32), (u32, Vec<Suffix>)>::new();
    let mut moving = suffixes.to_vec();
    loop {
        for (items, count) in moving {
            if let [first, rest @ ..] = items {
                let queue = waiting.entry(rank(frequencies, *first));
                queue.or_insert((*first, Vec::new())).1.push((rest, count));
            }
        }
        let Some((_, (item, next))) = waiting.pop_first() else {
            return Ok(());
        };
        moving = next;
        distinct(&mut moving);
        let mark = path.enter(Some(item));
        expand(frequencies, &moving, path, sink, control)?;
        path.leave(mark);
    }
}
