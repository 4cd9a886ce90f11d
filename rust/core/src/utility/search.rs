//! The depth-first search below the root.
//!
//! A node surveys its rows in its parent's table, drops the columns that no result can have, and
//! copies the rest into a table of its own. Fewer columns give lower bounds, so it surveys that
//! table and drops again, for as long as that pays.
//!
//! An item in all of a node's rows is never a child, as it would only repeat the node's subtree. A
//! closed itemset absorbs it. Otherwise it stays in every tail below, as a choice for each result.

use std::mem::{swap, take};

use super::bounds::{Column, Extent, Survey};
use super::common_items::CommonItems;
use super::few_columns::Subsets;
use super::merge::Merger;
use super::results::Results;
use super::selection::Selection;
use super::table::{Part, Rows, Table, keep_common};
use crate::runtime::share::{Fork, visit_shared, with_stack};
use crate::sink::Path;
use crate::{Control, Flow, Kind, Query, Sizes};

/// The stack and free memory are checked once in this many levels.
const GUARD_EVERY: usize = 16;

/// One thread's state in a search.
pub struct Search<'a, R> {
    pub results: R,
    pub path: Path,
    /// Of the rows that were last looked at.
    pub survey: Survey,
    query: &'a Query,
    control: &'a Control,
    depth: usize,
    /// The columns that are in all of the node's baskets. Only closed itemsets look for them.
    in_all: Vec<u32>,
    selection: Selection,
    merger: Merger,
    subsets: Subsets,
    common_items: CommonItems,
    spare_tables: Vec<Table>,
    spare_children: Vec<Vec<Column>>,
}

impl<R: Results> Fork for Search<'_, R> {
    fn fork(&self) -> Self {
        let fork = Self::new(self.results.fork(), self.path.clone(), self.query, self.control);
        Self { depth: self.depth, ..fork }
    }

    fn join(&mut self, later: Self) {
        self.results.join(later.results);
    }
}

impl<'a, R: Results> Search<'a, R> {
    pub fn new(results: R, path: Path, query: &'a Query, control: &'a Control) -> Self {
        Self {
            results,
            path,
            survey: Survey::default(),
            query,
            control,
            depth: 0,
            in_all: Vec::new(),
            selection: Selection::default(),
            merger: Merger::default(),
            subsets: Subsets::default(),
            common_items: CommonItems::default(),
            spare_tables: Vec::new(),
            spare_children: Vec::new(),
        }
    }

    #[inline]
    pub fn is_closed(&self) -> bool {
        self.query.kind == Kind::Closed
    }

    /// How many more items an itemset may get.
    #[inline]
    pub fn levels(&self) -> usize {
        self.query.sizes.max.saturating_sub(self.path.len())
    }

    /// The sizes of the results that are still to be found, once a node's survey is done. A closed
    /// itemset is taken when it is visited. Others are taken by their parent, all before the first
    /// is visited, which raises the floor of `top` early.
    #[inline]
    fn sizes_left(&self) -> Sizes {
        let next = self.path.len() + if self.is_closed() { 1 } else { 2 };
        Sizes { min: self.query.sizes.min.max(next), ..self.query.sizes }
    }

    /// For a survey of the first `tail` of `width` columns.
    #[inline]
    pub fn extent(&self, tail: usize, width: usize) -> Extent {
        Extent {
            tail,
            width: if self.is_closed() { width } else { 0 },
            levels: self.levels().max(1),
        }
    }

    /// Whether `count` baskets and this utility, or a bound on it, are enough for `size` items.
    #[inline]
    pub fn suffices(&self, utility: i64, count: u32, size: usize) -> bool {
        count >= self.query.min_count && utility >= self.results.floor(size)
    }

    /// Hands over the path's itemset, if it passes.
    #[inline]
    pub fn offer(&mut self, utility: i64, count: u32) -> Flow {
        let size = self.path.len();
        match self.query.sizes.admit(size) && self.suffices(utility, count, size) {
            true => self.results.take(&mut self.path, utility, count),
            false => Ok(()),
        }
    }

