//! The min-max basis: rules from a generator to the rest of a closed itemset.

use rayon::prelude::*;

use crate::count::memo::Memo;
use crate::rules::RuleTable;
use crate::rules::table::{Counts, RuleSink};
use crate::runtime::Budget;
use crate::{Baskets, Control, Flow, Index, ItemLists, Ratio};

/// The rules that reach `min_confidence` from a generator to the rest of one of the `closed`
/// itemsets, unless there are more than `limit`.
pub fn min_max_rules(
    baskets: &Baskets,
    closed: &ItemLists,
    min_confidence: Ratio,
    limit: Option<u64>,
    control: &Control,
) -> Flow<RuleTable> {
    let mut used = vec![false; baskets.counts().len()];
    closed.mark(&mut used);
    let index = Index::new(baskets, &used, control)?;
    let room = 4 * closed.len() + index.cells().min(1 << 18);
    control.afford(16 * room as u64)?;
    let (memo, budget) = (&Memo::with_room(&index, room), &Budget::new(limit, control));
    let fresh = || RuleSink::new(budget);
    control.begin(closed.len());
    let parts = (0..closed.len()).into_par_iter().try_fold(fresh, |mut sink, at| {
        let items = closed.row(at);
        let count = memo.count(items);
        let mut splitter =
            Splitter { memo, items, count, min_confidence, sink: &mut sink, control };
        splitter.extend(&mut Vec::new(), items)?;
        control.advance(1);
        Ok(sink)
    });
    let all = parts.try_reduce(fresh, |mut sink, later| {
        sink.join(later);
        Ok(sink)
    });
    all?.finish()
}

/// Finds the generators within one closed itemset.
struct Splitter<'s, 'b> {
    memo: &'s Memo<'b>,
    items: &'s [u32],
    count: u32,
    min_confidence: Ratio,
    sink: &'s mut RuleSink<'b>,
    control: &'s Control,
}

impl Splitter<'_, '_> {
    fn is_confident(&self, antecedent_count: u32) -> bool {
        self.min_confidence.admits(self.count.into(), antecedent_count.into())
    }

    /// Visits the generators made of `generator` and some of the `tail`. Every part of a generator
    /// is one too, so an item that fails here is dropped below.
    fn extend(&mut self, generator: &mut Vec<u32>, tail: &[u32]) -> Flow {
        let (memo, mut open) = (self.memo, Vec::new());
        for &item in tail {
            self.control.check()?;
            generator.push(item);
            let count = memo.count(generator);
            if generator.len() == 1 || memo.is_generator(generator, count) {
                if self.is_confident(count) {
                    self.take(generator, count)?;
                }
                open.extend((count > self.count).then_some(item));
            }
            generator.pop();
        }
        for at in 1..open.len() {
            // No antecedent from here on is rarer than all that is left together.
            if !self.is_confident(memo.count(&[generator, &open[at - 1..]].concat())) {
                break;
            }
            generator.push(open[at - 1]);
            self.extend(generator, &open[at..])?;
            generator.pop();
        }
        Ok(())
    }

    fn take(&mut self, generator: &[u32], antecedent: u32) -> Flow {
        let rest: Vec<_> =
            self.items.iter().copied().filter(|item| !generator.contains(item)).collect();
        if rest.is_empty() {
            return Ok(());
        }
        let counts = Counts { both: self.count, antecedent, consequent: self.memo.count(&rest) };
        self.sink.next_antecedent();
        self.sink.take(generator, &rest, counts)
    }
}
