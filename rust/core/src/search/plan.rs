//! Estimates which form of a table is fastest to search.
//!
//! Costs are in CPU cycles, fitted on the benchmark. The choice between rows and bitmaps affects
//! the order of results, so it depends on item counts only: never on threads or the CPU.

use super::walk::{Descent, Passed};
use crate::tidlist::Column;

/// What is known of a table before it is built.
pub struct Outlook<'a> {
    /// The number of baskets.
    pub count: u32,
    pub tail: &'a [Column],
    pub passed: &'a [Column],
    pub asked: Passed,
    pub descent: &'a Descent,
}

/// How to make the bitmaps of a child from those of its parent.
#[derive(PartialEq)]
pub enum Narrowing {
    None,
    Squeeze,
    Merge,
}

pub fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |it| it.parse().unwrap())
}
macro_rules! k {
    ($name:literal, $default:expr) => {{
        static K: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| knob($name, $default));
        *K
    }};
}

fn cells(columns: &[Column]) -> f64 {
    columns.iter().map(|it| u64::from(it.count)).sum::<u64>() as f64
}

impl Outlook<'_> {
    fn columns(&self) -> f64 {
        (self.tail.len() + self.passed.len()) as f64
    }

    /// The share of the other columns that a child is counted against, on average.
    fn reach(&self) -> f64 {
        if self.asked == Passed::Nothing { 0.5 } else { 1.0 }
    }

    /// Whether bitmaps beat rows.
    pub fn wants_bitmaps(&self) -> bool {
        let (rows, columns) = (f64::from(self.count), self.columns());
        let (tail_cells, all_cells) = (cells(self.tail), cells(self.tail) + cells(self.passed));
        let words = (rows / 64.0).ceil();
        if words * columns > 2.0 * all_cells {
            return false;
        }
        let pairs = self.tail.len() as f64 * columns * self.reach();
        let bitmaps =
            pairs * (k!("K_PAIR", 1.5) + words * if words * columns > k!("K_CACHE", 131072.0) && columns > 64.0 { k!("K_BIG", 1.5) } else { k!("K_WORD", 0.2) }) + columns * words / 4.0;
        let row_length = all_cells / rows * self.reach();
        let nodes = self.tail.len() as f64 * 200.0;
        bitmaps < nodes + tail_cells * (k!("K_OCC", 30.0) + k!("K_CELL", 3.0) * row_length)
    }

    /// How many pairs of columns the search under this table will count, if items are independent.
    fn intersections(&self) -> f64 {
        let items = self.tail.len() as f64;
        let share = cells(self.tail) / items / f64::from(self.count);
        let depth = (f64::from(self.descent.floor) / f64::from(self.count)).ln() / share.ln();
        let depth = depth
            .min(self.descent.levels as f64)
            .min(if self.asked == Passed::Counts { 3.0 } else { k!("K_DEPTH", 6.0) })
            .max(1.0);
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
        if width < 8 || self.tail.len() < 5 {
            return Narrowing::None;
        }
        let (width, rows) = (width as f64, rows() as f64);
        let per_word = self.intersections()
            * if self.asked == Passed::Counts { k!("K_GAINC", 0.1) } else { k!("K_GAIN", 0.2) };
        let groups = (self.columns() / 64.0).ceil();
        let squeeze = groups * (k!("K_FIX", 1500.0) + width * 50.0 + rows * 3.0);
        let squeeze_gain = per_word * (width - (rows / 64.0).max(2.0) - 2.0) - squeeze;
        let merge = squeeze + rows * k!("K_MERGE", 12.0);
        let merge_gain =
            per_word * (width - rows / 64.0 * k!("K_LEFT", 0.6) - k!("K_MIN", 6.0)) - merge;
        if groups == 1.0 && merge_gain > squeeze_gain.max(0.0) {
            Narrowing::Merge
        } else if squeeze_gain > 0.0 {
            Narrowing::Squeeze
        } else {
            Narrowing::None
        }
    }
}
