//! Who bought a pair of items, and for how much.

use rayon::prelude::*;

use super::cells::visit_rows;
use crate::count::tally::flags;
use crate::{Baskets, Control, Flow, Index, MISSING};

/// For each of these distinct pairs, the number of customers with a basket that holds it.
/// `customers` has a number for each basket.
pub fn pair_customers(
    baskets: &Baskets,
    pairs: &[[u32; 2]],
    customers: &[u32],
    control: &Control,
) -> Flow<Vec<i64>> {
    let count = |partners: Partners, holding: &mut [u32]| {
        holding.sort_by_cached_key(|&basket| customers[basket as usize]);
        // The count so far, and the last customer that was counted.
        let mut seen = vec![(0, MISSING); partners.len + 1];
        visit_rows(baskets, holding, control, |basket, row| {
            let customer = customers[basket];
            for &item in row {
                let (count, last) = &mut seen[partners.slot(item)];
                *count += u32::from(*last != customer);
                *last = customer;
            }
        })?;
        Ok(seen.into_iter().map(|(count, _)| count.into()).collect())
    };
    by_rarer_item(baskets, pairs, control, count)
}

/// For each of these distinct pairs, the value of its two items in all the baskets that hold both.
///
/// # Panics
/// If the baskets have no values.
pub fn pair_values(baskets: &Baskets, pairs: &[[u32; 2]], control: &Control) -> Flow<Vec<i64>> {
    let values = baskets.values().expect("values");
    let sum = |partners: Partners, holding: &mut [u32]| {
        let mut sums = vec![0i64; partners.len + 1];
        visit_rows(baskets, holding, control, |basket, row| {
            let values = &values[baskets.offsets()[basket]..][..row.len()];
            let own = row.iter().position(|&item| item == partners.of).expect("the item");
            for (&item, value) in row.iter().zip(values) {
                // Only the spare slot can overflow.
                let sum = &mut sums[partners.slot(item)];
                *sum = sum.wrapping_add(value + values[own]);
            }
        })?;
        Ok(sums)
    };
    by_rarer_item(baskets, pairs, control, sum)
}

/// The items that are paired with one item.
#[derive(Clone, Copy)]
struct Partners<'a> {
    of: u32,
    len: usize,
    /// For each item its position among the partners, or [`MISSING`].
    positions: &'a [u32],
}

impl Partners<'_> {
    /// A partner's position. All other items share the slot after the last, which spares a branch.
    #[inline]
    fn slot(&self, item: u32) -> usize {
        (self.positions[item as usize] as usize).min(self.len)
    }
}

/// A number for each pair. `measure` gets the partners of one item and the baskets that hold that
/// item, and returns a number for each slot.
fn by_rarer_item(
    baskets: &Baskets,
    pairs: &[[u32; 2]],
    control: &Control,
    measure: impl Fn(Partners, &mut [u32]) -> Flow<Vec<i64>> + Sync,
) -> Flow<Vec<i64>> {
    control.afford(32 * pairs.len() as u64)?;
    let rarer_first = |(row, &[a, b]): (usize, &[u32; 2])| match baskets.rank(a) < baskets.rank(b) {
        true => (a, b, row),
        false => (b, a, row),
    };
    let mut sorted: Vec<_> = pairs.iter().enumerate().map(rarer_first).collect();
    sorted.par_sort_unstable_by_key(|&(rarer, ..)| rarer);
    let index =
        Index::new(baskets, &flags(baskets, sorted.iter().map(|(rarer, ..)| rarer)), control)?;
    let runs: Vec<_> = sorted.chunk_by(|(first, ..), (second, ..)| first == second).collect();
    control.begin(runs.len());
    let measured = runs.par_iter().map_init(
        || (vec![MISSING; baskets.counts().len()], Vec::new()),
        |(positions, holding), run| {
            let (item, ..) = run[0];
            (0..).zip(*run).for_each(|(at, &(_, other, _))| positions[other as usize] = at);
            index.counter().matching(&[item], &[], holding);
            let numbers = measure(Partners { of: item, len: run.len(), positions }, holding);
            run.iter().for_each(|&(_, other, _)| positions[other as usize] = MISSING);
            control.advance(1);
            numbers
        },
    );
    let mut found = vec![0; pairs.len()];
    for (run, numbers) in runs.iter().zip(measured.collect::<Flow<Vec<_>>>()?) {
        run.iter().zip(numbers).for_each(|(&(.., row), number)| found[row] = number);
    }
    Ok(found)
}
