//! The walk of the tree of sequential patterns.
//!
//! A child adds an item to its parent's last element, or opens a new element with it. An element
//! only gets items of lower rank than it has, so each pattern is reached once.

use std::ops::Range;

use itertools::Itertools;

use super::children::{Candidates, Child, Children};
use super::closure::Closure;
use super::ends::{End, Ends, Node};
use super::found::PatternSink;
use super::path::{Path, Step};
use super::table::{Root, Table};
use super::tally::Scratch;
use super::top::Top;
use super::{GUARD_EVERY, PatternQuery};
use crate::Flow;
use crate::runtime::Budget;
use crate::runtime::share::{Fork, visit_shared, with_stack};

/// From this size on, the parts of one pattern may be too many results.
const LONG: usize = 32;

/// What the threads share.
pub struct Search<'a> {
    pub query: &'a PatternQuery,
    pub root: &'a Root,
    /// If there is one, it takes the patterns in place of the sink.
    pub top: Option<&'a Top<'a>>,
    pub limit: Option<u64>,
    pub budget: &'a Budget<'a>,
}

pub fn walk<'a>(search: &'a Search) -> Flow<PatternSink<'a>> {
    let (query, Root { table, codes }) = (search.query, search.root);
    let rank = |code| codes.iter().position(|own| own == code).map_or(u32::MAX, |rank| rank as u32);
    let path = Path::new(query.min_length, query.containing.iter().map(rank));
    let mut worker = Worker::new(search, path);
    if table.rows.len() >= query.min_count as usize {
        worker.visit((table, &Ends::of_heads(table)), (&[], &table.ranks))?;
    }
    Ok(worker.sink)
}

struct Worker<'a> {
    search: &'a Search<'a>,
    path: Path,
    sink: PatternSink<'a>,
    depth: usize,
    scratch: Scratch,
    closure: Closure,
    #[expect(clippy::vec_box, reason = "they move in and out at every node")]
    spare_children: Vec<Box<Children>>,
    spare_ends: Vec<Ends>,
}

impl Fork for Worker<'_> {
    fn fork(&self) -> Self {
        Self { depth: self.depth, ..Self::new(self.search, self.path.clone()) }
    }

    fn join(&mut self, later: Self) {
        self.sink.join(later.sink);
    }
}

impl<'a> Worker<'a> {
    fn new(search: &'a Search, path: Path) -> Self {
        let (depth, scratch, closure, spare_children, spare_ends) = Default::default();
        let sink = PatternSink::new(search.budget);
        Self { search, path, sink, depth, scratch, closure, spare_children, spare_ends }
    }

    /// The count below which no pattern with `more` items than the path is wanted.
    fn floor(&self, more: usize) -> u32 {
        let raised = self.search.top.map_or(0, |top| top.floor(self.path.size() + more));
        raised.max(self.search.query.min_count)
    }

    /// How many items the first results of a visit have beyond the node's own. A closed pattern is
    /// known only at its own node; any other is known to its parent.
    fn lookahead(&self) -> usize {
        usize::from(!self.search.query.closed)
    }

    /// Whether a visit to the path, which is in `count` rows, could give a result.
    fn is_worth_visiting(&self, count: u32) -> bool {
        let (path, more) = (&self.path, self.path.missing_steps().max(self.lookahead()));
        let settled = path.length() - usize::from(more > path.missing_elements());
        let wanted = |top: &Top| top.wants(count, path.size() + more, path, settled);
        path.size() + more <= self.search.query.max_size && self.search.top.is_none_or(wanted)
    }

    /// Whether enough rows have baskets left for the elements that are missing.
    fn has_room(&self, ends: &Ends) -> bool {
        let missing = self.path.missing_elements();
        missing < 2 || ends.rows_followed_by(missing) >= self.floor(missing) as usize
    }

    fn cut(&mut self, size: usize) {
        (size..self.path.size()).for_each(|_| self.path.pop());
        self.sink.cut(size);
    }

