//! What a miner can ask about the node that it visits, whatever the form of its table.

use super::forms::project::sort_by_count;
use super::forms::{Form, Table};
use super::walk::{Node, Walker};
use crate::tidlist::Column;

/// How much of a node's tail, from its first column on, is frequent together with the node.
pub enum LookAhead {
    AtLeast(usize),
    /// The whole tail, in `count` baskets. `extensible` if a passed item could join as well.
    All {
        count: u32,
        extensible: bool,
    },
}

impl Walker<'_> {
    /// Readies the node for the questions below, at floors of `floor` or more, and empties the
    /// tail and the passed items. Holds until the next descent.
    #[inline]
    pub fn enter(&mut self, node: Node, floor: u32) {
        self.tail.clear();
        self.passed.clear();
        let worth_asking = matches!(node.table.form, Form::Pairs | Form::Rows | Form::Tree)
            || !node.table.crosswise.is_empty();
        self.at_once = worth_asking && self.count_at_once(node, floor);
    }

    /// Counts all the columns that the miner may ask about, unless counting one by one is faster.
    fn count_at_once(&mut self, node: Node, floor: u32) -> bool {
        let Table { form, pairs, blocks, forest, shape, columns, bitmaps, crosswise, .. } =
            node.table;
        let columns = &columns[..shape.counted(node.at)];
        if *form == Form::Rows {
            self.gathered.gather(self.cpu, blocks, *shape, node.at);
            self.gathered.count(self.cpu, (columns, floor), &mut self.counts, &mut self.counted);
        } else if *form == Form::Pairs {
            pairs.write(node.at, &mut self.counts.at_least(columns.len())[..columns.len()]);
            self.counts.take(self.cpu, columns, floor, &mut self.counted);
        } else if *form == Form::Tree {
            self.branches.gather(forest, *shape, node.at, &mut self.counts);
            self.counts.take(self.cpu, columns, floor, &mut self.counted);
        } else if self.root.settings.costs.counts_crosswise(
            bitmaps.width(),
            columns.len(),
            node.count,
        ) {
            let own = (bitmaps, node.at, node.count);
            crosswise.count(self.cpu, own, (columns, floor), &mut self.chosen, &mut self.counted);
        } else {
            return false;
        }
        true
    }

    /// Of the columns counted at once, those before the node's own and those after it.
    fn split_counted<'c>(counted: &'c [Column], node: Node) -> (&'c [Column], &'c [Column]) {
        let until = |end| counted.partition_point(|column| (column.source as usize) < end);
        (&counted[..until(node.at)], &counted[until(node.at + 1)..])
    }

    /// Sets the tail to the candidates that are in at least `floor` of the node's baskets.
    #[inline]
    pub fn count_tail(&mut self, node: Node, floor: u32) {
        let known = match node.table.form {
            _ if self.at_once => Self::split_counted(&self.counted, node).0,
            Form::Bitmaps if node.at > 0 => {
                let (bitmaps, columns) = (&node.table.bitmaps, (0, node.candidates()));
                return bitmaps.frequent_with(
                    self.cpu,
                    bitmaps.column(node.at),
                    columns,
                    floor,
                    &mut self.tail,
                );
            }
            Form::Root => node.candidates(),
            _ => return,
        };
        self.tail.extend(known);
        self.tail.retain(|column| column.count >= floor);
    }

    /// Like [`Self::count_tail`], but may leave out candidates that are in fewer than `floor` of
    /// the node's baskets that hold a passed item.
    pub fn count_tail_beside_passed(&mut self, node: Node, floor: u32) {
        if self.at_once || node.table.form != Form::Bitmaps || self.passed.len() > node.at {
            return self.count_tail(node, floor);
        }
        let (bitmaps, columns) = (&node.table.bitmaps, (0, node.candidates()));
        bitmaps.holding_any(node.at, &self.passed, &mut self.words);
        bitmaps.frequent_with(self.cpu, &self.words, columns, floor, &mut self.tail);
        bitmaps.recount(self.cpu, node.at, &mut self.tail);
    }

    /// Moves the items that are in all of the node's baskets from the tail to `take`.
    #[inline]
    pub fn take_perfect(&mut self, node: Node, mut take: impl FnMut(u32)) {
        self.tail.retain(|column| {
            if column.count == node.count {
                take(column.item);
            }
            column.count < node.count
        });
    }

    /// May remove items from the tail that are in no `length` of them that `floor` baskets hold.
    #[inline]
    pub fn keep_tail_of_long_sets(&mut self, node: Node, length: usize, floor: u32) {
        if length > self.tail.len() {
            self.tail.clear();
        } else if length > 3 && node.table.form == Form::Bitmaps {
            let (tail, rows) = (&mut self.tail, &mut self.words);
            node.table.bitmaps.keep_in_long_rows(self.cpu, node.at, (length, floor), tail, rows);
        }
    }

    /// Sets the passed items to those that are in at least `floor` of the node's baskets.
    #[inline]
    pub fn count_passed(&mut self, node: Node, floor: u32) {
        let Table { form, bitmaps, .. } = node.table;
        if self.at_once {
            self.passed.extend(Self::split_counted(&self.counted, node).1);
            self.passed.retain(|column| column.count >= floor);
        } else if *form == Form::Bitmaps {
            let own = bitmaps.column(node.at);
            bitmaps.frequent_with(self.cpu, own, node.after(), floor, &mut self.passed);
        }
    }

    /// [`Self::enter`], unless a passed item is in all of the node's baskets. Tells if none is.
    #[inline]
    pub fn enter_if_closed(&mut self, node: Node, floor: u32) -> bool {
        let Table { form, bitmaps, crosswise, .. } = node.table;
        // Items with the same baskets have the same count, so sorting has made them neighbours.
        if !crosswise.is_empty()
            && let (first, [next, ..]) = node.after()
            && next.count == node.count
            && bitmaps.any_in_all(self.cpu, bitmaps.column(node.at), (first, &[*next]), node.count)
        {
            return false;
        }
        self.enter(node, floor);
        match *form == Form::Bitmaps && !self.at_once {
            true => {
                !bitmaps.any_in_all(self.cpu, bitmaps.column(node.at), node.after(), node.count)
            }
            false => !self.any_passed(node, node.count),
        }
    }

    /// Whether no passed item is in all baskets of the node's `child`, if that is quick to tell.
    #[inline]
    pub fn is_closed_with(&mut self, node: Node, child: Column) -> Option<bool> {
        let bitmaps = &node.table.bitmaps;
        (node.table.form == Form::Bitmaps && !self.at_once).then(|| {
            bitmaps.holding_both(self.cpu, node.at, child.source as usize, &mut self.words);
            !bitmaps.any_in_all(self.cpu, &self.words, node.after(), child.count)
        })
    }

    /// Whether a passed item is in at least `floor` of the node's baskets.
    #[inline]
    pub fn any_passed(&mut self, node: Node, floor: u32) -> bool {
        let Table { form, bitmaps, .. } = node.table;
        if self.at_once {
            return Self::split_counted(&self.counted, node)
                .1
                .iter()
                .any(|column| column.count >= floor);
        }
        *form == Form::Bitmaps
            && bitmaps.any_frequent(self.cpu, bitmaps.column(node.at), node.after(), floor)
    }

    /// How much of the tail, which it may sort, is together with the node in `floor` baskets.
    #[inline]
    pub fn look_ahead(&mut self, node: Node, floor: u32) -> LookAhead {
        let (bitmaps, cpu) = (&node.table.bitmaps, self.cpu);
        match node.table.form {
            Form::Bitmaps => {
                sort_by_count(&mut self.tail);
                let common = &mut self.words;
                let (run, count) = bitmaps.longest_run(cpu, node.at, &self.tail, floor, common);
                if run < self.tail.len() {
                    return LookAhead::AtLeast(run);
                }
                let extensible = bitmaps.any_frequent(cpu, common, node.after(), floor);
                LookAhead::All { count, extensible }
            }
            // Rows near the root are too sparse for long runs.
            Form::Rows if self.depth > 3 => {
                LookAhead::AtLeast(self.gathered.longest_run(&self.tail, floor))
            }
            Form::Tree => LookAhead::AtLeast(self.branches.longest_run(&self.tail, floor)),
            _ => LookAhead::AtLeast(1),
        }
    }
}
