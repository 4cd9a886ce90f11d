//! Keeps all sequential rules that pass the thresholds, or the best of the productive ones.

use super::recount::Recount;
use super::table::Root;
use super::{Limits, Sequences};
use crate::Flow;
use crate::rules::best::{Bar, BestRules};
use crate::rules::table::{Counts, RuleSink};
use crate::rules::{By, RuleQuery, RuleTable};
use crate::runtime::Budget;

/// What the threads of a rule search share.
pub struct Shared<'a> {
    pub data: &'a Sequences,
    pub root: &'a Root,
    pub query: &'a RuleQuery,
    pub budget: &'a Budget<'a>,
    /// Whether a rule must have a lift above 1.
    pub needs_lift: bool,
    best: BestRules<'a>,
}

impl<'a> Shared<'a> {
    pub fn new(
        data: &'a Sequences,
        root: &'a Root,
        query: &'a RuleQuery,
        limits: Limits,
        budget: &'a Budget,
    ) -> Self {
        // Under a span, lift sets a short time against all time, and 1 is no natural bound. Only
        // the measures that rank by lift keep it.
        let keeps_bound = |by| limits.max_span.is_none() || matches!(by, By::Leverage | By::Lift);
        let needs_lift = query.top.is_some_and(|(_, by)| keeps_bound(by));
        Self {
            data,
            root,
            query,
            budget,
            needs_lift,
            best: BestRules::new(query, data.total(), budget),
        }
    }

    /// The number of sequences with the item of this rank.
    pub fn count_of(&self, rank: u32) -> u32 {
        self.data.counts()[self.root.codes[rank as usize] as usize]
    }
}

/// One thread's rules.
pub struct Keeper<'a> {
    shared: &'a Shared<'a>,
    pub sink: RuleSink<'a>,
    pub bar: Bar<'a>,
    recount: Recount,
    /// The codes of the two sides.
    before: Vec<u32>,
    after: Vec<u32>,
}

impl<'a> Keeper<'a> {
    pub fn new(shared: &'a Shared<'a>) -> Self {
        let (sink, bar) = (RuleSink::new(shared.budget), Bar::new(&shared.best));
        let (recount, before, after) = Default::default();
        Self { shared, sink, bar, recount, before, after }
    }

    /// Says that the rules from now on have these ranks as their first side.
    pub fn start(&mut self, before: &[u32]) {
        self.sink.next_antecedent();
        self.shared.root.spell(before, &mut self.before);
    }

    /// Judges a rule that has the count and the confidence asked for. Its sides are descending
    /// ranks, and `held` rows hold the first.
    pub fn offer(&mut self, (before, after): (&[u32], &[u32]), both: u32, held: u32) -> Flow {
        let Shared { data, root, query, budget, needs_lift, best } = self.shared;
        let consequent = match *after {
            [rank] => self.shared.count_of(rank),
            _ => self.recount.itemset(&root.table, after),
        };
        let counts = Counts { both, antecedent: held, consequent };
        root.spell(after, &mut self.after);
        if query.top.is_none() {
            return self.sink.take(&self.before, &self.after, counts);
        }
        if (!needs_lift || counts.beats(consequent, data.total()))
            && self.bar.admits(counts, before.len() + after.len())
            && self.recount.is_productive(&root.table, (before, after), counts, budget.control)?
        {
            best.offer(&self.before, &self.after, counts)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Flow<RuleTable> {
        self.shared.best.finish(&mut self.sink)?;
        self.sink.finish()
    }
}
