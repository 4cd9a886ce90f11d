//! How often two items would be together, given the sizes of the baskets that each is in.

use rayon::prelude::*;

use super::Poisson;
use super::cells::{Cell, cells, columns};
use crate::{Baskets, Control, Flow};

/// A number within this share of an expected count equals it. The rest is rounding.
pub const ROUNDING: f64 = 1e-11;

/// Sums run in this many lanes, which the compiler turns into vector instructions.
const LANES: usize = 4;

/// A pair's count beside the expected one.
pub struct Tested {
    pub pair: [u32; 2],
    pub count: i64,
    pub expected: f64,
    /// The logarithm of the p-value.
    pub log_p: f64,
}

/// The counts of some items in each of a few cells.
pub struct Expectation {
    columns: Vec<u32>,
    /// The weight of each cell, filled up with zeros.
    weights: Vec<[f64; LANES]>,
    /// For each column, as many counts as there are weights.
    counts: Vec<[u32; LANES]>,
}

impl Expectation {
    /// Prepares for pairs of these distinct items, with a cell for each class of sizes.
    pub fn new(baskets: &Baskets, items: &[u32], control: &Control) -> Flow<Self> {
        let cells = cells(baskets, None, &columns(baskets, items), control)?;
        Self::from_cells(baskets, items, &cells, control)
    }

    pub(super) fn from_cells(
        baskets: &Baskets,
        items: &[u32],
        cells: &[Cell],
        control: &Control,
    ) -> Flow<Self> {
        let width = cells.len().div_ceil(LANES);
        control.afford((4 * LANES * width * items.len()) as u64)?;
        let mut weights = vec![[0.0; LANES]; width];
        let mut counts = vec![[0; LANES]; width * items.len()];
        for (at, cell) in cells.iter().enumerate() {
            weights[at / LANES][at % LANES] = cell.weight;
            for &(column, count) in &cell.held {
                counts[column as usize * width + at / LANES][at % LANES] = count;
            }
        }
        Ok(Self { columns: columns(baskets, items), weights, counts })
    }

    /// The expected number of baskets with both items.
    ///
    /// # Panics
    /// If an item was not among those prepared for.
    #[inline]
    pub fn pair(&self, first: u32, second: u32) -> f64 {
        let width = self.weights.len();
        let counts =
            |item: u32| &self.counts[self.columns[item as usize] as usize * width..][..width];
        self.weigh(counts(first), counts(second))
    }

    /// The pairs for which the probability of so high a count has a logarithm of at most `highest`.
    pub fn surpluses(&self, pairs: &[[u32; 2]], counts: &[i64], highest: f64) -> Vec<Tested> {
        let test = |(&pair, &count): (&[u32; 2], &i64)| {
            let expected = self.pair(pair[0], pair[1]);
            let log_p = Poisson(expected).ln_rarely_at_least(count, highest)?;
            Some(Tested { pair, count, expected, log_p })
        };
        pairs.par_iter().zip(counts).filter_map(test).collect()
    }

    #[inline]
    fn weigh(&self, first: &[[u32; LANES]], second: &[[u32; LANES]]) -> f64 {
        let mut sums = [0.0; LANES];
        for ((weights, first), second) in self.weights.iter().zip(first).zip(second) {
            for lane in 0..LANES {
                sums[lane] += weights[lane] * (f64::from(first[lane]) * f64::from(second[lane]));
            }
        }
        sums.iter().sum()
    }
}
