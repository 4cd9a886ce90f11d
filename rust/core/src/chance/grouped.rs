//! Expected counts of pairs when baskets are compared only within their group.

use super::Expectation;
use super::cells::{Cell, cells, columns};
use crate::tidlist::prefetch;
use crate::{Baskets, Control, Flow};

/// Up to this many cells, a table of every item's count in every cell is small and fastest.
const FEW_CELLS: usize = 512;

/// The counts of some items in the cells of a grouping. An item's column is its position among them.
pub struct Grouped<'a> {
    items: &'a [u32],
    form: Form,
}

enum Form {
    Dense(Expectation),
    Sparse {
        cells: Vec<Cell>,
        /// For each column the cells that hold it, with its count there.
        places: Vec<Vec<(u32, u32)>>,
    },
}

impl<'a> Grouped<'a> {
    /// `groups` has a number for each basket, at most the number of baskets.
    pub fn new(
        baskets: &Baskets,
        items: &'a [u32],
        groups: &[u32],
        control: &Control,
    ) -> Flow<Self> {
        let cells = cells(baskets, Some(groups), &columns(baskets, items), control)?;
        if cells.len() <= FEW_CELLS {
            let table = Expectation::from_cells(baskets, items, &cells, control)?;
            return Ok(Self { items, form: Form::Dense(table) });
        }
        let mut lengths = vec![0; items.len()];
        let held = cells.iter().flat_map(|cell| &cell.held);
        held.for_each(|&(column, _)| lengths[column as usize] += 1);
        control.afford(8 * lengths.iter().sum::<usize>() as u64)?;
        let mut places: Vec<_> = lengths.into_iter().map(Vec::with_capacity).collect();
        for (at, cell) in (0..).zip(&cells) {
            control.check()?;
            cell.held.iter().for_each(|&(column, count)| places[column as usize].push((at, count)));
        }
        Ok(Self { items, form: Form::Sparse { cells, places } })
    }

    /// The expected count of one column's item with that of each of the `others`, which ascend.
    pub fn with(&self, column: usize, others: &[usize], control: &Control) -> Flow<Vec<f64>> {
        let (cells, places) = match &self.form {
            Form::Sparse { cells, places } => (cells, &places[column]),
            Form::Dense(table) => {
                let expected = |&other: &usize| table.pair(self.items[column], self.items[other]);
                return Ok(others.iter().map(expected).collect());
            }
        };
        let Some(&last) = others.last() else { return Ok(Vec::new()) };
        let mut sums = vec![0.0; last + 1];
        for (at, place @ &(cell, count)) in places.iter().enumerate() {
            control.check()?;
            let later = |by: usize| places.get(at + by).unwrap_or(place).0 as usize;
            prefetch(cells, later(16));
            prefetch(&cells[later(8)].held, 0);
            let Cell { weight, held } = &cells[cell as usize];
            let rate = weight * f64::from(count);
            for &(other, other_count) in held {
                let Some(sum) = sums.get_mut(other as usize) else { break };
                *sum += rate * f64::from(other_count);
            }
        }
        Ok(others.iter().map(|&other| sums[other]).collect())
    }
}
