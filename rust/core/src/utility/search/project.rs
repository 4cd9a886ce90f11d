//! Makes a node's own table from its rows in its parent's.
//!
//! A node surveys those rows, drops the columns that no result can have, and copies the rest. Fewer
//! columns give lower bounds, so it surveys the copy and drops again, for as long as that pays.

use std::mem::swap;

use super::Search;
use crate::Flow;
use crate::utility::bounds::Column;
use crate::utility::few_columns::Subsets;
use crate::utility::results::Results;
use crate::utility::table::{Part, Rows, Table};

impl<R: Results> Search<'_, R> {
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
    pub(super) fn descend<'r>(&mut self, parent: &Table, rows: impl Rows<'r>) -> Flow {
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

    /// Selects the surveyed columns that are left, out of `width`.
    fn select(&mut self, width: usize) {
        self.selection.select(width, &mut self.survey, |tally| tally.count.into());
        self.in_all.drain(..).for_each(|column| self.selection.absorb(column));
        for Column { number, tally } in &self.survey.passed {
            if self.suffices(tally.anywhere, tally.count, self.path.len() + 1) {
                self.selection.pass(*number);
            }
        }
    }
}
