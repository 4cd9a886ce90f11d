//! Correlated itemsets: CosMiner (Wu, Zhu, Liu and Xia, 2012), for any mean of the item counts.
//!
//! Appending an item at least as frequent as all present never lowers a mean of their counts, so
//! it never raises the measure. Itemsets therefore grow strictly in the SA-SET order, and a node
//! that fails cuts its subtree.

use super::walk::{Descent, Miner, Node, Passed, Walker};
use super::{Correlation, Kind, Sizes};
use crate::data::baskets::partition_point;
use crate::mean::ROUNDING;
use crate::sink::{Path, Sink};
use crate::{Baskets, Flow, Mean};

/// What gives every mean of the counts of the path's items.
#[derive(Clone, Copy, Default)]
struct Sums {
    size: f64,
    logarithms: f64,
    reciprocals: f64,
    least: f64,
    most: f64,
}

impl Sums {
    #[inline]
    fn mean(&self, mean: Mean) -> f64 {
        match mean {
            Mean::Geometric => (self.logarithms / self.size).exp(),
            Mean::Maximum => self.most,
            Mean::Harmonic => self.size / self.reciprocals,
            Mean::Minimum => self.least,
        }
    }
}

/// What all threads of a search share.
pub struct Setting<'a> {
    baskets: &'a Baskets,
    correlation: &'a Correlation,
    logarithms: Vec<f64>,
    /// The items that every result holds, in the SA-SET order.
    required: Vec<u32>,
    closed: bool,
    min_count: u32,
    sizes: Sizes,
}

impl<'a> Setting<'a> {
    pub fn new(baskets: &'a Baskets, query: &super::Query, correlation: &'a Correlation) -> Self {
        let mut required = query.containing.clone();
        required.sort_unstable_by_key(|&item| baskets.rank(item));
        required.dedup();
        Self {
            baskets,
            correlation,
            logarithms: baskets.counts().iter().map(|&count| f64::from(count).ln()).collect(),
            required,
            closed: query.kind != Kind::All,
            min_count: query.min_count,
            sizes: query.sizes,
        }
    }

    #[inline]
    fn add(&self, sums: Sums, item: u32) -> Sums {
        let count = f64::from(self.baskets.counts()[item as usize]);
        Sums {
            size: sums.size + 1.0,
            logarithms: sums.logarithms + self.logarithms[item as usize],
            reciprocals: sums.reciprocals + count.recip(),
            least: if sums.size == 0.0 { count } else { sums.least.min(count) },
            most: sums.most.max(count),
        }
    }

    #[inline]
    fn add_all(&self, sums: Sums, items: &[u32]) -> Sums {
        items.iter().fold(sums, |sums, &item| self.add(sums, item))
    }

    /// How many of `items`, which are in the SA-SET order, come before `item`.
    #[inline]
    fn before(&self, items: &[u32], item: u32) -> usize {
        items.partition_point(|&other| self.baskets.rank(other) < self.baskets.rank(item))
    }
}

pub struct Correlated<'a, S> {
    setting: &'a Setting<'a>,
    path: Path,
    sums: Sums,
    /// From `next_pending` on: items in all of the node's baskets that come after the path's, in
    /// order. No result skips one, so they join the path as the walk passes their place.
    pending: Vec<u32>,
    next_pending: usize,
    pub sink: S,
    /// The number of nodes whose measure was computed.
    pub visited: u64,
}

impl<'a, S: Sink> Correlated<'a, S> {
    pub fn new(setting: &'a Setting, sink: S) -> Self {
        Self {
            setting,
            path: Path::default(),
            sums: Sums::default(),
            pending: setting.required.clone(),
            next_pending: 0,
            sink,
            visited: 0,
        }
    }

    fn pending(&self) -> &[u32] {
        &self.pending[self.next_pending..]
    }

    #[inline]
    fn push(&mut self, item: u32) {
        self.path.push(item);
        self.sums = self.setting.add(self.sums, item);
    }

