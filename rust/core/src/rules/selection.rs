//! Applies the thresholds to candidate rules, and keeps all that pass or the best.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::ranking::{Standing, standing};
use super::table::{Counts, RuleSink, UNCOUNTED};
use super::{By, RuleQuery, RuleTable};
use crate::count::memo::Memo;
use crate::data::baskets::partition_point;
use crate::runtime::Budget;
use crate::sink::Best;
use crate::{Baskets, Control, Flow, Index};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ranked {
    standing: Standing,
    antecedent: Vec<u32>,
    consequent: Vec<u32>,
    counts: Counts,
}

/// What all threads of a rule search share.
pub struct Selection<'a> {
    pub baskets: &'a Baskets,
    pub query: &'a RuleQuery,
    pub memo: Memo<'a>,
    has_index: bool,
    budget: &'a Budget<'a>,
    best: Best<'a, Ranked>,
    /// Changes whenever the rule to beat does.
    version: AtomicU64,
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
    let best = Best::new(query.top.map_or(0, |(top, _)| top), budget);
    let (memo, version) = (Memo::new(&index), AtomicU64::new(0));
    let has_index = indexed.contains(&true);
    let selection = Selection { baskets, query, memo, has_index, budget, best, version };
    let mut passed = search(Selector::new(&selection))?.sink.finish()?;
    if query.top.is_none() {
        passed.count_consequents(baskets, control)?;
        return Ok(passed);
    }
    let mut sink = RuleSink::new(budget);
    for rule in selection.best.finish() {
        sink.next_antecedent();
        sink.take(&rule.antecedent, &rule.consequent, rule.counts)?;
    }
    sink.finish()
}

/// One thread's part in a [`Selection`].
pub struct Selector<'a> {
    pub selection: &'a Selection<'a>,
    pub sink: RuleSink<'a>,
    /// The standing to beat, as of `version`.
    bar: Option<Standing>,
    version: u64,
    floor: u32,
}

impl<'a> Selector<'a> {
    pub fn new(selection: &'a Selection<'a>) -> Self {
        let (sink, floor) = (RuleSink::new(selection.budget), selection.query.min_count);
        Self { selection, sink, bar: None, version: 0, floor }
    }

    fn total(&self) -> u64 {
        self.selection.baskets.total().into()
    }

    /// The count below which no rule is wanted any more.
    #[inline]
    pub fn floor(&mut self) -> u32 {
        let version = self.selection.version.load(Relaxed);
        if version != self.version {
            self.version = version;
            self.bar = self.selection.best.worst(|worst| worst.standing);
            let counts = self.floor as usize..self.total() as usize;
            let floor = partition_point(counts, |count| !self.could_rank(count as u32, None, 2));
            self.floor = floor as u32;
        }
        self.floor
    }

    /// Whether a rule of at least `size` items, in at most `count` baskets, could be among the
    /// best. `consequent` is the count of its consequent, if that is known.
    #[inline]
    pub fn could_rank(&self, count: u32, consequent: Option<u32>, size: usize) -> bool {
        let (Some(bar), Some((_, by))) = (self.bar, self.selection.query.top) else {
            return true;
        };
        // At best the rule always holds, and a consequent not yet known is never seen without it.
        let both = match (by, consequent) {
            (By::Leverage, None) => count.min((self.total() / 2) as u32),
            (By::Lift, None) => self.selection.query.min_count,
            _ => count,
        };
        let counts = Counts { both, antecedent: both, consequent: consequent.unwrap_or(both) };
        standing(by, counts, self.total(), size) <= bar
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
            Some((_, by)) => self.rank(antecedent, consequent, counts, by),
        }
    }

    #[inline(never)]
    fn rank(
        &mut self,
        antecedent: &[u32],
        consequent: &[u32],
        counts: Counts,
        by: By,
    ) -> Flow<bool> {
        let Selection { memo, best, version, budget, .. } = self.selection;
        let size = antecedent.len() + consequent.len();
        let standing = standing(by, counts, self.total(), size);
        let (sides, confidence) = ((antecedent, consequent), (counts.both, counts.antecedent));
        if counts.both < self.floor()
            || self.bar.is_some_and(|bar| standing > bar)
            || (antecedent.len() > 1 && !memo.is_productive(sides, confidence, budget.control)?)
        {
            return Ok(false);
        }
        let (antecedent, consequent) = (antecedent.to_vec(), consequent.to_vec());
        let rule = Ranked { standing, antecedent, consequent, counts };
        best.offer(rule, size, |_| _ = version.fetch_add(1, Relaxed))
    }
}
