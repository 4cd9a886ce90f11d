//! Finds rules by walking their antecedents.
//!
//! At an antecedent's node the walk counts every other item, tail or passed, in its baskets. Those
//! are the counts of its rules, so nothing is looked up. Longer consequents are the frequent
//! itemsets of the same baskets, at the count that the confidence asks for.

use itertools::Itertools;
use rayon::prelude::*;

use super::selection::{Selector, select};
use super::{RuleQuery, RuleTable};
use crate::search::forms::root::Root;
use crate::search::walk::{Descent, Miner, Node, Passed, Walker, walk};
use crate::tidlist::Column;
use crate::{Baskets, Control, Flow};

/// The rules that match, unless there are more than `limit`.
pub fn rules(
    baskets: &Baskets,
    query: &RuleQuery,
    limit: Option<u64>,
    control: &Control,
) -> Flow<RuleTable> {
    let counts = baskets.counts();
    let items = || 0..counts.len();
    let mut query = query.clone();
    if let Ok(only) = items().filter(|&item| query.consequent[item]).exactly_one() {
        query.antecedent[only] = false;
    }
    let allowed = |item: usize| query.antecedent[item] || query.consequent[item];
    let mut usable: Vec<_> =
        items().map(|item| allowed(item) && counts[item] >= query.min_count).collect();
    keep_companions(baskets, &query.consequent, query.min_count, &mut usable);
    keep_companions(baskets, &query.antecedent, query.min_count, &mut usable);
    // Unless it decides whether a rule is kept, a consequent's count can wait until the end.
    let by_lift = query.max_consequent_size > 1 && query.min_lift.numerator > 0;
    let indexed = query.top.is_some() || by_lift;
    let indexed: Vec<_> = usable.iter().map(|&usable| usable && indexed).collect();

    // An item in every basket makes no antecedent productive, and changes no consequent's counts.
    let mut universal = Vec::new();
    for item in
        items().filter(|&item| query.top.is_some() && counts[item] as usize == baskets.len())
    {
        universal.extend((usable[item] && query.consequent[item]).then_some(item as u32));
        usable[item] = false;
    }
    let unusable: Vec<_> = items().filter(|&item| !usable[item]).map(|item| item as u32).collect();
    let root = Root::new(baskets, &[], &unusable, query.min_count);
    let apart =
        !items().any(|item| usable[item] && query.antecedent[item] && query.consequent[item]);
    select((baskets, &indexed), &query, limit, control, |selector| {
        let (antecedent, consequent, antecedent_count) = (Vec::new(), Vec::new(), u32::MAX);
        let (universal, in_consequent) = (universal.into(), false);
        let mut miner = RuleMiner {
            selector,
            universal,
            apart,
            antecedent,
            antecedent_count,
            consequent,
            in_consequent,
        };
        walk(&root, &mut miner, control)?;
        Ok(miner.selector)
    })
}

/// If few baskets hold an item of one `side`, rules out the other items that are rare in those.
fn keep_companions(baskets: &Baskets, side: &[bool], min_count: u32, usable: &mut [bool]) {
    let on_side = |&item: &u32| side[item as usize] && usable[item as usize];
    let (inside, outside): (Vec<_>, Vec<_>) =
        (0..side.len() as u32).filter(|&item| usable[item as usize]).partition(on_side);
    let reach: usize = inside.iter().map(|&item| baskets.counts()[item as usize] as usize).sum();
    if outside.is_empty() || reach > baskets.len() {
        return;
    }
    let all = (0..baskets.len() as u32).into_par_iter();
    let holding = all.filter(|&basket| baskets.row(basket as usize).iter().any(on_side));
    let counts = baskets.counts_among(&holding.collect::<Vec<_>>());
    for item in outside {
        usable[item as usize] = counts[item as usize] >= min_count;
    }
}

struct RuleMiner<'a> {
    selector: Selector<'a>,
    /// Items in every basket that are left out of the walk, and added to the best rules only.
    universal: std::sync::Arc<[u32]>,
    /// Whether no item is allowed on both sides, so that all consequents are passed items.
    apart: bool,
    /// Each side is kept in ascending order.
    antecedent: Vec<u32>,
    antecedent_count: u32,
    consequent: Vec<u32>,
    in_consequent: bool,
}

fn insert(side: &mut Vec<u32>, item: u32) -> usize {
    let at = side.iter().filter(|&&other| other < item).count();
    side.insert(at, item);
    at
}

