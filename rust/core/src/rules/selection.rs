//! Applies the thresholds to candidate rules, and keeps all that pass or the best.

use super::best::{Bar, BestRules};
use super::table::{Counts, RuleSink, UNCOUNTED};
use super::{RuleQuery, RuleTable};
use crate::count::memo::Memo;
use crate::runtime::Budget;
use crate::{Baskets, Control, Flow, Index};

/// What all threads of a rule search share.
pub struct Selection<'a> {
    pub baskets: &'a Baskets,
    pub query: &'a RuleQuery,
    pub memo: Memo<'a>,
    has_index: bool,
    budget: &'a Budget<'a>,
    best: BestRules<'a>,
}

/// Runs `search`, which may ask for counts of the `indexed` items, and returns what it kept.
///
/// With no item indexed, longer consequents are counted after the search, when only their own items
/// need an index.
pub fn select(
    (baskets, indexed): (&Baskets, &[bool]),
    query: &RuleQuery,
    limit: Option<u64>,
    control: &Control,
    search: impl for<'c> FnOnce(Selector<'c>) -> Flow<Selector<'c>>,
) -> Flow<RuleTable> {
    assert!(query.min_count >= 1);
    let index = Index::new(baskets, indexed, control)?;
    let budget = &Budget::new(limit, control);
    let (best, memo) = (BestRules::new(query, baskets.total(), budget), Memo::new(&index));
    let has_index = indexed.contains(&true);
    let selection = Selection { baskets, query, memo, has_index, budget, best };
    let mut passed = search(Selector::new(&selection))?.sink.finish()?;
    if query.top.is_none() {
        passed.count_consequents(baskets, control)?;
        return Ok(passed);
    }
    let mut sink = RuleSink::new(budget);
    selection.best.finish(&mut sink)?;
    sink.finish()
}

/// One thread's part in a [`Selection`].
pub struct Selector<'a> {
    pub selection: &'a Selection<'a>,
    pub sink: RuleSink<'a>,
    bar: Bar<'a>,
}

impl<'a> Selector<'a> {
    pub fn new(selection: &'a Selection<'a>) -> Self {
        Self { selection, sink: RuleSink::new(selection.budget), bar: Bar::new(&selection.best) }
    }

    fn total(&self) -> u64 {
        self.selection.baskets.total().into()
    }

    /// The count below which no rule is wanted any more.
    #[inline]
    pub fn floor(&mut self) -> u32 {
        self.bar.floor()
    }

    /// Whether a rule of at least `size` items, in at most `count` baskets, could be among the
    /// best. `consequent` is the count of its consequent, if that is known.
    #[inline]
    pub fn could_rank(&self, count: u32, consequent: Option<u32>, size: usize) -> bool {
        self.bar.could_rank(count, consequent, size)
    }

    /// Weighs a rule that has the count and the confidence asked for, and tells whether it was
    /// kept. Each side is in ascending order.
    #[inline(always)]
    pub fn offer(
        &mut self,
        antecedent: &[u32],
        consequent: &[u32],
        both: u32,
        of: u32,
    ) -> Flow<bool> {
        let Selection { baskets, query, memo, .. } = self.selection;
        let consequent_count = match *consequent {
            [item] => baskets.counts()[item as usize],
            _ if self.selection.has_index => memo.count(consequent),
            _ => UNCOUNTED,
        };
        let expected = u64::from(of) * u64::from(consequent_count);
        if !query.min_lift.admits(u64::from(both) * self.total(), expected) {
            return Ok(false);
        }
        let counts = Counts { both, antecedent: of, consequent: consequent_count };
        match query.top {
            None => self.sink.take(antecedent, consequent, counts).map(|()| true),
            Some(_) if !counts.beats(consequent_count, baskets.total()) => Ok(false),
            Some(_) => self.rank(antecedent, consequent, counts),
        }
    }

    #[inline(never)]
    fn rank(&mut self, antecedent: &[u32], consequent: &[u32], counts: Counts) -> Flow<bool> {
        let Selection { memo, best, budget, .. } = self.selection;
        let (sides, confidence) = ((antecedent, consequent), (counts.both, counts.antecedent));
        if !self.bar.admits(counts, antecedent.len() + consequent.len())
            || (antecedent.len() > 1 && !memo.is_productive(sides, confidence, budget.control)?)
        {
            return Ok(false);
        }
        best.offer(antecedent, consequent, counts)
    }
}
