//! Splits the itemsets of a table in two, and finds both parts in the same table.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::{Control, Flow};

/// No table holds all subsets of an itemset with more items.
const LONGEST: usize = 32;

/// A table of distinct itemsets, to look subsets up in.
pub struct Subsets {
    offsets: Vec<usize>,
    /// Ascending within each itemset.
    codes: Vec<u32>,
    rows: HashMap<Box<[u32]>, u32>,
}

/// For each split, the rows of the itemset and of its two parts.
#[derive(Default)]
pub struct Splits {
    pub wholes: Vec<u32>,
    pub antecedents: Vec<u32>,
    pub consequents: Vec<u32>,
}

/// Items that are part of an itemset of the table, but no row of it.
pub struct MissingSubset(pub Vec<u32>);

impl Subsets {
    /// The table whose itemsets have these `sizes`, and these `codes` one after the other.
    pub fn new(sizes: &[u32], mut codes: Vec<u32>, control: &Control) -> Flow<Self> {
        control.afford((64 * sizes.len() + 4 * codes.len()) as u64)?;
        let (mut offsets, mut rows) = (vec![0], HashMap::default());
        rows.reserve(sizes.len());
        let mut rest = &mut codes[..];
        for (row, &size) in (0..).zip(sizes) {
            control.check()?;
            let items = rest.split_off_mut(..size as usize).expect("a code per item");
            items.sort_unstable();
            rows.insert(Box::from(&*items), row);
            offsets.push(offsets[row as usize] + items.len());
        }
        Ok(Self { offsets, codes, rows })
    }

    /// Every split of the itemsets in the rows `wholes` into two non-empty parts. Those of one
    /// itemset come by descending size of the antecedent, then by its codes.
    pub fn splits(&self, wholes: &[u32], control: &Control) -> Flow<Result<Splits, MissingSubset>> {
        let (mut splits, mut parts, mut subset) = (Splits::default(), Vec::new(), Vec::new());
        let mut orders = vec![Vec::new(); LONGEST + 1];
        for &whole in wholes {
            let items = &self.codes[self.offsets[whole as usize]..self.offsets[whole as usize + 1]];
            // A mask's highest bit stands for the first item. Longer itemsets fail on the way.
            let items = &items[..items.len().min(LONGEST)];
            let all = (1usize << items.len()) - 1;
            parts.clear();
            parts.push(whole);
            for mask in 1..all {
                control.check()?;
                subset.clear();
                let mut bits = mask;
                while bits != 0 {
                    subset.push(items[items.len() - 1 - bits.ilog2() as usize]);
                    bits ^= 1 << bits.ilog2();
                }
                match self.rows.get(&subset[..]) {
                    Some(&row) => parts.push(row),
                    None => return Ok(Err(MissingSubset(subset))),
                }
            }
            let order = &mut orders[items.len()];
            if order.is_empty() {
                order.extend(1..all);
                order.sort_unstable_by_key(|&mask: &usize| Reverse((mask.count_ones(), mask)));
            }
            splits.wholes.extend(order.iter().map(|_| whole));
            splits.antecedents.extend(order.iter().map(|&mask| parts[mask]));
            splits.consequents.extend(order.iter().map(|&mask| parts[all ^ mask]));
        }
        Ok(Ok(splits))
    }
}