impl<'a> RuleMiner<'a> {
    fn query(&self) -> &'a RuleQuery {
        self.selector.selection.query
    }

    /// The most items that a consequent of the current antecedent can have.
    fn consequent_room(&self) -> usize {
        let RuleQuery { max_size, max_consequent_size, .. } = *self.query();
        max_consequent_size.min(max_size - self.antecedent.len())
    }

    /// The least count of a rule with the current antecedent.
    #[inline]
    fn rule_floor(&mut self) -> u32 {
        let confident = self.query().min_confidence.least_of(self.antecedent_count);
        confident.max(self.selector.floor())
    }

    #[inline(always)]
    fn offer(&mut self, consequent: &[u32], count: u32) -> Flow {
        let kept =
            self.selector.offer(&self.antecedent, consequent, count, self.antecedent_count)?;
        if !kept || self.universal.is_empty() {
            return Ok(());
        }
        self.offer_with_universal(consequent, count)
    }

    /// These rules come best first, so the first that is refused ends them.
    #[cold]
    fn offer_with_universal(&mut self, consequent: &[u32], count: u32) -> Flow {
        for size in 1..=self.universal.len().min(self.consequent_room() - consequent.len()) {
            for extra in self.universal.iter().combinations(size) {
                let longer: Vec<_> = itertools::merge(consequent, extra).copied().collect();
                if !self.selector.offer(&self.antecedent, &longer, count, self.antecedent_count)? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Counts the node's other items, and tells whether one of them can be a consequent.
    #[inline]
    fn count(&self, walker: &mut Walker, node: Node, floor: u32) -> bool {
        walker.enter(node, floor);
        walker.count_passed(node, floor);
        match self.apart {
            true if walker.passed.is_empty() => return false,
            true => walker.count_tail_beside_passed(node, floor),
            false => walker.count_tail(node, floor),
        }
        true
    }

    fn visit_root(&mut self, walker: &mut Walker, node: Node) -> Flow {
        let query = self.query();
        walker.enter(node, query.min_count);
        walker.count_tail(node, query.min_count);
        walker.passed.extend(&walker.tail);
        walker.passed.retain(|column| !query.antecedent[column.item as usize]);
        walker.tail.retain(|column| query.antecedent[column.item as usize]);
        self.extend_antecedent(walker, node)
    }

    fn visit_antecedent(&mut self, walker: &mut Walker, node: Node) -> Flow {
        let (query, floor, rule_floor) = (self.query(), self.selector.floor(), self.rule_floor());
        let last = self.antecedent.len() + 1 == query.max_size || node.candidates().is_empty();
        if !self.count(walker, node, if last { rule_floor } else { floor }) {
            return Ok(());
        }
        self.selector.sink.next_antecedent();
        let confident =
            |column: &Column| column.count >= rule_floor && query.consequent[column.item as usize];
        let others =
            || walker.tail.iter().chain(walker.passed.iter()).filter(|column| confident(column));
        if self.consequent_room() == 1 || others().nth(1).is_none() {
            for columns in [&walker.tail, &walker.passed] {
                for column in columns.iter() {
                    if confident(column) {
                        self.offer(&[column.item], column.count)?;
                    }
                }
            }
        } else {
            let memo = &self.selector.selection.memo;
            if query.top.is_some() && !memo.is_generator(&self.antecedent, node.count) {
                return Ok(());
            }
            walker.tail.extend(&walker.passed);
            walker.passed.clear();
            walker.tail.retain(confident);
            self.in_consequent = true;
            walker.descend(self, node, Descent::sorted(rule_floor, self.consequent_room()))?;
            self.in_consequent = false;
            if !last {
                self.count(walker, node, floor);
            }
        }
        if last { Ok(()) } else { self.extend_antecedent(walker, node) }
    }

    fn extend_antecedent(&mut self, walker: &mut Walker, node: Node) -> Flow {
        let (query, size) = (self.query(), self.antecedent.len());
        let single = query.max_consequent_size == 1;
        if query.top.is_some() && single {
            // Such an item is no productive rule's consequent, or part of its antecedent, below.
            walker.tail.retain(|column| column.count < node.count);
            walker.passed.retain(|column| column.count < node.count);
        }
        if walker.tail.is_empty() || size + 2 > query.max_size {
            return Ok(());
        }
        let counts = self.selector.selection.baskets.counts();
        let promising = |column: &Column| {
            let own = single.then(|| counts[column.item as usize]);
            query.consequent[column.item as usize]
                && self.selector.could_rank(column.count, own, size + 2)
        };
        walker.passed.retain(promising);
        if walker.passed.is_empty() && !walker.tail.iter().any(promising) {
            return Ok(());
        }
        let descent = Descent::sorted(self.selector.floor(), query.max_size - size - 1);
        walker.descend(self, node, descent)
    }

    fn visit_consequent(&mut self, walker: &mut Walker, node: Node) -> Flow {
        let (floor, size) = (self.rule_floor(), self.antecedent.len() + self.consequent.len());
        let consequent = std::mem::take(&mut self.consequent);
        self.offer(&consequent, node.count)?;
        self.consequent = consequent;
        let levels = self.consequent_room() - self.consequent.len();
        if levels == 0
            || node.candidates().is_empty()
            || !self.selector.could_rank(node.count, None, size + 1)
        {
            return Ok(());
        }
        walker.enter(node, floor);
        walker.count_tail(node, floor);
        if walker.tail.is_empty() {
            return Ok(());
        }
        walker.descend(self, node, Descent::sorted(floor, levels))
    }
}

impl Miner for RuleMiner<'_> {
    fn passed(&self) -> Passed {
        match self.in_consequent {
            true => Passed::Nothing,
            false => Passed::Counts,
        }
    }

    fn visit(&mut self, walker: &mut Walker, node: Node) -> Flow {
        let Some(item) = node.item else {
            return self.visit_root(walker, node);
        };
        let parent_count = self.antecedent_count;
        let redundant = self.query().top.is_some() && node.count == parent_count;
        if node.count < self.selector.floor() {
            return Ok(());
        } else if self.in_consequent {
            let at = insert(&mut self.consequent, item);
            self.visit_consequent(walker, node)?;
            self.consequent.remove(at);
        } else if !redundant {
            let at = insert(&mut self.antecedent, item);
            self.antecedent_count = node.count;
            self.visit_antecedent(walker, node)?;
            self.antecedent_count = parent_count;
            self.antecedent.remove(at);
        }
        Ok(())
    }

    fn fork(&self) -> Self {
        Self {
            selector: Selector::new(self.selector.selection),
            universal: self.universal.clone(),
            antecedent: self.antecedent.clone(),
            consequent: self.consequent.clone(),
            ..*self
        }
    }

    fn join(&mut self, later: Self) {
        self.selector.sink.join(later.selector.sink);
    }
}
