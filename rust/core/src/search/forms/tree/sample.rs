//! Judges from a sample of the baskets how much a tree would share.
//!
//! The columns before some *cut* are common, and the others rare. A basket's common columns are
//! its *head*. The best cut leaves few different heads, and few rare cells.

use rayon::prelude::*;

use super::heads::MOST_RARE;
use crate::search::forms::root::Root;
use crate::tidlist::Column;
use crate::tidlist::kernels::DROPPED;

/// The best cut, and what it is expected to leave.
pub struct Sharing {
    pub cut: u32,
    /// The cells of all different heads, and the rare ones, weighted by their cost.
    pub cells: f64,
}

impl Sharing {
    /// The sample depends on the number of baskets alone, so the same data gets the same plan.
    pub fn of(root: &Root, columns: &[Column]) -> Self {
        let total = root.count() as usize;
        let drawn = (total / 64).clamp(256, 4096).min(total);
        let rows = sorted_sample(root, columns, drawn);
        // Neighbours have the same head up to the first column in which they differ.
        let parting = rows.windows(2).map(|pair| {
            let differing = pair[0].iter().zip(&pair[1]).find(|(a, b)| a != b);
            differing.map_or(columns.len(), |(&a, &b)| a.min(b) as usize)
        });
        let parting: Vec<_> = [0].into_iter().chain(parting).chain([0]).collect();
        let (mut new, mut alone) = (vec![0; columns.len() + 1], vec![0; columns.len() + 1]);
        for sides in parting.windows(2) {
            new[sides[0]] += 1;
            alone[sides[0].max(sides[1])] += 1;
        }

        let all_cells: f64 = columns.iter().map(|column| f64::from(column.count)).sum();
        let mut best = Self { cut: 0, cells: f64::INFINITY };
        let (mut heads, mut seen_once, mut head_cells) = (0.0, 0.0, 0.0);
        for (at, column) in columns.iter().enumerate() {
            heads += f64::from(new[at]);
            seen_once += f64::from(alone[at]);
            head_cells += f64::from(column.count);
            let rare = columns.len() - at - 1;
            if rare == 0 || (rare <= MOST_RARE && new[at + 1] > 0) {
                // Heaps' law, with the slope that the heads seen once give (Good, 1953).
                let all_heads = heads * (total as f64 / drawn as f64).powf(seen_once / heads);
                let rare_cells = root.settings.costs.rare_cell * (all_cells - head_cells);
                let cells = all_heads * head_cells / total as f64 + rare_cells;
                if cells < best.cells {
                    best = Self { cut: at as u32 + 1, cells };
                }
            }
        }
        best
    }
}

/// One basket from each of `drawn` stretches, as ascending columns and then [`DROPPED`], in order.
fn sorted_sample(root: &Root, columns: &[Column], drawn: usize) -> Vec<Vec<u32>> {
    let (map, total) = (root.map(columns, DROPPED, |at| at), u64::from(root.count()));
    let rows = (0..drawn).into_par_iter().with_min_len(256).map(|part| {
        let [start, end] = [part, part + 1].map(|part| part as u64 * total / drawn as u64);
        let items = root.row(fastrand::Rng::with_seed(start).u64(start..end) as usize);
        let mut row = Vec::with_capacity(items.len() + 1);
        row.extend(items.iter().map(|&item| map[item as usize]).filter(|&at| at != DROPPED));
        row.sort_unstable();
        row.push(DROPPED);
        row
    });
    let mut rows: Vec<_> = rows.collect();
    rows.par_sort_unstable();
    rows
}
