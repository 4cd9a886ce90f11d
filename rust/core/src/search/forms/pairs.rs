//! A table that has no baskets, but the count of every pair of columns. Where no itemset has more
//! than two items, that is all that the children ask.

use rayon::prelude::*;

use super::bitmaps::Bitmaps;
use super::root::{PART, Root};
use crate::runtime::buffer::Buffer;
use crate::tidlist::{Column, Cpu};
use crate::{Control, Flow};

#[derive(Default)]
pub struct Pairs {
    columns: usize,
    /// A square, in which a pair's count is split between its two orders.
    counts: Vec<u32>,
}

impl Pairs {
    /// The pairs of more columns take too much memory.
    pub const MOST_COLUMNS: usize = 2048;

    pub fn new(columns: usize) -> Self {
        Self { columns, counts: vec![0; columns * columns] }
    }

    /// Counts in the bitmaps of a few baskets at a time, which stay in the cache.
    pub fn of(root: &Root, columns: &[Column], control: &Control) -> Flow<Self> {
        let shares = root.shares().into_par_iter().map(|share| {
            let (mut pairs, cpu) = (Self::new(columns.len()), Cpu::best());
            let (mut bitmaps, mut by_item, mut found) =
                (Bitmaps::default(), Vec::new(), Buffer::default());
            for first in share.clone().step_by(PART) {
                control.check()?;
                let (words, width) = bitmaps.reset(&[0; PART / 64], columns.len());
                let mut words: Vec<_> = words.chunks_exact_mut(width).collect();
                root.write_bitmaps(
                    first..share.end.min(first + PART),
                    columns,
                    &mut words,
                    &mut by_item,
                );
                for (at, counts) in pairs.counts.chunks_exact_mut(columns.len()).enumerate() {
                    found.clear();
                    bitmaps.frequent_with(
                        cpu,
                        bitmaps.column(at),
                        (0, &columns[..at]),
                        1,
                        &mut found,
                    );
                    found.iter().for_each(|other| counts[other.source as usize] += other.count);
                }
            }
            Ok(pairs)
        });
        Ok(shares.collect::<Flow<Vec<_>>>()?.into_iter().reduce(Self::merged).expect("a share"))
    }

    pub fn merged(mut self, other: Self) -> Self {
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        self
    }

    /// Counts one more basket, which has these columns.
    #[inline(always)]
    pub fn add(&mut self, row: &[u16]) {
        for (at, &a) in row.iter().enumerate().skip(1) {
            let counts = &mut self.counts[usize::from(a) * self.columns..];
            for &b in &row[..at] {
                counts[usize::from(b)] += 1;
            }
        }
    }

    /// The count of column `at` with each column, and 0 with itself.
    pub fn with(&self, at: usize) -> impl Iterator<Item = u32> {
        let (across, down) = (&self.counts[at * self.columns..], self.counts[at..].iter());
        across[..self.columns].iter().zip(down.step_by(self.columns)).map(|(a, b)| a + b)
    }

    /// Sets the first of `counts` to [`Self::with`].
    pub fn write(&self, at: usize, counts: &mut [u32]) {
        counts.iter_mut().zip(self.with(at)).for_each(|(count, pair)| *count = pair);
    }
}
