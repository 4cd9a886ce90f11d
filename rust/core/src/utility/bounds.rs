//! One pass over a node's rows: the utility of each child, and upper bounds on all that is deeper.
//!
//! The most that a row can add to a deeper itemset is its prefix and its largest positive values,
//! as many as the itemset has room for. It adds nothing to an itemset that it lacks, so a row's
//! bound is never below 0.

use std::mem::take;
use std::ops::AddAssign;

use super::table::{Row, Rows};

/// What the rows with one column add up to.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Tally {
    /// The utility of the column's child.
    pub utility: i64,
    /// A bound on that child and its descendants.
    pub subtree: i64,
    /// A bound on all itemsets with the column's item.
    pub anywhere: i64,
    /// The number of baskets.
    pub count: u32,
    pub rows: u32,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.utility += other.utility;
        self.subtree += other.subtree;
        self.anywhere += other.anywhere;
        self.count += other.count;
        self.rows += other.rows;
    }
}

#[derive(Clone, Copy)]
pub struct Column {
    pub number: u32,
    pub tally: Tally,
}

/// Tallies the columns of rows. Between surveys, every tally is zero.
#[derive(Default)]
pub struct Survey {
    /// The tail columns that occur, in ascending order.
    pub tail: Vec<Column>,
    /// For closed itemsets, all columns that occur. Their `anywhere` bounds the itemsets whose
    /// baskets all have the column.
    pub passed: Vec<Column>,
    pub rows: usize,
    /// The sum of their prefixes.
    pub prefix: i64,
    /// The number of tail cells.
    pub cells: usize,
    tail_tallies: Vec<Tally>,
    passed_tallies: Vec<Tally>,
    /// The largest values of a row so far, in ascending order.
    largest: Vec<i64>,
}

/// What a survey must know beside the rows.
#[derive(Clone, Copy)]
pub struct Extent {
    /// The number of tail columns.
    pub tail: usize,
    /// The number of all columns, if passed ones are tallied. Otherwise 0.
    pub width: usize,
    /// How many more items an itemset may get. At least 1.
    pub levels: usize,
}

impl Survey {
    #[inline]
    pub fn of_rows<'a>(&mut self, rows: impl Rows<'a>, extent: Extent) {
        self.begin(extent);
        rows.clone().for_each(|row| self.add(row, extent));
        // Few rows of a wide table are quicker to go through than its columns.
        let cells = rows.clone().flat_map(|row| row.columns).copied();
        match extent.tail > 64 + 8 * self.cells {
            true => drain_unordered(&mut self.tail_tallies, cells, &mut self.tail),
            false => drain(&mut self.tail_tallies, 0..extent.tail as u32, &mut self.tail),
        }
        let cells = rows.flat_map(|row| row.columns.iter().chain(row.passed)).copied();
        match extent.width > 64 + 64 * self.rows + 8 * self.cells {
            true => drain_unordered(&mut self.passed_tallies, cells, &mut self.passed),
            false => drain(&mut self.passed_tallies, 0..extent.width as u32, &mut self.passed),
        }
    }

    /// The survey of all the rows that `parts` surveyed.
    pub fn of_parts(parts: &[Self], extent: Extent) -> Self {
        let mut whole = Self::default();
        whole.begin(extent);
        for part in parts {
            whole.rows += part.rows;
            whole.prefix += part.prefix;
            whole.cells += part.cells;
            for column in &part.tail {
                whole.tail_tallies[column.number as usize] += column.tally;
            }
            for column in &part.passed {
                whole.passed_tallies[column.number as usize] += column.tally;
            }
        }
        whole.finish(extent)
    }

    /// Starts a survey of rows that come one by one.
    #[inline]
    pub fn begin(&mut self, extent: Extent) {
        (self.rows, self.prefix, self.cells) = (0, 0, 0);
        self.tail_tallies.resize(extent.tail.max(self.tail_tallies.len()), Tally::default());
        self.passed_tallies.resize(extent.width.max(self.passed_tallies.len()), Tally::default());
    }

    /// Ends it, and keeps only what it found.
    pub fn finish(mut self, extent: Extent) -> Self {
        drain(&mut take(&mut self.tail_tallies), 0..extent.tail as u32, &mut self.tail);
        drain(&mut take(&mut self.passed_tallies), 0..extent.width as u32, &mut self.passed);
        self
    }

    #[inline(always)]
    pub fn add(&mut self, row: Row, extent: Extent) {
        self.rows += 1;
        self.prefix += row.prefix;
        self.cells += row.columns.len();
        // `others` is the prefix and the largest values, with room left for one more item, which
        // can be worth `next` at most.
        let (others, next) = match row.columns.len() <= extent.levels {
            true => (self.add_children(row, |value| value.max(0)), 0),
            false => self.add_children_within(row, extent.levels),
        };
        let tallies = &mut self.tail_tallies[..];
        for (&column, &value) in row.columns.iter().zip(row.values) {
            tallies[column as usize].anywhere += (others + value.min(next)).max(0);
        }
        if extent.width > 0 {
            let tallies = &mut self.passed_tallies[..];
            row.columns.iter().chain(row.passed).for_each(|&column| {
                let tally = &mut tallies[column as usize];
                tally.anywhere += (others + next).max(0);
                tally.count += row.weight;
            });
        }
    }

    /// Adds a row to its children. `gain` tells by how much a value raises the most that the cells
    /// so far can give a later child. Returns that most, with the prefix, after the last cell.
    #[inline(always)]
    fn add_children(&mut self, row: Row, mut gain: impl FnMut(i64) -> i64) -> i64 {
        let (tallies, mut most) = (&mut self.tail_tallies[..], row.prefix);
        for (&column, &value) in row.columns.iter().zip(row.values) {
            let tally = &mut tallies[column as usize];
            tally.utility += row.prefix + value;
            tally.subtree += (most + value).max(0);
            tally.count += row.weight;
            tally.rows += 1;
            most += gain(value);
        }
        most
    }

    /// The same for a row of more than `levels` cells. Also returns the `levels`th largest value,
    /// or 0 if that is more.
    #[inline]
    fn add_children_within(&mut self, row: Row, levels: usize) -> (i64, i64) {
        let (mut largest, mut next) = (take(&mut self.largest), 0);
        largest.clear();
        largest.resize(levels - 1, 0);
        let most = self.add_children(row, |value| {
            let displaced = displace_least(&mut largest, value);
            next = next.max(displaced);
            value - displaced
        });
        self.largest = largest;
        (most, next)
    }
}

/// Puts a value among ascending ones, and takes out the least of them all.
#[inline(always)]
fn displace_least(ascending: &mut [i64], value: i64) -> i64 {
    let Some(&least) = ascending.first().filter(|&&least| least < value) else { return value };
    let mut at = 0;
    while let Some(&above) = ascending.get(at + 1).filter(|&&above| above < value) {
        ascending[at] = above;
        at += 1;
    }
    ascending[at] = value;
    least
}

/// Moves the tallies of those `columns` that occur to `found`.
#[inline]
fn drain(tallies: &mut [Tally], columns: impl Iterator<Item = u32>, found: &mut Vec<Column>) {
    found.clear();
    columns.for_each(|number| {
        let tally = &mut tallies[number as usize];
        if tally.count > 0 {
            found.push(Column { number, tally: take(tally) });
        }
    });
}

fn drain_unordered(
    tallies: &mut [Tally],
    columns: impl Iterator<Item = u32>,
    found: &mut Vec<Column>,
) {
    drain(tallies, columns, found);
    found.sort_unstable_by_key(|column| column.number);
}
