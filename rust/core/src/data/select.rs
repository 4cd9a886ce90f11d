//! Parts of some baskets, as baskets of their own.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::encode::{ranked, recode};
use crate::runtime::Budget;
use crate::{Baskets, Control, Flow, MISSING, Renumbering};

/// About what a row of a group's result takes.
const BYTES_PER_ROW: u64 = 64;

impl Baskets {
    /// The same baskets less these items.
    pub fn without(&self, items: &[u32], control: &Control) -> Flow<(Self, Renumbering)> {
        control.afford(self.bytes_for(self.len(), self.codes().len()))?;
        let mut kept: Vec<u32> = (0..self.counts().len() as u32).collect();
        items.iter().for_each(|&item| kept[item as usize] = MISSING);
        let codes: Vec<u32> = self.codes().par_iter().map(|&code| kept[code as usize]).collect();
        let values = self.values().map(|values| {
            let cells = values.iter().zip(&codes);
            cells.filter_map(|(&value, &code)| (code != MISSING).then_some(value)).collect()
        });
        let (mut baskets, found) = Self::new(self.offsets().to_vec(), codes, kept.len(), control)?;
        baskets.values = values;
        Ok((baskets, found))
    }

    /// The baskets at these positions. The work does not grow with the rest of the data.
    pub fn take(&self, positions: &[u32], control: &Control) -> Flow<(Self, Renumbering)> {
        let span = |&at: &u32| self.offsets()[at as usize]..self.offsets()[at as usize + 1];
        let mut offsets = Vec::with_capacity(positions.len() + 1);
        offsets.push(0);
        for cells in positions.iter().map(span) {
            offsets.push(offsets[offsets.len() - 1] + cells.len());
        }
        let cells = offsets[positions.len()];
        control.afford(self.bytes_for(positions.len(), cells))?;
        let mut codes = Vec::with_capacity(cells);
        positions.iter().for_each(|at| codes.extend_from_slice(&self.codes()[span(at)]));
        let used = (self.counts().len() > 8 * cells).then(|| renumber(&mut codes));
        let items = used.as_ref().map_or(self.counts().len(), Vec::len);
        let (mut baskets, mut found) = Self::new(offsets, codes, items, control)?;
        found.codes = used.unwrap_or(found.codes);
        baskets.values = (self.values())
            .map(|values| positions.iter().flat_map(|at| &values[span(at)]).copied().collect());
        Ok((baskets, found))
    }

    /// What `mine` makes of the baskets at each list of positions, unless the numbers of rows that
    /// it reports pass `limit` together. It gets the group's number and what is left of the limit.
    ///
    /// Threads take whole groups, and share the work within one when no other is left.
    pub fn each_group<T: Send>(
        &self,
        groups: &[&[u32]],
        limit: Option<u64>,
        control: &Control,
        mine: impl Fn(usize, (Self, Renumbering), Option<u64>) -> Flow<(u64, T)> + Sync,
    ) -> Flow<Vec<T>> {
        let (budget, spent) = (Budget::new(limit, control), AtomicU64::new(0));
        control.each(groups.len(), |advance| {
            let results =
                groups.par_iter().with_max_len(8).enumerate().map(|(number, positions)| {
                    let left = limit.map(|limit| limit.saturating_sub(spent.load(Relaxed)));
                    let (rows, result) = mine(number, self.take(positions, control)?, left)?;
                    spent.fetch_add(rows, Relaxed);
                    budget.spend(rows, rows * BYTES_PER_ROW)?;
                    advance();
                    Ok(result)
                });
            results.collect()
        })
    }

    fn bytes_for(&self, baskets: usize, cells: usize) -> u64 {
        (8 * baskets + if self.values().is_some() { 12 } else { 4 } * cells) as u64
    }
}

/// Numbers the distinct codes from 0, in their order, and returns the old code of each.
fn renumber(codes: &mut [u32]) -> Vec<u32> {
    let (mut numbers, mut distinct) = (HashMap::with_capacity(codes.len()), Vec::new());
    for code in codes.iter_mut() {
        *code = *numbers.entry(*code).or_insert_with(|| {
            distinct.push(*code);
            distinct.len() as u32 - 1
        });
    }
    let (order, ranks) = ranked(distinct.iter().copied());
    recode(codes, &ranks);
    order.into_iter().map(|at| distinct[at as usize]).collect()
}