    fn push_baskets(&mut self, table: &Table, baskets: Range<u32>) {
        for at in baskets {
            for (number, &item) in table.rows.basket(at).iter().sorted().rev().enumerate() {
                self.path.push(Step { rank: table.ranks[item as usize], opens: number == 0 });
            }
        }
    }

    fn report(&mut self, count: u32) -> Flow {
        match self.search.top {
            _ if !self.path.is_complete() => Ok(()),
            Some(top) => top.offer(&self.path, count),
            None => self.sink.take(&self.path, &self.search.root.codes, count),
        }
    }

    /// Stops the call if the parts of one long pattern are too many, which spares finding them. The
    /// pattern is the path with the baskets that all its rows go on with.
    fn foresee(&mut self, (table, ends): Node) -> Flow {
        let (Search { query, limit, budget, .. }, size) = (self.search, self.path.size());
        let common = ends.common_baskets(table, 2 * LONG as u32);
        let more = table.rows.cells_of(common.clone()).len();
        let is_due = more >= LONG || (size >= LONG && size.is_power_of_two());
        if !is_due || size + more > query.max_size {
            return Ok(());
        }
        self.push_baskets(table, common);
        let parts = self.path.least_parts(query.limits.max_gap.is_none());
        self.cut(size);
        // Some of the parts may have been counted already.
        Budget::new(*limit, budget.control).foresee(parts, 40 * parts)
    }

    /// Visits the path's node.
    fn visit(&mut self, node: Node, candidates: Candidates) -> Flow {
        let (Search { query, top, budget, .. }, (table, ends)) = (self.search, node);
        let (control, count) = (budget.control, ends.count() as u32);
        control.check()?;
        if !self.has_room(ends) {
            return Ok(());
        }
        if query.closed && self.path.size() > 0 {
            self.closure.load(table, &self.path);
            if self.closure.rules_out_subtree(node, control)? {
                return Ok(());
            }
        }
        let mut children = self.spare_children.pop().unwrap_or_default();
        children.count(
            node,
            candidates,
            self.floor(self.lookahead()),
            &mut self.scratch,
            control,
        )?;
        if query.closed {
            let is_complete = self.path.is_complete();
            if is_complete && !children.has_count(count) && self.closure.is_closed(node, control)? {
                self.report(count)?;
            }
        } else if top.is_some() {
            self.offer_children(table, &children)?;
        } else if !children.is_empty() {
            self.foresee(node)?;
        }
        self.depth += 1;
        if self.depth.is_multiple_of(GUARD_EVERY) {
            // What the levels so far have taken is the guess for what the next ones will.
            let bytes = size_of_val(&ends.all[..]) + children.bytes();
            control.afford((self.depth * bytes / 4) as u64)?;
            with_stack(|| self.descend(node, &mut children))?;
        } else {
            self.descend(node, &mut children)?;
        }
        self.depth -= 1;
        self.spare_children.push(children);
        Ok(())
    }

    /// Offers all children before any is visited, which raises the threshold early.
    fn offer_children(&mut self, table: &Table, children: &Children) -> Flow {
        for opens in [true, false] {
            let tally = children.tally(opens);
            for (&item, &count) in tally.items.iter().zip(&tally.counts) {
                self.path.push(Step { rank: table.ranks[item as usize], opens });
                self.report(count)?;
                self.path.pop();
            }
        }
        Ok(())
    }

