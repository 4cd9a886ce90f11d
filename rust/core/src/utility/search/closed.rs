//! What only the search for closed itemsets does at a node.

use super::Search;
use crate::Flow;
use crate::utility::bounds::Column;
use crate::utility::results::Results;
use crate::utility::table::{Rows, Table, keep_common};

impl<R: Results> Search<'_, R> {
    /// Whether a passed item is in all the rows, so that no itemset in them is closed without it.
    pub(super) fn has_common_passed<'r>(&mut self, mut rows: impl Rows<'r>) -> bool {
        self.in_all.clear();
        self.in_all.extend(rows.next().map_or(&[][..], |row| row.passed));
        rows.all(|row| {
            let kept = keep_common(&mut self.in_all, row.passed);
            self.in_all.truncate(kept);
            kept > 0
        }) && !self.in_all.is_empty()
    }

    /// Moves the tail items that are in all of the node's baskets to the path, and offers that.
    pub(super) fn close(&mut self, table: &Table, node: Column) -> Flow {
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
}
