//! The best rules so far, and what a rule must reach to be among them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::ranking::{Standing, standing};
use super::table::{Counts, RuleSink};
use super::{By, RuleQuery};
use crate::Flow;
use crate::data::baskets::partition_point;
use crate::runtime::Budget;
use crate::sink::Best;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ranked {
    standing: Standing,
    antecedent: Vec<u32>,
    consequent: Vec<u32>,
    counts: Counts,
}

/// What the threads share. If the query has no `top`, it stays empty and bars nothing.
pub struct BestRules<'a> {
    best: Best<'a, Ranked>,
    by: By,
    min_count: u32,
    total: u32,
    /// Changes whenever the rule to beat does.
    version: AtomicU64,
}

impl<'a> BestRules<'a> {
    pub fn new(query: &RuleQuery, total: u32, budget: &'a Budget) -> Self {
        let (top, by) = query.top.unwrap_or((0, By::Support));
        let (best, version) = (Best::new(top, budget), AtomicU64::new(0));
        Self { best, by, min_count: query.min_count, total, version }
    }

    #[inline]
    fn standing(&self, counts: Counts, size: usize) -> Standing {
        standing(self.by, counts, self.total.into(), size)
    }

    /// Offers a rule whose sides are in ascending order, and tells whether it was taken.
    pub fn offer(&self, antecedent: &[u32], consequent: &[u32], counts: Counts) -> Flow<bool> {
        let size = antecedent.len() + consequent.len();
        let (antecedent, consequent) = (antecedent.to_vec(), consequent.to_vec());
        let rule = Ranked { standing: self.standing(counts, size), antecedent, consequent, counts };
        self.best.offer(rule, size, |_| _ = self.version.fetch_add(1, Relaxed))
    }

    /// Hands the rules to the sink, best first.
    pub fn finish(&self, sink: &mut RuleSink) -> Flow {
        self.best.finish().into_iter().try_for_each(|rule| {
            sink.next_antecedent();
            sink.take(&rule.antecedent, &rule.consequent, rule.counts)
        })
    }
}

/// One thread's view of the rule to beat, as of its last call of [`Self::floor`].
pub struct Bar<'a> {
    rules: &'a BestRules<'a>,
    to_beat: Option<Standing>,
    version: u64,
    floor: u32,
}

impl<'a> Bar<'a> {
    pub fn new(rules: &'a BestRules<'a>) -> Self {
        Self { rules, to_beat: None, version: 0, floor: rules.min_count }
    }

    /// The count below which no rule is wanted any more.
    #[inline]
    pub fn floor(&mut self) -> u32 {
        let version = self.rules.version.load(Relaxed);
        if version != self.version {
            self.version = version;
            self.to_beat = self.rules.best.worst(|worst| worst.standing);
            let counts = self.floor as usize..self.rules.total as usize;
            let floor = partition_point(counts, |count| !self.could_rank(count as u32, None, 2));
            self.floor = floor as u32;
        }
        self.floor
    }

    /// Whether a rule of at least `size` items, with at most this count, could be among the best.
    /// `consequent` is the count of its consequent, if that is known.
    #[inline]
    pub fn could_rank(&self, count: u32, consequent: Option<u32>, size: usize) -> bool {
        self.to_beat.is_none_or(|to_beat| {
            // At best the rule always holds, and an unknown consequent is never seen without it.
            let both = match (self.rules.by, consequent) {
                (By::Leverage, None) => count.min(self.rules.total / 2),
                (By::Lift, None) => self.rules.min_count,
                _ => count,
            };
            let counts = Counts { both, antecedent: both, consequent: consequent.unwrap_or(both) };
            self.rules.standing(counts, size) <= to_beat
        })
    }

    /// Whether a rule with these counts and `size` items could be among the best.
    pub fn admits(&mut self, counts: Counts, size: usize) -> bool {
        counts.both >= self.floor()
            && self.to_beat.is_none_or(|to_beat| self.rules.standing(counts, size) <= to_beat)
    }
}
