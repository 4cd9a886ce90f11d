//! Applies the thresholds to candidate rules, and keeps all that pass or the best.

use std::cmp::{Ordering, Reverse};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::table::{Counts, RuleSink, UNCOUNTED};
use super::{By, RuleQuery, RuleTable};
use crate::count::memo::Memo;
use crate::data::baskets::partition_point;
use crate::runtime::Budget;
use crate::sink::Best;
use crate::{Baskets, Control, Flow, Index};

/// A fraction that orders rules as their measure does.
#[derive(Clone, Copy)]
struct Score(u64, u64);

impl Ord for Score {
    fn cmp(&self, other: &Self) -> Ordering {
        let cross = |a: &Self, b: &Self| u128::from(a.0) * u128::from(b.1);
        cross(self, other).cmp(&cross(other, self))
    }
}

impl PartialOrd for Score {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Score {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Score {}

/// A rule's score and its number of items. Smaller is better.
type Standing = (Reverse<Score>, usize);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ranked {
    standing: Standing,
    antecedent: Vec<u32>,
    consequent: Vec<u32>,
    counts: Counts,
}

/// What all threads of a rule search share.
pub struct Court<'a> {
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
pub fn judged(
    (baskets, indexed): (&Baskets, &[bool]),
    query: &RuleQuery,
    limit: Option<u64>,
    control: &Control,
    search: impl for<'c> FnOnce(Judge<'c>) -> Flow<Judge<'c>>,
) -> Flow<RuleTable> {
    assert!(query.min_count >= 1);
    let index = Index::new(baskets, indexed, control)?;
    let budget = &Budget::new(limit, control);
    let best = Best::new(query.top.map_or(0, |it| it.0), budget);
    let (memo, version) = (Memo::new(&index), AtomicU64::new(0));
    let has_index = indexed.contains(&true);
    let court = Court { baskets, query, memo, has_index, budget, best, version };
    let mut passed = search(Judge::new(&court))?.sink.finish()?;
    if query.top.is_none() {
        passed.count_consequents(baskets, control)?;
        return Ok(passed);
    }
    let mut sink = RuleSink::new(budget);
    for rule in court.best.finish() {
        sink.next_antecedent();
        sink.take(&rule.antecedent, &rule.consequent, rule.counts)?;
    }
    sink.finish()
}

/// One thread's view of the court.
pub struct Judge<'a> {
    pub court: &'a Court<'a>,
    pub sink: RuleSink<'a>,
    /// The standing to beat, as of `version`.
    bar: Option<Standing>,
    version: u64,
    floor: u32,
}

impl<'a> Judge<'a> {
    pub fn new(court: &'a Court<'a>) -> Self {
        let (sink, floor) = (RuleSink::new(court.budget), court.query.min_count);
        Self { court, sink, bar: None, version: 0, floor }
    }

    fn total(&self) -> u64 {
        self.court.baskets.total().into()
    }

    /// The count below which no rule is wanted any more.
    #[inline]
    pub fn floor(&mut self) -> u32 {
        let version = self.court.version.load(Relaxed);
        if version != self.version {
            self.version = version;
            self.bar = self.court.best.worst(|worst| worst.standing);
            let counts = self.floor as usize..self.total() as usize;
            let floor = partition_point(counts, |count| !self.hopeful(count as u32, None, 2));
            self.floor = floor as u32;
        }
        self.floor
    }

    fn score(&self, by: By, counts: Counts) -> Score {
        let [both, antecedent, consequent] =
            [counts.both, counts.antecedent, counts.consequent].map(u64::from);
        match by {
            // No productive rule has a negative leverage.
            By::Leverage => Score((self.total() * both).saturating_sub(antecedent * consequent), 1),
            By::Support => Score(both, 1),
            By::Confidence => Score(both, antecedent),
            By::Lift => Score(both, antecedent * consequent),
        }
    }

    /// Whether a rule of at least `size` items, in at most `count` baskets, could be among the
    /// best. `consequent` is the count of its consequent, if that is known.
    #[inline]
    pub fn hopeful(&self, count: u32, consequent: Option<u32>, size: usize) -> bool {
        let (Some(bar), Some((_, by))) = (self.bar, self.court.query.top) else {
            return true;
        };
        // At best the rule always holds, and a consequent not yet known is never seen without it.
        let both = match (by, consequent) {
            (By::Leverage, None) => count.min((self.total() / 2) as u32),
            (By::Lift, None) => self.court.query.min_count,
            _ => count,
        };
        let counts = Counts { both, antecedent: both, consequent: consequent.unwrap_or(both) };
        (Reverse(self.score(by, counts)), size) <= bar
    }

    /// Judges a rule that has the count and the confidence asked for, and tells whether it was
    /// kept. Each side is in ascending order.
    #[inline(always)]
    pub fn offer(
        &mut self,
        antecedent: &[u32],
        consequent: &[u32],
        both: u32,
        of: u32,
    ) -> Flow<bool> {
        let Court { baskets, query, memo, .. } = self.court;
        let consequent_count = match *consequent {
            [item] => baskets.counts()[item as usize],
            _ if self.court.has_index => memo.count(consequent),
            _ => UNCOUNTED,
        };
        let expected = u64::from(of) * u64::from(consequent_count);
        if !query.min_lift.admits(u64::from(both) * self.total(), expected) {
            return Ok(false);
        }
        let counts = Counts { both, antecedent: of, consequent: consequent_count };
        match query.top {
            None => self.sink.take(antecedent, consequent, counts).map(|()| true),
            Some(_) if u64::from(both) * self.total() <= expected => Ok(false),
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
        let Court { memo, best, version, budget, .. } = self.court;
        let size = antecedent.len() + consequent.len();
        let standing = (Reverse(self.score(by, counts)), size);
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
