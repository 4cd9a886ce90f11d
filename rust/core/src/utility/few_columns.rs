//! All subsets of a few columns at once, by a superset-sum transform in place of a search.

use super::results::Results;
use super::selection::Selection;
use super::table::Rows;
use crate::sink::Path;
use crate::{Cpu, Flow, Sizes};

const MAX_COLUMNS: usize = 9;

/// A count, a utility, a value for each column, and one for all dropped columns.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Sums([i64; LANES]);

const LANES: usize = MAX_COLUMNS + 3;
const COUNT: usize = 0;
const UTILITY: usize = 1;
const VALUES: usize = 2;

/// The sums of each subset of the columns. Bit `i` of a subset's position stands for column `i`.
#[derive(Default)]
pub struct Subsets(Vec<Sums>);

impl Subsets {
    /// So few columns take less time than a survey of their rows.
    pub const ALWAYS_PAY: usize = 6;

    /// Whether the transform is likely to beat a search of these rows, to a depth of `levels`.
    pub fn pay(columns: usize, rows: usize, levels: usize) -> bool {
        columns <= MAX_COLUMNS.min(2 * levels + 2)
            && (1 << columns) <= (1 << Self::ALWAYS_PAY) + 8 * rows
    }

    /// Finds the count and utility of every subset of the selected columns.
    #[inline]
    pub fn sum<'a>(&mut self, rows: impl Rows<'a>, selection: &Selection) {
        self.0.clear();
        self.0.resize(1 << selection.tail.len(), Sums::default());
        let (subsets, targets) = (&mut self.0[..], &selection.targets[..]);
        rows.for_each(|row| {
            let keys = row.columns.iter().map(|&column| targets[column as usize].key);
            let Sums(sums) = &mut subsets[keys.sum::<u64>() as usize];
            sums[COUNT] += i64::from(row.weight);
            sums[UTILITY] += row.prefix;
            for (&column, &value) in row.columns.iter().zip(row.values) {
                sums[VALUES + MAX_COLUMNS.min(targets[column as usize].tail as usize)] += value;
            }
        });
        Cpu::best().run(
            #[inline(always)]
            || {
                // A column's values are not needed after its turn, so later turns add fewer lanes.
                for column in (0..selection.tail.len()).rev() {
                    match VALUES + column {
                        0..=4 => add_supersets::<4>(subsets, column),
                        5..=8 => add_supersets::<8>(subsets, column),
                        _ => add_supersets::<LANES>(subsets, column),
                    }
                }
            },
        );
    }

    /// Hands over the path's itemset with each subset that passes. `item` tells a column's item.
    #[inline]
    pub fn list(
        &self,
        item: impl Fn(usize) -> u32,
        (sizes, min_count): (Sizes, u32),
        path: &mut Path,
        results: &mut impl Results,
    ) -> Flow {
        let (start, size) = (path.enter(None), path.len());
        // The path holds the items of the subset `held`, last column first. Each has its mark.
        let (mut held, mut marks) = (0usize, [start; MAX_COLUMNS]);
        for (subset, Sums(sums)) in self.0.iter().enumerate() {
            let (count, utility) = (sums[COUNT] as u32, sums[UTILITY]);
            if utility < results.floor(size) || count < min_count {
                continue;
            }
            if sizes.admit(size + subset.count_ones() as usize) {
                let changed = usize::MAX >> (held ^ subset).leading_zeros();
                if let Some(column) = (held & changed).checked_ilog2() {
                    path.leave(marks[column as usize]);
                }
                let mut added = subset & changed;
                while let Some(column) = added.checked_ilog2() {
                    marks[column as usize] = path.enter(Some(item(column as usize)));
                    added ^= 1 << column;
                }
                held = subset;
                results.take(path, utility, count)?;
            }
        }
        path.leave(start);
        Ok(())
    }
}

/// A subset without the column gets the rows that have it, and one with it gets its values.
#[inline(always)]
fn add_supersets<const USED: usize>(subsets: &mut [Sums], column: usize) {
    for block in subsets.chunks_exact_mut(2 << column) {
        let (without, with) = block.split_at_mut(1 << column);
        for (Sums(without), Sums(with)) in without.iter_mut().zip(with) {
            let added = *with;
            for lane in 0..USED {
                without[lane] += added[lane];
            }
            with[UTILITY] += with[VALUES + column];
        }
    }
}
