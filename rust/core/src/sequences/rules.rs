//! The search for sequential rules.
//!
//! A node is the first side of some rules, an itemset in any order. The items that can follow its
//! ends are its rules, and the items around them are its children. Longer second sides are a search
//! of their own among the same ends.

use itertools::Itertools;

use super::ends::{End, Ends, Node, Reach};
use super::keeper::{Keeper, Shared};
use super::table::Root;
use super::tally::{Scratch, Tally};
use super::{GUARD_EVERY, Limits, Sequences};
use crate::rules::{RuleQuery, RuleTable};
use crate::runtime::Budget;
use crate::runtime::share::{Fork, visit_shared, with_stack};
use crate::{Control, Flow};

/// The rules that match the query, whose antecedents come before their consequents. With more than
/// `limit`, the call is stopped.
///
/// # Panics
/// If there is a longest gap or a least lift.
pub fn rules(
    data: &Sequences,
    query: &RuleQuery,
    limits: Limits,
    limit: Option<u64>,
    control: &Control,
) -> Flow<RuleTable> {
    assert!(query.min_count >= 1 && limits.max_gap.is_none() && query.min_lift.numerator == 0);
    let keeps_item = |code: u32| {
        let code = code as usize;
        data.counts()[code] >= query.min_count && (query.antecedent[code] || query.consequent[code])
    };
    let root = &Root::new(data, limits, keeps_item, |_, _| true, control)?;
    let allowed = |side: &[bool]| {
        let ranks = (0..).zip(&root.codes).filter(|&(_, &code)| side[code as usize]);
        ranks.map(|(rank, _)| rank).collect::<Vec<u32>>()
    };
    let budget = &Budget::new(limit, control);
    let shared = Shared::new(data, root, query, limits, budget);
    let mut worker = Worker::new(&shared, Vec::new());
    let (before, mut after) = (allowed(&query.antecedent), allowed(&query.consequent));
    if shared.needs_lift && worker.drops_consequents() {
        // Nothing makes an item that all have more likely.
        after.retain(|&rank| shared.count_of(rank) < data.total());
    }
    worker.descend((&root.table, &Ends::of_heads(&root.table)), &before, &after)?;
    worker.keeper.finish()
}

struct Worker<'a> {
    shared: &'a Shared<'a>,
    /// The ranks of the two sides, in descending order.
    before: Vec<u32>,
    after: Vec<u32>,
    keeper: Keeper<'a>,
    scratch: Scratch,
    positions: Vec<u32>,
    spare_tallies: Vec<Tally>,
    spare_ends: Vec<Ends>,
}

impl Fork for Worker<'_> {
    fn fork(&self) -> Self {
        Self::new(self.shared, self.before.clone())
    }

    fn join(&mut self, later: Self) {
        self.keeper.sink.join(later.keeper.sink);
    }
}

impl<'a> Worker<'a> {
    fn new(shared: &'a Shared<'a>, before: Vec<u32>) -> Self {
        let (after, scratch, positions, spare_tallies, spare_ends) = Default::default();
        let keeper = Keeper::new(shared);
        Self { shared, before, after, keeper, scratch, positions, spare_tallies, spare_ends }
    }

    /// Whether only the best rules are wanted, and an item's own rules say all about its chances.
    fn drops_consequents(&self) -> bool {
        self.shared.query.top.is_some() && self.shared.query.max_consequent_size == 1
    }

    fn count(&mut self, node: Node, reach: Reach, candidates: &[u32], floor: u32) -> Flow<Tally> {
        let mut tally = self.spare_tallies.pop().unwrap_or_default();
        tally.count(
            node,
            reach,
            candidates,
            floor,
            &mut self.scratch,
            self.shared.budget.control,
        )?;
        Ok(tally)
    }

    fn locate(&mut self, node: Node, tally: &mut Tally) -> Flow {
        let first_only = !node.0.limits.has_maximum();
        tally.locate(node, first_only, &mut self.scratch, self.shared.budget.control)
    }

    fn list_positions(&mut self, node: Node, tally: &Tally, child: usize) {
        self.positions.clear();
        tally.places(node, child, |_, at| self.positions.push(at));
    }

    /// Visits the node of `before`, whose last item is `newest`. It may get the items of `tail`, and
    /// be followed by those of `consequents`.
    fn visit(&mut self, node: Node, newest: u32, tail: &[u32], consequents: &[u32]) -> Flow {
        let (shared, held) = (self.shared, node.1.count() as u32);
        let floor = self.keeper.bar.floor();
        let mut later = self.count(node, Reach::Later, consequents, floor)?;
        later.retain(|item, _| item != newest);
        if !later.items.is_empty() {
            self.keeper.start(&self.before);
            self.offer_rules(node, &mut later, held)?;
        }
        if self.drops_consequents() {
            // No longer first side beats a rule that always holds.
            let size = self.before.len() + 2;
            later.retain(|item, count| {
                let alone = shared.count_of(node.0.ranks[item as usize]);
                count < held && self.keeper.bar.could_rank(count, Some(alone), size)
            });
        }
        if self.before.len().is_multiple_of(GUARD_EVERY) {
            shared.budget.control.afford((self.before.len() * later.bytes()) as u64)?;
            with_stack(|| self.descend(node, tail, &later.items))?;
        } else {
            self.descend(node, tail, &later.items)?;
        }
        self.spare_tallies.push(later);
        Ok(())
    }