    /// The count that the thresholds ask of an itemset, to within rounding.
    #[inline]
    fn needed(&self, sums: Sums) -> f64 {
        let thresholds = self.setting.correlation.thresholds.iter();
        let needs = thresholds.map(|&(mean, least)| least.to_f64() * sums.mean(mean));
        needs.fold(0.0, f64::max)
    }

    /// A count below which neither that itemset nor any extension of it is wanted.
    #[inline]
    fn floor(&self, sums: Sums) -> u32 {
        let mut needed = self.needed(sums);
        if self.sink.cosine_floor() > 0.0 {
            needed = needed.max(self.sink.cosine_floor() * sums.mean(Mean::Geometric));
        }
        let floor = ((needed * (1.0 - ROUNDING)) as u32).saturating_add(1);
        floor.max(self.setting.min_count)
    }

    /// Whether the path and the first `more` pending items pass, in `count` baskets.
    #[inline]
    fn passes(&self, more: usize, count: u32) -> bool {
        let more = &self.pending()[..more];
        let needed = self.needed(self.setting.add_all(self.sums, more));
        if (f64::from(count) - needed).abs() > ROUNDING * needed {
            return f64::from(count) > needed;
        }
        let items = self.path.items().chain(more.iter().copied());
        let counts = items.map(|item| self.setting.baskets.counts()[item as usize]);
        let counts: Vec<_> = counts.collect();
        let mut thresholds = self.setting.correlation.thresholds.iter();
        thresholds.all(|&(mean, least)| mean.reaches(least, count, &counts))
    }

    /// Hands the node's result, if it has one, to the sink. The path itself passes.
    fn report(&mut self, count: u32) -> Flow {
        let pending = self.pending().len();
        if pending == 0 {
            return self.sink.take(&mut self.path, count);
        }
        let passing = partition_point(0..pending, |last| self.passes(last + 1, count));
        let left_out = &self.pending()[passing..];
        let last_required = self.setting.required.last();
        if last_required.is_some_and(|last| left_out.contains(last)) {
            return Ok(());
        }
        let mark = self.path.enter(None);
        let joining = &self.pending[self.next_pending..][..passing];
        joining.iter().for_each(|&item| self.path.push(item));
        self.sink.take(&mut self.path, count)?;
        self.path.leave(mark);
        Ok(())
    }

    /// The first column of the tail that is within the upper bound, unless no child passes.
    ///
    /// A child has at most its parent's count, while the count needed rises along the siblings.
    fn first_child(&mut self, walker: &Walker, node: Node) -> Option<usize> {
        let (setting, mut sums, mut joined) = (self.setting, self.sums, 0);
        let mut child_floor = |item: u32| {
            let before = setting.before(self.pending(), item);
            sums = setting.add_all(sums, &self.pending()[joined..before]);
            joined = before;
            self.floor(setting.add(sums, item))
        };
        // Siblings past the first that passes are left for their own visits to judge.
        let tail = &walker.tail[..];
        let mut failed = 0;
        let passing = tail.iter().rev().find_map(|column| {
            let floor = child_floor(column.item);
            if floor > node.count && setting.correlation.upper_bound {
                return Some(false);
            }
            failed += 1;
            (column.count >= floor).then_some(true)
        });
        if passing != Some(true) {
            self.visited += failed;
            return None;
        }
        let beyond = |at: usize| {
            let joining = &self.pending()[..setting.before(self.pending(), tail[at].item)];
            let sums = setting.add(setting.add_all(self.sums, joining), tail[at].item);
            self.floor(sums) > node.count
        };
        let bounded = setting.correlation.upper_bound && beyond(0);
        Some(if bounded { partition_point(0..tail.len(), beyond) } else { 0 })
    }