    /// Hands over the children that the survey found to pass.
    #[inline]
    pub fn offer_children(&mut self, table: &Table) -> Flow {
        for at in 0..self.survey.tail.len() {
            let Column { number, tally } = self.survey.tail[at];
            if tally.utility >= self.results.floor(0) {
                let mark = self.path.enter(Some(table.items[number as usize]));
                self.offer(tally.utility, tally.count)?;
                self.path.leave(mark);
            }
        }
        Ok(())
    }

    fn visit(&mut self, table: &Table, node: Column) -> Flow {
        let (number, rows) = (node.number as usize, table.child_rows(node.number as usize));
        if self.is_closed() && self.has_common_passed(rows.clone()) {
            return Ok(());
        }
        let mark = self.path.enter(Some(table.items[number]));
        if !self.is_closed() && number <= Subsets::ALWAYS_PAY {
            self.selection.select_first(table.width, number);
            let sizes =
                Sizes { min: self.query.sizes.min.max(self.path.len() + 1), ..self.query.sizes };
            self.offer_subsets(table, rows, sizes)?;
            self.path.leave(mark);
            return Ok(());
        }
        self.survey.of_rows(rows.clone(), self.extent(number, table.width));
        match self.is_closed() {
            true => self.close(table, node)?,
            false => self.offer_children(table)?,
        }
        if self.narrow() {
            self.descend(table, rows)?;
        }
        self.path.leave(mark);
        Ok(())
    }

