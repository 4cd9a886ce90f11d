//! Which columns of one table go into the next, and where.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use super::bounds::{Survey, Tally};
use super::table::Table;

/// Stands for a column that the next table lacks.
pub const DROPPED: u32 = u32::MAX;
/// Stands for a column whose item joins the node, so that its values join the rows' prefixes.
pub const ABSORBED: u32 = u32::MAX - 1;

/// What becomes of a column.
#[derive(Clone, Copy)]
pub struct Target {
    /// Its number as a tail column, or [`DROPPED`].
    pub tail: u32,
    /// Its number as a passed column, or [`DROPPED`] or [`ABSORBED`].
    pub passed: u32,
    /// What it adds to the key of a row.
    pub key: u64,
}

const UNSELECTED: Target = Target { tail: DROPPED, passed: DROPPED, key: 0 };

#[derive(Default)]
pub struct Selection {
    /// One for each old column.
    pub targets: Vec<Target>,
    /// The old numbers of the new tail columns.
    pub tail: Vec<u32>,
    /// Those of the passed and absorbed ones.
    others: Vec<u32>,
    passed: usize,
}

impl Selection {
    /// Starts anew, with the survey's tail, out of `width` columns.
    ///
    /// Columns that all rows have come first, and so are in the tail of every other. The rest
    /// follow by descending `strength`, so that the children with the longest tails are the weakest.
    pub fn select(&mut self, width: usize, survey: &mut Survey, strength: impl Fn(&Tally) -> i64) {
        let rows = survey.rows;
        survey.tail.sort_unstable_by_key(|column| {
            (
                (column.tally.rows as usize) < rows,
                Reverse((strength(&column.tally), column.tally.anywhere)),
                column.number,
            )
        });
        self.start(width, survey.tail.iter().map(|column| column.number));
    }

    /// Starts anew, with the first `tail` of `width` columns.
    pub fn select_first(&mut self, width: usize, tail: usize) {
        self.start(width, 0..tail as u32);
    }

    fn start(&mut self, width: usize, tail: impl Iterator<Item = u32>) {
        for column in self.tail.drain(..).chain(self.others.drain(..)) {
            self.targets[column as usize] = UNSELECTED;
        }
        self.targets.resize(width.max(self.targets.len()), UNSELECTED);
        self.tail.extend(tail);
        self.passed = 0;
        let (bits, hasher) = (self.keys_are_bits(), foldhash::fast::FixedState::default());
        for (new, &old) in (0..).zip(&self.tail) {
            let key = if bits { 1 << new } else { hasher.hash_one(new) };
            self.targets[old as usize] = Target { tail: new, passed: DROPPED, key };
        }
    }

    pub fn absorb(&mut self, column: u32) {
        self.targets[column as usize].passed = ABSORBED;
        self.others.push(column);
    }

    /// Makes a column the next passed one, unless it is in the tail or absorbed.
    pub fn pass(&mut self, column: u32) {
        let target = &mut self.targets[column as usize];
        if target.tail == DROPPED && target.passed == DROPPED {
            target.passed = (self.tail.len() + self.passed) as u32;
            self.others.push(column);
            self.passed += 1;
        }
    }

    /// The number of new columns, tail and passed.
    #[inline]
    pub fn width(&self) -> usize {
        self.tail.len() + self.passed
    }

    /// Whether no column is passed or absorbed.
    #[inline]
    pub fn is_tail_only(&self) -> bool {
        self.others.is_empty()
    }

    /// Whether a row's key has a bit for each of its tail columns, and so tells them exactly.
    #[inline]
    pub fn keys_are_bits(&self) -> bool {
        self.tail.len() <= 64
    }

    /// Gives a table the selected columns. `item` tells the item of an old column.
    pub fn name_columns(&self, table: &mut Table, item: impl Fn(u32) -> u32) {
        table.items.clear();
        table.items.extend(self.tail.iter().map(|&column| item(column)));
        table.width = self.width();
    }
}
