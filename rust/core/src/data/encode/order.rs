//! The order of labels: integers ascend, and texts compare by their bytes.

use rayon::prelude::*;

/// The positions of the labels in their ascending order, and the rank of each in that order.
pub fn ranked<L: Ord + Send>(labels: impl Iterator<Item = L>) -> (Vec<u32>, Vec<u32>) {
    let mut numbered: Vec<(L, u32)> = labels.zip(0..).collect();
    numbered.par_sort_unstable();
    let order: Vec<u32> = numbered.into_iter().map(|(_, position)| position).collect();
    let mut ranks = vec![0; order.len()];
    (0..).zip(&order).for_each(|(rank, &position)| ranks[position as usize] = rank);
    (order, ranks)
}

/// [`ranked`] for texts.
pub fn ranked_texts<'a>(labels: impl Iterator<Item = &'a str>) -> (Vec<u32>, Vec<u32>) {
    ranked(labels.map(|text| (first_bytes(text), text)))
}

/// A number that orders texts as their first eight bytes do, and is much faster to compare.
fn first_bytes(text: &str) -> u64 {
    (0..8).fold(0, |number, at| number << 8 | u64::from(*text.as_bytes().get(at).unwrap_or(&0)))
}