    /// Offers the rules whose second side is `after` with one or more of the tally's items.
    fn offer_rules(&mut self, node: Node, tally: &mut Tally, held: u32) -> Flow {
        let query = self.shared.query;
        let least = query.min_confidence.least_of(held);
        let size = self.before.len() + self.after.len() + 1;
        let goes_on = self.after.len() + 1 < query.max_consequent_size && size < query.max_size;
        if goes_on {
            self.locate(node, tally)?;
        }
        for child in (0..tally.items.len()).filter(|&child| tally.counts[child] >= least) {
            let count = tally.counts[child];
            self.after.push(node.0.ranks[tally.items[child] as usize]);
            self.keeper.offer((&self.before, &self.after), count, held)?;
            if goes_on && child > 0 && self.keeper.bar.could_rank(count, None, size + 1) {
                self.list_positions(node, tally, child);
                let mut own = self.spare_ends.pop().unwrap_or_default();
                own.followed(node.0, node.1, &self.positions);
                let floor = self.keeper.bar.floor().max(least);
                let mut more =
                    self.count((node.0, &own), Reach::Later, &tally.items[..child], floor)?;
                with_stack(|| self.offer_rules((node.0, &own), &mut more, held))?;
                self.spare_tallies.push(more);
                self.spare_ends.push(own);
            }
            self.after.pop();
        }
        Ok(())
    }

    /// Visits the children of a node, in a narrower table if that pays.
    fn descend(&mut self, node: Node, tail: &[u32], consequents: &[u32]) -> Flow {
        let (Shared { query, budget, .. }, (table, ends)) = (self.shared, node);
        if consequents.is_empty() || self.before.len() + 2 > query.max_size {
            return Ok(());
        }
        let floor = self.keeper.bar.floor();
        let mut around = self.count(node, Reach::Around, tail, floor)?;
        if self.shared.needs_lift && !table.limits.has_maximum() {
            // An item in all the node's sequences can only lower the confidence of a rule.
            let held =
                if self.before.is_empty() { self.shared.data.total() } else { ends.count() as u32 };
            around.retain(|_, count| count < held);
        }
        let words = consequents.chunk_by(|first, second| first / 64 == second / 64).count();
        let items = || around.items.iter().merge(consequents).dedup().copied();
        if self.before.is_empty()
            || !table.is_worth_narrowing(items().count(), ends.count(), around.work(), words)
        {
            self.visit_children(node, &mut around, consequents)?;
        } else {
            let (items, recode) = (items().collect_vec(), &mut self.scratch.recode);
            let (narrow, ends) =
                &table.narrowed((&items, ends), true, true, recode, budget.control)?;
            let mut own = self.count(
                (narrow, ends),
                Reach::Around,
                &narrow.renumber(table, &around.items),
                floor,
            )?;
            self.visit_children((narrow, ends), &mut own, &narrow.renumber(table, consequents))?;
        }
        self.spare_tallies.push(around);
        Ok(())
    }

    fn visit_children(&mut self, node: Node, around: &mut Tally, consequents: &[u32]) -> Flow {
        self.locate(node, around)?;
        let (around, control, at_root) =
            (&*around, self.shared.budget.control, self.before.is_empty());
        if at_root {
            control.begin(around.items.len());
        }
        visit_shared(self, 0..around.items.len(), &|worker: &mut Self, child| {
            control.check()?;
            if around.counts[child] >= worker.keeper.bar.floor() {
                worker.visit_child(node, around, child, consequents)?;
            }
            if at_root {
                control.advance(1);
            }
            Ok(())
        })
    }

    fn visit_child(
        &mut self,
        node: Node,
        around: &Tally,
        child: usize,
        consequents: &[u32],
    ) -> Flow {
        let ((table, ends), item) = (node, around.items[child]);
        let mut own = self.spare_ends.pop().unwrap_or_default();
        if table.limits.has_maximum() {
            self.list_positions(node, around, child);
            match self.before.is_empty() {
                true => own.of_item(table, &self.positions),
                false => own.join(table, ends, &self.positions),
            }
        } else {
            own.clear();
            around.first_places(node, child, &mut own.all, |end, at| End {
                at: end.at.max(at),
                ..end
            });
        }
        self.before.push(table.ranks[item as usize]);
        self.visit((table, &own), item, &around.items[..child], consequents)?;
        self.before.pop();
        self.spare_ends.push(own);
        Ok(())
    }
}
