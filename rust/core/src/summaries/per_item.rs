//! TopPI: for each item, the most frequent closed itemsets that hold it.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use itertools::Itertools;

use super::each_item::{each_item, joined, settled};
use crate::runtime::Budget;
use crate::search::search;
use crate::sink::{Best, Path, Sink, TrieSink};
use crate::{Baskets, Control, Flow, Kind, Query, Sizes, Trie};

/// The `top` closed itemsets of each item in turn, by descending count and then lexicographically,
/// and how many each item has. Fails if that is more than `limit` in all.
pub fn top_per_item(
    baskets: &Baskets,
    top: usize,
    limit: Option<u64>,
    control: &Control,
) -> Flow<(Trie, Vec<usize>)> {
    let items = (0..baskets.counts().len() as u32).collect_vec();
    let budget = Budget::new(limit, control);
    budget.foresee(items.len() as u64, 0)?;
    let lists = each_item(baskets, &items, control, |_, holding| {
        let counts = holding.counts()?;
        // Companions with different counts have different closures, so the `top`th highest count
        // is reached by enough closed itemsets. Most companions fall below it.
        let distinct =
            counts.iter().map(|&(_, count)| Reverse(count)).sorted_unstable().dedup().nth(top - 1);
        let floor = distinct.map_or(1, |Reverse(count)| count);
        let kept = counts.iter().filter_map(|&(item, count)| (count >= floor).then_some(item));
        let kept = kept.sorted_unstable().collect_vec();
        let (cut, _) = holding.cut(&kept)?;

        let own_budget = Budget::new(limit, control);
        let ranking = Ranking { best: Best::new(top, &own_budget), floor: floor.into() };
        search(&cut, &Query { kind: Kind::Closed, ..Query::new(floor) }, &ranking, control)?;
        let found = ranking.best.finish();
        let mut sink = TrieSink::new(Sizes::ANY, &budget);
        for (Reverse(count), codes) in &found {
            let items = codes.iter().map(|&code| kept[code as usize]).collect_vec();
            sink.take(&mut Path::of(&items), *count)?;
        }
        Ok((settled(sink), found.len()))
    })?;
    let (sinks, lengths): (Vec<_>, _) = lists.into_iter().unzip();
    Ok((joined(sinks, &budget)?, lengths))
}

/// Keeps the best closed itemsets, and raises the search's threshold as they come in.
struct Ranking<'a> {
    best: Best<'a, (Reverse<u32>, Vec<u32>)>,
    floor: AtomicU32,
}

impl Sink for &Ranking<'_> {
    fn take(&mut self, path: &mut Path, count: u32) -> Flow {
        let key = (Reverse(count), path.items().sorted_unstable().collect());
        self.best.offer(key, path.len(), |worst| self.floor.store(worst.0.0, Relaxed)).map(drop)
    }

    fn fork(&self) -> Self {
        self
    }

    fn join(&mut self, _later: Self) {}

    fn floor(&self) -> u32 {
        self.floor.load(Relaxed)
    }
}