    /// Whether a passed item is in all the rows, so that no itemset in them is closed without it.
    fn has_common_passed<'r>(&mut self, mut rows: impl Rows<'r>) -> bool {
        self.in_all.clear();
        self.in_all.extend(rows.next().map_or(&[][..], |row| row.passed));
        rows.all(|row| {
            let kept = keep_common(&mut self.in_all, row.passed);
            self.in_all.truncate(kept);
            kept > 0
        }) && !self.in_all.is_empty()
    }

    /// Moves the tail items that are in all of the node's baskets to the path, and offers that.
    fn close(&mut self, table: &Table, node: Column) -> Flow {
        let mut utility = node.tally.utility;
        for column in
            self.survey.tail.extract_if(.., |column| column.tally.count == node.tally.count)
        {
            utility += column.tally.utility - node.tally.utility;
            self.path.push(table.items[column.number as usize]);
            self.in_all.push(column.number);
        }
        self.offer(utility, node.tally.count)
    }

    /// Drops the surveyed columns that no result is left to have. Tells whether enough remain.
    #[inline]
    pub fn narrow(&mut self) -> bool {
        let sizes = self.sizes_left();
        let (floor, min_count) = (self.results.floor(sizes.min), self.query.min_count);
        let tail = &mut self.survey.tail;
        tail.retain(|column| column.tally.anywhere >= floor && column.tally.count >= min_count);
        // Columns after the last child to visit are in no tail. But the bound of a subtree lacks
        // the values of later columns that have just joined the path.
        if self.in_all.is_empty() {
            let last = tail.iter().rposition(|column| column.tally.subtree >= floor);
            tail.truncate(last.map_or(0, |last| last + 1));
        }
        sizes.min <= sizes.max && self.path.len() + tail.len() >= sizes.min
    }

    /// The number of cells in the surveyed columns that are left.
    fn cells_left(&self) -> usize {
        self.survey.tail.iter().map(|column| column.tally.rows as usize).sum()
    }

    /// Finds the results below a node, given its rows in its parent's table and their survey.
    fn descend<'r>(&mut self, parent: &Table, rows: impl Rows<'r>) -> Flow {
        let mut table = self.spare_tables.pop().unwrap_or_default();
        let mut goes_on = self.project(parent, rows, &mut table)?;
        while goes_on && 8 * self.cells_left() < 7 * self.survey.cells {
            let mut smaller = self.spare_tables.pop().unwrap_or_default();
            goes_on = self.project(&table, table.parts[0].rows(), &mut smaller)?;
            swap(&mut table, &mut smaller);
            self.spare_tables.push(smaller);
        }
        if goes_on {
            let children = self.children(&table)?;
            let rows = children.iter().map(|child| (child.number, child.tally.rows));
            table.parts[0].index(table.items.len(), rows);
            self.visit_children(&table, children)?;
        }
        self.spare_tables.push(table);
        Ok(())
    }

    /// Copies the surveyed columns that are left into `table`, and surveys and narrows that. Tells
    /// whether its children are still to be visited: the easy cases are settled here.
    fn project<'r>(&mut self, old: &Table, rows: impl Rows<'r>, table: &mut Table) -> Flow<bool> {
        let sizes = self.sizes_left();
        self.select(old.width);
        let (columns, most_rows) = (self.selection.tail.len(), self.survey.rows);
        if !self.is_closed() && Subsets::pay(columns, most_rows, self.levels()) {
            self.offer_subsets(old, rows, sizes)?;
            return Ok(false);
        }
        self.control.check()?;
        let bytes = self.cells_left() * Part::CELL_BYTES + most_rows * Part::ROW_BYTES;
        self.control.afford(bytes as u64)?;
        self.selection.name_columns(table, |column| old.items[column as usize]);
        table.parts.resize_with(1, Part::default);
        let fewest = sizes.min - self.path.len();
        self.merger.fill(&mut table.parts[0], rows, (most_rows, fewest), &self.selection);
        let rows = table.parts[0].rows();
        self.survey.of_rows(rows, self.extent(table.items.len(), table.width));
        Ok(self.narrow())
    }

    /// Hands over the subsets of the few selected columns of a table that have these sizes and pass.
    fn offer_subsets<'r>(&mut self, table: &Table, rows: impl Rows<'r>, sizes: Sizes) -> Flow {
        self.subsets.sum(rows, &self.selection);
        let item = |column: usize| table.items[self.selection.tail[column] as usize];
        self.subsets.list(item, (sizes, self.query.min_count), &mut self.path, &mut self.results)
    }

    /// Selects the surveyed columns that are left, out of `width`.
    fn select(&mut self, width: usize) {
        self.selection.select(width, &mut self.survey);
        self.in_all.drain(..).for_each(|column| self.selection.absorb(column));
        for Column { number, tally } in &self.survey.passed {
            if self.suffices(tally.anywhere, tally.count, self.path.len() + 1) {
                self.selection.pass(*number);
            }
        }
    }

    /// Hands over the subsets of the leading columns that all rows have, and tells their number.
    fn offer_common(&mut self, table: &Table) -> Flow<usize> {
        let (sizes, Survey { tail, rows, prefix, .. }) = (self.sizes_left(), &self.survey);
        let common = tail.iter().take_while(|column| column.tally.rows as usize == *rows).count();
        if self.path.len() + common >= sizes.min {
            let items = (tail[..common].iter())
                .map(|column| (table.items[column.number as usize], column.tally.utility - prefix));
            let node = (*prefix, tail[0].tally.count);
            self.common_items.list(items, node, sizes, &mut self.path, &mut self.results)?;
        }
        Ok(common)
    }

    /// Takes out the surveyed columns whose subtrees may have results.
    pub fn children(&mut self, table: &Table) -> Flow<Vec<Column>> {
        let common = if self.is_closed() { 0 } else { self.offer_common(table)? };
        let sizes = self.sizes_left();
        let (floor, too_short) = (self.results.floor(sizes.min), sizes.min - self.path.len() - 1);
        let mut children = take(&mut self.survey.tail);
        self.survey.tail = self.spare_children.pop().unwrap_or_default();
        children.drain(..too_short.max(common));
        children.retain(|child| child.tally.subtree >= floor);
        Ok(children)
    }

    /// Visits the indexed children of a table.
    pub fn visit_children(&mut self, table: &Table, children: Vec<Column>) -> Flow {
        let smallest = self.sizes_left().min;
        let visit = |search: &mut Self, at: usize| {
            search.control.check()?;
            let child = children[if R::RISES { at } else { children.len() - 1 - at }];
            if child.tally.subtree >= search.results.floor(smallest) {
                search.visit(table, child)?;
            }
            if search.depth == 1 {
                search.control.advance(1);
            }
            Ok(())
        };
        self.depth += 1;
        if self.depth.is_multiple_of(GUARD_EVERY) {
            // What the levels so far have taken is the guess for what the next ones will.
            self.control.afford((self.depth * self.survey.cells * Part::CELL_BYTES / 4) as u64)?;
            with_stack(|| visit_shared(self, 0..children.len(), &visit))?;
        } else {
            visit_shared(self, 0..children.len(), &visit)?;
        }
        self.depth -= 1;
        self.spare_children.push(children);
        Ok(())
    }
}