    /// Visits the children that are still wanted, in a narrower table if that pays.
    fn descend(&mut self, node: Node, children: &mut Children) -> Flow {
        let (Search { query, top, root, budget, .. }, size) = (self.search, self.path.size());
        let floor = self.floor(1 + self.lookahead());
        if top.is_some() {
            children.same.retain(|_, count| count >= floor);
            children.later.retain(|_, count| count >= floor);
        }
        // Under a longest gap, a further element can bring a missing item within reach.
        let within_reach = |rank| node.0.item(rank).is_some_and(|item| children.has_item(item));
        if children.is_empty()
            || size >= query.max_size
            || (query.limits.max_gap.is_none() && !self.path.missing_items().all(within_reach))
        {
            return Ok(());
        }
        let goes_on = size + 1 + self.lookahead() <= query.max_size;
        // Closure looks at whole rows.
        let whole_rows = query.closed.then(|| &root.table.ranks[..node.0.ranks.len()]);
        let narrow = match goes_on && size > 0 {
            true => children.narrow(node, whole_rows, floor, &mut self.scratch, budget.control)?,
            false => None,
        };
        let node = narrow.as_ref().map_or(node, |(table, ends)| (table, ends));
        let with_later = !query.closed || self.needs_later_children(node, &children.later.items)?;
        if goes_on {
            children.same.locate(node, false, &mut self.scratch, budget.control)?;
            children.later.locate(
                node,
                node.0.first_end_suffices(),
                &mut self.scratch,
                budget.control,
            )?;
        }
        children.arrange(with_later, |item| root.codes[node.0.ranks[item as usize] as usize]);
        self.visit_children(node, children)
    }

    /// Whether a closed pattern could start with the path and a child that opens an element.
    ///
    /// If all rows go on with the same baskets, so does every closed pattern that goes on at all.
    /// The pattern with all of those is then visited here.
    fn needs_later_children(&mut self, node: Node, later: &[u32]) -> Flow<bool> {
        let ((table, ends), size) = (node, self.path.size());
        if size > 0 && !table.single {
            self.closure.load(table, &self.path);
            if self.closure.last_element_can_grow(node) {
                return Ok(false);
            }
        }
        let common = ends.common_baskets(table, u32::MAX);
        if common.is_empty() {
            return Ok(true);
        }
        self.push_baskets(table, common.clone());
        if self.is_worth_visiting(ends.count() as u32) {
            let mut moved = Ends::default();
            moved
                .all
                .extend(ends.earliest().map(|end| End { at: end.at + common.len() as u32, ..end }));
            self.visit((table, &moved), (&[], later))?;
        }
        self.cut(size);
        Ok(false)
    }

    fn visit_children(&mut self, node: Node, children: &Children) -> Flow {
        let (control, at_root) = (self.search.budget.control, self.path.size() == 0);
        let mut all = 0..children.order.len();
        if at_root {
            control.begin(all.len());
        }
        let visit = |worker: &mut Self, at: usize| {
            worker.visit_child(node, children, children.order[at])?;
            if at_root {
                control.advance(1);
            }
            Ok(())
        };
        match all.len() >= 8 || children.work() >= 2_000 {
            true => visit_shared(self, all, &visit),
            false => all.try_for_each(|at| visit(self, at)),
        }
    }

    fn visit_child(&mut self, node: Node, children: &Children, Child { opens, at }: Child) -> Flow {
        let (Search { query, top, root, .. }, (table, ends)) = (self.search, node);
        let (tally, size) = (children.tally(opens), self.path.size());
        self.path.push(Step { rank: table.ranks[tally.items[at] as usize], opens });
        if !query.closed && top.is_none() {
            self.report(tally.counts[at])?;
        }
        if self.is_worth_visiting(tally.counts[at]) {
            let mut own = self.spare_ends.pop().unwrap_or_default();
            own.clear();
            if table.first_end_suffices() {
                tally.first_places(node, at, &mut own.all, |end, at| End { at, ..end });
            } else {
                tally.places(node, at, |end, at| {
                    let limit = ends.all[end].limit.min(table.bounds.span_end(at));
                    own.push(table, End { at, limit });
                });
            }
            // Under a longest gap, what follows a new element need not be able to follow its parent.
            let anew = opens && query.limits.max_gap.is_some();
            let later = if anew { &root.table.ranks } else { &children.later.items };
            self.visit((table, &own), (&tally.items[..at], later))?;
            self.spare_ends.push(own);
        }
        self.cut(size);
        Ok(())
    }
}
