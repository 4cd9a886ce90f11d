//! The depth-first search below the root.
//!
//! An item in all of a node's rows is never a child, as it would only repeat the node's subtree. A
//! closed itemset absorbs it. Otherwise it stays in every tail below, as a choice for each result.

mod closed;
mod project;

use std::mem::take;

use super::bounds::{Column, Extent, Survey};
use super::common_items::CommonItems;
use super::few_columns::Subsets;
use super::merge::Merger;
use super::results::Results;
use super::selection::Selection;
use super::table::{Part, Rows, Table};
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
        self.sizes_from(if self.is_closed() { 1 } else { 2 })
    }

    /// The sizes of results that add at least `more` items to the path.
    #[inline]
    fn sizes_from(&self, more: usize) -> Sizes {
        Sizes { min: self.query.sizes.min.max(self.path.len() + more), ..self.query.sizes }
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
            self.offer_subsets(table, rows, self.sizes_from(1))?;
        } else {
            self.survey.of_rows(rows.clone(), self.extent(number, table.width));
            match self.is_closed() {
                true => self.close(table, node)?,
                false => self.offer_children(table)?,
            }
            if self.narrow() {
                self.descend(table, rows)?;
            }
        }
        self.path.leave(mark);
        Ok(())
    }

    /// Hands over the subsets of a table's few selected columns that have these sizes and pass.
    fn offer_subsets<'r>(&mut self, table: &Table, rows: impl Rows<'r>, sizes: Sizes) -> Flow {
        self.subsets.sum(rows, &self.selection);
        let item = |column: usize| table.items[self.selection.tail[column] as usize];
        self.subsets.list(item, (sizes, self.query.min_count), &mut self.path, &mut self.results)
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
        } else if R::RISES && self.depth == 1 {
            // A thread that ran far ahead would search under a floor that is still low.
            let mut start = 0;
            while start < children.len() {
                let end = children.len().min(start + start / 2 + rayon::current_num_threads());
                visit_shared(self, start..end, &visit)?;
                start = end;
            }
        } else {
            visit_shared(self, 0..children.len(), &visit)?;
        }
        self.depth -= 1;
        self.spare_children.push(children);
        Ok(())
    }
}
