//! The baskets of a node, as merged rows.
//!
//! A table has a column for each *tail* item, which may extend the node. Each is a child, whose own
//! tail is drawn from the columns before it. For closed itemsets, columns of *passed* items follow.

use crate::runtime::buffer::Buffer;

/// One basket, or the sum of several with the same tail items.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// The value of the node's own items.
    pub prefix: i64,
    /// The number of baskets.
    pub weight: u32,
    /// The tail columns. Like the passed ones, they ascend in every row of a table.
    pub columns: &'a [u32],
    pub values: &'a [i64],
    /// The passed columns that all of the row's baskets have.
    pub passed: &'a [u32],
}

/// The rows of a node, which can be gone through any number of times.
pub trait Rows<'a>: Iterator<Item = Row<'a>> + Clone {}

impl<'a, I: Iterator<Item = Row<'a>> + Clone> Rows<'a> for I {}

#[derive(Default)]
pub struct Table {
    /// The item of each tail column.
    pub items: Vec<u32>,
    /// The number of columns, tail and passed.
    pub width: usize,
    /// Only the root has several, which threads build side by side.
    pub parts: Vec<Part>,
}

impl Table {
    /// The rows of the child of a column that was indexed.
    pub fn child_rows(&self, column: usize) -> impl Rows<'_> {
        self.parts.iter().flat_map(move |part| part.child_rows(column))
    }
}

/// Where a row's cells are: the tail ones from `start`, and then the passed ones.
#[derive(Clone, Copy, Default)]
pub struct Head {
    pub start: usize,
    pub tail: u32,
    pub len: u32,
    pub weight: u32,
    pub prefix: i64,
    /// The sum of the keys of the tail columns.
    pub key: u64,
}

#[derive(Clone, Copy, Default)]
struct Occurrence {
    row: u32,
    /// The column's place in the row.
    place: u32,
}

/// Some rows of a table.
#[derive(Default)]
pub struct Part {
    heads: Buffer<Head>,
    columns: Buffer<u32>,
    /// The value of each tail cell, at its position in `columns`.
    values: Buffer<i64>,
    /// The occurrences of column `i` are at `starts[i]..starts[i + 1]`.
    starts: Vec<usize>,
    occurrences: Buffer<Occurrence>,
}

impl Part {
    /// What a cell takes, with its occurrence.
    pub const CELL_BYTES: usize = 20;
    /// What a row takes beside its cells, while it is merged.
    pub const ROW_BYTES: usize = size_of::<Head>() + 16;

    pub fn len(&self) -> usize {
        self.heads.len()
    }

    #[inline]
    pub fn rows(&self) -> impl Rows<'_> {
        self.heads.iter().map(|head| {
            let cells = &self.columns[head.start..][..head.len as usize];
            let (columns, passed) = cells.split_at(head.tail as usize);
            let values = &self.values[head.start..][..columns.len()];
            Row { prefix: head.prefix, weight: head.weight, columns, values, passed }
        })
    }

    #[inline]
    fn child_rows(&self, column: usize) -> impl Rows<'_> {
        self.occurrences[self.starts[column]..self.starts[column + 1]].iter().map(
            #[inline(always)]
            |occurrence| {
                let (head, place) =
                    (&self.heads[occurrence.row as usize], occurrence.place as usize);
                let (columns, rest) =
                    self.columns[head.start..][..head.len as usize].split_at(place);
                let (values, own) = self.values[head.start..][..=place].split_at(place);
                let prefix = head.prefix + own[0];
                Row { prefix, weight: head.weight, columns, values, passed: &rest[1..] }
            },
        )
    }

    /// Lists the rows of some of the `tail` columns. Each comes with the number of its rows here.
    pub fn index(&mut self, tail: usize, children: impl Iterator<Item = (u32, u32)>) {
        // Until the lists are written, `starts[i + 1]` is where the next one of column `i` goes.
        self.starts.clear();
        self.starts.resize(tail + 1, 0);
        children.for_each(|(column, rows)| self.starts[column as usize + 1] = rows as usize);
        let (total, mut sum) = (self.starts.iter().sum::<usize>(), 0);
        for next in &mut self.starts {
            let rows = std::mem::replace(next, sum);
            // Columns that are no children all write to one spare slot.
            *next |= usize::from(rows == 0) << (usize::BITS - 1);
            sum += rows;
        }
        self.occurrences.clear();
        let (slots, next) = (self.occurrences.room(total + 1), &mut self.starts[1..]);
        for (row, head) in (0..).zip(self.heads.iter()) {
            for (place, &column) in (0..).zip(&self.columns[head.start..][..head.tail as usize]) {
                let next = &mut next[column as usize];
                slots[total.min(*next)] = Occurrence { row, place };
                *next += usize::from(*next < total);
            }
        }
        self.occurrences.commit(total);
        self.starts.iter_mut().for_each(|start| *start &= usize::MAX >> 1);
    }

    pub fn clear(&mut self) {
        self.heads.clear();
        self.columns.clear();
        self.values.clear();
    }

    #[inline(always)]
    pub fn key(&self, row: usize) -> u64 {
        self.heads[row].key
    }

    #[inline(always)]
    pub fn tail(&self, row: usize) -> &[u32] {
        &self.columns[self.heads[row].start..][..self.heads[row].tail as usize]
    }

    /// Appends a row with these columns, given the value of each tail column.
    #[inline(always)]
    pub fn push(
        &mut self,
        head: Head,
        tail: impl Iterator<Item = u32>,
        by_column: &[i64],
        passed: &[u32],
    ) {
        let len = head.len as usize;
        self.heads.push(Head { start: self.columns.len(), ..head });
        let (columns, values) = (self.columns.room(len), self.values.room(len));
        let (columns, own_passed) = columns.split_at_mut(head.tail as usize);
        for ((slot, value), column) in columns.iter_mut().zip(values).zip(tail) {
            (*slot, *value) = (column, by_column[column as usize]);
        }
        if !passed.is_empty() {
            own_passed.copy_from_slice(passed);
        }
        self.columns.commit(len);
        self.values.commit(len);
    }

    /// Adds a row to one with the same tail.
    #[inline(always)]
    pub fn add_to(&mut self, row: usize, added: &Head, by_column: &[i64], passed: &[u32]) {
        let head = &mut self.heads[row];
        head.prefix += added.prefix;
        head.weight += added.weight;
        let columns = &mut self.columns[head.start..][..head.len as usize];
        let (tail, own_passed) = columns.split_at_mut(head.tail as usize);
        for (sum, &column) in self.values[head.start..].iter_mut().zip(&*tail) {
            *sum += by_column[column as usize];
        }
        head.len = head.tail + keep_common(own_passed, passed) as u32;
    }
}

/// Moves those of `own` that `other` has too to the front, and counts them. Both ascend.
#[inline]
pub fn keep_common(own: &mut [u32], other: &[u32]) -> usize {
    let (mut kept, mut at, mut other_at) = (0, 0, 0);
    while let (Some(&column), Some(&other_column)) = (own.get(at), other.get(other_at)) {
        own[kept] = column;
        kept += usize::from(column == other_column);
        at += usize::from(column <= other_column);
        other_at += usize::from(column >= other_column);
    }
    kept
}
