//! How well given itemsets compress the baskets.

use itertools::Itertools;
use rayon::prelude::*;

use super::cover::{BLOCK, Step, WIDE, cover_order};
use super::length::{Lengths, Totals};
use crate::{Baskets, Control, Cpu, Flow, ItemLists, count_lists};

/// The bits that the baskets take with a table of these `itemsets`, and with
/// single items alone.
pub fn compressed_size(
    baskets: &Baskets,
    itemsets: &ItemLists,
    control: &Control,
) -> Flow<(f64, f64)> {
    let counts = count_lists(baskets, itemsets, None, control)?;
    let counted = itemsets.rows().zip(counts).map(|(items, count)| (items, count as u32));
    let mut table = counted.filter(|&(items, count)| items.len() > 1 && count > 0).collect_vec();
    table.par_sort_unstable_by_key(|&(items, count)| cover_order(items, count));
    let table = table.into_iter().map(|(items, _)| items).dedup().collect_vec();
    let usages = usages(baskets, &table, control)?;

    let mut left = baskets.counts().to_vec();
    for (items, usage) in table.iter().zip(&usages) {
        items.iter().for_each(|&item| left[item as usize] -= usage);
    }
    let lengths = Lengths::new(baskets);
    let bits = |singles: &[u32], table: &[&[u32]]| {
        let singles = (0..).zip(singles).map(|(item, usage)| (lengths.spelling(&[item]), usage));
        let longer = table.iter().map(|items| lengths.spelling(items)).zip(&usages);
        let (mut totals, mut bits) = (Totals::default(), 0.0);
        for (spelling, &usage) in singles.chain(longer) {
            totals.change(0, usage);
            bits += lengths.entry(spelling, usage);
        }
        bits + totals.bits()
    };
    Ok((bits(&left, &table), bits(baskets.counts(), &[])))
}

fn usages(baskets: &Baskets, table: &[&[u32]], control: &Control) -> Flow<Vec<u32>> {
    let step = |(at, items): (usize, &&[u32])| Step::new(at as u32, items, baskets.counts());
    let steps: Vec<_> = table.par_iter().enumerate().map(step).collect();
    let parts = rayon::current_num_threads().min(baskets.len().div_ceil(BLOCK));
    control.afford((parts * (8 * WIDE * baskets.counts().len() + 4 * table.len())) as u64)?;
    control.begin(baskets.len());
    let parts = baskets.split(parts).into_par_iter().map(|part| {
        let mut usages = vec![0; table.len()];
        let mut uncovered = vec![[0u64; WIDE]; baskets.counts().len()];
        for first in part.clone().step_by(BLOCK) {
            control.check()?;
            let rows = (first..part.end.min(first + BLOCK)).map(|basket| baskets.row(basket));
            for (bit, row) in rows.clone().enumerate() {
                row.iter().for_each(|&item| uncovered[item as usize][bit / 64] |= 1 << (bit % 64));
            }
            Cpu::best().run(
                #[inline(always)]
                || {
                    for (step, usage) in steps.iter().zip(&mut usages) {
                        if let Some(takers) =
                            step.take(&mut uncovered, || table[step.entry as usize])
                        {
                            *usage += takers.iter().map(|word| word.count_ones()).sum::<u32>();
                        }
                    }
                },
            );
            control.advance(rows.len());
            rows.flatten().for_each(|&item| uncovered[item as usize] = [0; WIDE]);
        }
        Ok(usages)
    });
    parts.try_reduce(
        || vec![0; table.len()],
        |a, b| Ok(a.iter().zip(b).map(|(a, b)| a + b).collect()),
    )
}