    /// Whether a longer itemset could pass once the required items join it. Each of those lowers
    /// the measure, and the most that offsets this is to add the rarest items of the tail.
    fn can_bear_required(&self, walker: &Walker, node: Node, levels: usize) -> bool {
        if self.pending().is_empty() {
            return true;
        }
        let mut sums = self.setting.add_all(self.sums, self.pending());
        let room = levels.saturating_sub(self.pending().len());
        walker.tail.iter().rev().take(room).any(|column| {
            sums = self.setting.add(sums, column.item);
            self.floor(sums) <= node.count
        })
    }

    fn expand(&mut self, walker: &mut Walker, node: Node) -> Flow {
        let Setting { closed, sizes, baskets, correlation, .. } = *self.setting;
        let at_root = node.item.is_none();
        if !at_root && (!self.passes(0, node.count) || !self.sink.wants(&self.path, node.count)) {
            return Ok(());
        }
        // Every longer result has a next item, which is at least as frequent as the rarest left.
        let next = node.candidates().last().map(|column| column.item);
        let next = next.into_iter().chain(self.pending().first().copied());
        let floor = match next.min_by_key(|&item| baskets.rank(item)) {
            Some(next) if !at_root => self.floor(self.setting.add(self.sums, next)),
            _ => self.setting.min_count,
        };
        let levels = sizes.max.saturating_sub(self.path.len());
        let extensible = levels > 0
            && !node.candidates().is_empty()
            && (floor <= node.count || !correlation.upper_bound);
        if !extensible && !closed {
            return self.report(node.count);
        }

        if !closed {
            walker.enter(node, floor.min(node.count));
        } else if !walker.enter_if_closed(node, floor.min(node.count)) {
            return Ok(());
        }
        walker.count_tail(node, floor.min(node.count));
        if closed {
            let start = self.pending.len();
            self.pending.extend_from_within(self.next_pending..);
            self.next_pending = start;
            walker.take_perfect(node, |item| self.pending.push(item));
            self.pending[start..].sort_by_key(|&item| baskets.rank(item));
        }
        self.report(node.count)?;
        let extensible = extensible && (closed || self.can_bear_required(walker, node, levels));
        let first_child = extensible.then(|| self.first_child(walker, node));
        let Some(first_child) = first_child.flatten() else {
            return Ok(());
        };
        if closed {
            walker.count_passed(node, floor);
        }
        // Only many rare items make up for a frequent required one. Going deep at once finds such
        // itemsets first; otherwise the threshold creeps up through their countless subsets.
        let backwards = !self.setting.required.is_empty() && self.sink.takes_any_order();
        let descent = Descent { floor, levels, first_child, reorder: false, backwards };
        walker.descend(self, node, descent)
    }
}

impl<S: Sink> Miner for Correlated<'_, S> {
    fn passed(&self) -> Passed {
        match self.setting.closed {
            true => Passed::Closure,
            false => Passed::Nothing,
        }
    }

    fn visit(&mut self, walker: &mut Walker, node: Node) -> Flow {
        let reach = self.path.len() + self.pending().len() + 1 + node.candidates().len();
        if reach < self.setting.sizes.min || node.count < self.setting.min_count {
            return Ok(());
        }
        let mark = self.path.enter(None);
        let (sums, pending, next_pending) = (self.sums, self.pending.len(), self.next_pending);
        if let Some(item) = node.item {
            self.visited += 1;
            for _ in 0..self.setting.before(self.pending(), item) {
                self.push(self.pending[self.next_pending]);
                self.next_pending += 1;
            }
            self.push(item);
        }
        self.expand(walker, node)?;
        self.path.leave(mark);
        self.pending.truncate(pending);
        (self.sums, self.next_pending) = (sums, next_pending);
        Ok(())
    }

    fn can_fork(&self) -> bool {
        self.sink.can_fork()
    }

    fn fork(&self) -> Self {
        Self {
            path: self.path.clone(),
            pending: self.pending().to_vec(),
            next_pending: 0,
            sink: self.sink.fork(),
            visited: 0,
            ..*self
        }
    }

    fn join(&mut self, later: Self) {
        self.sink.join(later.sink);
        self.visited += later.visited;
    }
}
