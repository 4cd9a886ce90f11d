//! Adds categories and negated items to baskets.

use crate::runtime::Budget;
use crate::{Baskets, Control, Flow, MISSING, Renumbering};

/// New items, and which baskets get them. Old and new items share a new set of codes.
pub struct Extension {
    /// The number of new codes.
    pub items: usize,
    /// For each item of the baskets, its new code.
    pub codes: Vec<u32>,
    /// Forests without a common category. In each, the parent of every new code, or [`MISSING`].
    pub forests: Vec<Vec<u32>>,
    /// A basket that lacks the first of a pair gets the second.
    pub negations: Vec<[u32; 2]>,
}

/// The baskets with the ancestors of their items, and with the negations of the items they lack.
pub fn extend(
    baskets: &Baskets,
    by: &Extension,
    control: &Control,
) -> Flow<(Baskets, Renumbering)> {
    let budget = Budget::new(None, control);
    budget.foresee(0, 4 * baskets.len() as u64 * by.negations.len() as u64)?;
    let (mut offsets, mut codes) = (vec![0], Vec::with_capacity(baskets.codes().len()));
    // For each code, the last basket that held it.
    let mut seen = vec![usize::MAX; by.items];
    for basket in 0..baskets.len() {
        let start = codes.len();
        for item in baskets.row(basket).iter().map(|&old| by.codes[old as usize]) {
            seen[item as usize] = basket;
            codes.push(item);
            for parents in &by.forests {
                let mut node = parents[item as usize];
                while node != MISSING && seen[node as usize] != basket {
                    seen[node as usize] = basket;
                    codes.push(node);
                    node = parents[node as usize];
                }
            }
        }
        let lacking = by.negations.iter().filter(|[item, _]| seen[*item as usize] != basket);
        codes.extend(lacking.map(|[_, negation]| negation));
        offsets.push(codes.len());
        budget.spend(0, 4 * (codes.len() - start) as u64)?;
    }
    Baskets::new(offsets, codes, by.items, control)
}
