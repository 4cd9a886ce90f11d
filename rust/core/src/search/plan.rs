//! Estimates which form of a table is fastest to search.
//!
//! The choice of a form affects the order of results, so it depends on the data only: never on
//! threads or the CPU.

use super::forms::Shape;
use super::forms::bitmaps::BLOCK;
use super::settings::Costs;
use super::walk::{Descent, Passed};
use crate::tidlist::Column;

/// What is known of a table before it is built.
pub struct TableStats<'a> {
    /// The number of baskets.
    pub count: u32,
    /// The number of rows, which is less if equal baskets are known to be merged.
    pub rows: usize,
    pub tail: &'a [Column],
    pub passed: &'a [Column],
    pub asked: Passed,
    pub descent: &'a Descent,
    pub costs: &'a Costs,
}

/// How to make the bitmaps of a child from those of its parent.
#[derive(PartialEq)]
pub enum Narrowing {
    None,
    Squeeze,
    Merge,
}

/// The search under a shorter tail never repays narrowing its bitmaps.
pub const NARROWED_FROM: usize = 6;

/// With fewer baskets, or shorter ones, it is not worth a sample to see what a tree would share.
const TREE_FROM: usize = 2048;
const TREE_FROM_LENGTH: f64 = 6.0;
/// The words of bitmaps that stay in the cache.
const CACHED_WORDS: f64 = 131_072.0;
/// A crosswise copy of fewer columns never pays.
const CROSSWISE_FROM: f64 = 24.0;

fn cells(columns: &[Column]) -> f64 {
    columns.iter().map(|column| u64::from(column.count)).sum::<u64>() as f64
}

impl Costs {
    /// To count a column of bitmaps against `columns` others, one by one.
    fn pairwise(&self, words: f64, columns: f64) -> f64 {
        columns * (self.pair + words * self.word)
    }

    /// The same for a column of `rows` rows, in a crosswise copy.
    fn crosswise(&self, words: f64, columns: f64, rows: f64) -> f64 {
        let blocks = (columns / BLOCK as f64).ceil();
        words * self.listed_word + blocks * (self.sums + rows * self.added_row)
    }

    /// Whether a node of `count` baskets is counted faster in the crosswise copy of its table.
    #[inline]
    pub fn counts_crosswise(&self, width: usize, columns: usize, count: u32) -> bool {
        self.crosswise(width as f64, columns as f64, count.into())
            < self.pairwise(width as f64, columns as f64)
    }

    /// Whether bitmaps made from a stream of `cells` should keep the `rows` that add to no count.
    /// Dropping those takes two more passes, and pays only if the children have much to count.
    pub fn keeps_all_rows(&self, cells: usize, rows: usize, shape: Shape) -> bool {
        let pairs = f64::from(shape.tail) * f64::from(shape.columns);
        rows <= 64 || pairs * (rows / 64) as f64 * self.word < self.dropped_cell * cells as f64
    }

    /// To visit a child in a closed search of bitmaps, where its parent has `count` baskets.
    pub fn closed_node(&self, columns: usize, count: u32) -> f64 {
        self.node + self.pairwise((f64::from(count) / 64.0).ceil(), columns as f64)
    }
}

