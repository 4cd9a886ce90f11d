//! Splits the itemsets of a table in two, and finds both parts in the same table.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::{Control, Flow, ItemLists};

/// No table holds all subsets of an itemset with more items.
const LONGEST: usize = 32;

/// A table of distinct itemsets, to look subsets up in.
pub struct Subsets {
    itemsets: ItemLists,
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
    pub fn new(itemsets: ItemLists, control: &Control) -> Flow<Self> {
        control.afford((64 * itemsets.len() + 4 * itemsets.codes().len()) as u64)?;
        let mut rows = HashMap::default();
        rows.reserve(itemsets.len());
        for (row, items) in (0..).zip(itemsets.rows()) {
            control.check()?;
            rows.insert(Box::from(items), row);
        }
        Ok(Self { itemsets, rows })
    }

    /// Every split of the itemsets in the rows `wholes` into two non-empty parts. Those of one
    /// itemset come by descending size of the antecedent, then by its codes.
    pub fn splits(&self, wholes: &[u32], control: &Control) -> Flow<Result<Splits, MissingSubset>> {
        let (mut splits, mut parts, mut subset) = (Splits::default(), Vec::new(), Vec::new());
        let mut orders = vec![Vec::new(); LONGEST + 1];
        for &whole in wholes {
            let items = self.itemsets.row(whole as usize);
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
