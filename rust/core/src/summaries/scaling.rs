//! The matrix whose eigenvectors are the axes of dual scaling.

use std::mem::take;

use itertools::Itertools;
use rayon::prelude::*;

use super::each_item::each_item;
use crate::{Baskets, Control, Flow};

/// How many matrices of its size are alive at once while the eigenvectors are found.
const MATRICES: u64 = 6;

pub struct Scatter {
    /// The items of its rows and columns.
    pub items: Vec<u32>,
    /// The number of baskets that hold any of them.
    pub baskets: usize,
    /// Row after row.
    pub matrix: Vec<f64>,
}

/// Scales the baskets cut down to `items`, without the empty baskets and without the items that
/// are in all the others.
///
/// With basket sizes r, item counts c and their sum N, the cell of two items is
/// (Σ 1/r over their baskets − c₁c₂/N) / √(c₁c₂). Baskets are counted by size in integers, so
/// neither their order nor the threads change any rounding.
pub fn scatter(baskets: &Baskets, items: &[u32], control: &Control) -> Flow<Scatter> {
    let side = items.len() as u64;
    control.afford((side * side).saturating_mul(8 * MATRICES))?;
    let (items, sizes) = prepare(baskets, items);
    let columns = columns(baskets, &items);
    let counts: Vec<_> =
        items.iter().map(|&item| f64::from(baskets.counts()[item as usize])).collect();
    let total: f64 = counts.iter().sum();

    let mut used = vec![false; items.len() + 1];
    sizes.iter().for_each(|&size| used[size as usize] = true);
    let distinct: Vec<_> = used.iter().positions(|&used| used).collect();
    let mut class = vec![0; used.len()];
    distinct.iter().enumerate().for_each(|(at, &size)| class[size] = at);

    let rows = each_item(baskets, &items, control, |at, holding| {
        // A tally per size of basket. Items that are left out go to a spare column.
        let mut tallies = vec![Vec::new(); distinct.len()];
        holding.scan(|basket, row| {
            let tally = &mut tallies[class[sizes[basket] as usize]];
            tally.resize(items.len() + 1, 0u32);
            let (tally, columns) = (&mut tally[..], &columns[..]);
            row.iter().for_each(|&item| tally[columns[item as usize] as usize] += 1);
        })?;
        let mut row = vec![0.0; items.len()];
        for (tally, &size) in tallies.iter_mut().map(take).zip(&distinct) {
            (row.iter_mut().zip(tally)).for_each(|(sum, n)| *sum += f64::from(n) / size as f64);
        }
        for (cell, count) in row.iter_mut().zip(&counts) {
            let product = counts[at] * count;
            *cell = (*cell - product / total) / product.sqrt();
        }
        Ok(row)
    })?;
    let baskets = sizes.iter().filter(|&&size| size > 0).count();
    Ok(Scatter { items, baskets, matrix: rows.concat() })
}

/// For each item its position in `items`, or else the length of those.
fn columns(baskets: &Baskets, items: &[u32]) -> Vec<u32> {
    let mut columns = vec![items.len() as u32; baskets.counts().len()];
    items.iter().zip(0..).for_each(|(&item, at)| columns[item as usize] = at);
    columns
}

/// The items that remain, and how many of them each basket holds.
fn prepare(baskets: &Baskets, items: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let (columns, spare) = (columns(baskets, items), items.len() as u32);
    let size = |at| baskets.row(at).iter().filter(|&&item| columns[item as usize] < spare).count();
    let mut sizes: Vec<_> = (0..baskets.len()).into_par_iter().map(|at| size(at) as u32).collect();
    let mut of_size = vec![0; items.len() + 1];
    sizes.iter().for_each(|&size| of_size[size as usize] += 1);
    // Removing an item that is in all baskets may empty some, and leave another in all the rest.
    let mut kept = items.to_vec();
    loop {
        let removed = items.len() - kept.len();
        let filled: u32 = of_size[removed + 1..].iter().sum();
        kept.retain(|&item| baskets.counts()[item as usize] < filled);
        if items.len() - kept.len() == removed {
            sizes.iter_mut().for_each(|size| *size = size.saturating_sub(removed as u32));
            return (kept, sizes);
        }
    }
}