impl TableStats<'_> {
    fn columns(&self) -> f64 {
        (self.tail.len() + self.passed.len()) as f64
    }

    /// The cells of these columns, once rows are merged.
    fn cells(&self, columns: &[Column]) -> f64 {
        cells(columns) * (self.rows as f64 / f64::from(self.count))
    }

    fn all_cells(&self) -> f64 {
        self.cells(self.tail) + self.cells(self.passed)
    }

    /// Whether the children only count, and have no tables of their own.
    pub fn counts_pairs_only(&self) -> bool {
        self.descent.levels <= 1 + usize::from(self.asked == Passed::Nothing)
    }

    /// Whether to count all pairs at once, for up to `most` columns.
    pub fn wants_pairs(&self, most: usize) -> bool {
        let (columns, words) = (self.columns(), self.rows as f64 / 64.0);
        let counting = columns * self.costs.pairwise(words, columns / 2.0);
        self.counts_pairs_only()
            && (65.0..=most as f64).contains(&columns)
            && words * columns > CACHED_WORDS
            && counting < self.all_cells() * self.costs.paired_cell
    }

    /// Whether it is worth a sample to see what a tree would share.
    pub fn may_want_tree(&self) -> bool {
        self.rows >= TREE_FROM
            && self.columns() > self.costs.tree_columns
            && self.all_cells() >= TREE_FROM_LENGTH * self.rows as f64
    }

    /// Whether a tree that leaves `cells` cells beats the other forms.
    pub fn wants_tree(&self, cells: f64) -> bool {
        // Counting passed items keeps a tree's rare nodes alive, where dense bitmaps do not mind.
        let dear = self.asked == Passed::Counts && self.wants_bitmaps();
        cells * if dear { self.costs.passed_tree_cell } else { self.costs.tree_cell }
            < self.all_cells()
    }

    /// The share of the other columns that a child is counted against, on average.
    fn reach(&self) -> f64 {
        if self.asked == Passed::Nothing { 0.5 } else { 1.0 }
    }

    /// To count all children in bitmaps of `words` words: one by one, and with a crosswise copy.
    fn counting(&self, words: f64) -> (f64, f64) {
        let (children, others) = (self.tail.len() as f64, self.columns() * self.reach());
        let pairwise = children * self.costs.pairwise(words, others);
        if words * self.columns() > CACHED_WORDS {
            return (
                pairwise * if self.columns() > 64.0 { self.costs.uncached } else { 1.0 },
                f64::INFINITY,
            );
        }
        let copy = (words / 8.0).ceil() * (self.columns() / 64.0).ceil() * self.costs.tile;
        (
            pairwise,
            copy + children * self.costs.crosswise(words, others, self.cells(self.tail) / children),
        )
    }

    /// Whether bitmaps beat rows.
    pub fn wants_bitmaps(&self) -> bool {
        let (rows, columns) = (self.rows as f64, self.columns());
        let (tail_cells, all_cells) = (self.cells(self.tail), self.all_cells());
        let words = (rows / 64.0).ceil();
        if words * columns > 2.0 * all_cells {
            return false;
        }
        let (pairwise, crosswise) = self.counting(words);
        let bitmaps = pairwise.min(crosswise) + columns * words / 4.0;
        let row_length = all_cells / rows * self.reach();
        bitmaps
            < self.tail.len() as f64 * self.costs.node
                + tail_cells * (self.costs.row + self.costs.cell * row_length)
    }

    /// Whether bitmaps of `width` words repay a crosswise copy.
    #[inline]
    pub fn wants_crosswise(&self, width: usize) -> bool {
        self.columns() > CROSSWISE_FROM && {
            let (pairwise, crosswise) = self.counting(width as f64);
            crosswise < pairwise
        }
    }

    /// How many pairs of columns the search under this table will count, if items are independent.
    fn intersections(&self) -> f64 {
        let items = self.tail.len() as f64;
        let share = cells(self.tail) / items / f64::from(self.count);
        let depth = (f64::from(self.descent.floor) / f64::from(self.count)).ln() / share.ln();
        // Closure and look-ahead cut long branches short.
        let deepest = if self.asked == Passed::Counts { 2.7 } else { 6.0 };
        let depth = depth.min(self.descent.levels as f64).min(deepest).max(1.0);
        let (mut nodes, mut level, mut size) = (0.0, 1.0, 0.0);
        while size < depth && size < items {
            level *= (items - size) / (size + 1.0);
            nodes += level * (depth - size).min(1.0);
            size += 1.0;
        }
        nodes * (items * self.reach() + self.passed.len() as f64) / depth
    }

    /// How to narrow bitmaps of `width` words, where `rows` counts the rows that remain.
    #[inline]
    pub fn narrowing(&self, width: usize, rows: impl FnOnce() -> usize) -> Narrowing {
        if width < 8 || self.tail.len() < NARROWED_FROM {
            return Narrowing::None;
        }
        let (width, rows) = (width as f64, rows() as f64);
        let per_word = self.intersections() * self.costs.word;
        let groups = (self.columns() / 64.0).ceil();
        let squeeze = groups
            * (self.costs.repack
                + width * self.costs.repacked_word
                + rows * self.costs.repacked_row);
        let squeeze_gain = per_word * (width - (rows / 64.0).max(2.0) - 2.0) - squeeze;
        let merged_width = rows / 64.0 * self.costs.left_by_merging + self.costs.weight_words;
        let merge_gain = per_word * (width - merged_width) - squeeze - rows * self.costs.merged_row;
        if groups == 1.0 && merge_gain > squeeze_gain.max(0.0) {
            Narrowing::Merge
        } else if squeeze_gain > 0.0 {
            Narrowing::Squeeze
        } else {
            Narrowing::None
        }
    }
}
