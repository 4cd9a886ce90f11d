//! What chance would make of given rules. Each is a row of the antecedents and the consequents.

use foldhash::HashMap;
use itertools::{Itertools, merge};
use rayon::prelude::*;

use super::cells::{Partition, columns, weight};
use crate::{Baskets, Control, Flow, Index, ItemLists, MISSING, count_lists};

/// For each rule, the expected number of baskets with both sides. A side is taken for one item.
pub fn expected_counts(
    baskets: &Baskets,
    sides: [&ItemLists; 2],
    control: &Control,
) -> Flow<Vec<f64>> {
    control.afford(64 * sides[0].len() as u64)?;
    let (mut numbers, mut distinct) = (HashMap::default(), Vec::new());
    let mut numbered = [Vec::new(), Vec::new()];
    for (side, numbered) in sides.into_iter().zip(&mut numbered) {
        for row in side.rows() {
            control.check()?;
            numbered.push(*numbers.entry(row).or_insert_with(|| {
                distinct.push(row);
                distinct.len() - 1
            }));
        }
    }
    let mut expected = vec![0.0; sides[0].len()];
    for members in Partition::new(baskets, None, control)?.members() {
        let (cell, renumbering) = baskets.take(members, control)?;
        let codes = columns(baskets, &renumbering.codes);
        let recoded = |&item: &u32| codes.get(item as usize).copied().unwrap_or(MISSING);
        let lists = distinct.iter().map(|row| row.iter().map(recoded)).collect();
        let counts = count_lists(&cell, &lists, None, control)?;
        let sizes = (0..cell.len()).map(|basket| cell.row(basket).len());
        let weight = weight(sizes, cell.counts().iter().copied());
        for ((sum, &first), &second) in expected.iter_mut().zip(&numbered[0]).zip(&numbered[1]) {
            *sum += weight * (counts[first] as f64 * counts[second] as f64);
        }
    }
    Ok(expected)
}

/// How much a rule's confidence depends on which customers came.
#[derive(Default)]
pub struct Uncertainty {
    /// The number of customers who have the antecedent.
    pub customers: u32,
    /// The variance of the confidence, with a customer as the unit.
    pub variance: f64,
}

/// `customers` has a number for each basket, below the number of baskets.
pub fn uncertainties(
    baskets: &Baskets,
    [antecedents, consequents]: [&ItemLists; 2],
    customers: &[u32],
    control: &Control,
) -> Flow<Vec<Uncertainty>> {
    let mut used = vec![false; baskets.counts().len()];
    [antecedents, consequents].iter().for_each(|side| side.mark(&mut used));
    let index = Index::new(baskets, &used, control)?;
    let people = customers.iter().max().map_or(0, |&last| last as usize + 1);
    control.begin(antecedents.len());
    let each = (0..antecedents.len()).into_par_iter().map_init(
        // For each customer, the baskets with the antecedent and those with the whole rule.
        || (index.counter(), vec![[0u32; 2]; people], [Vec::new(), Vec::new()]),
        |(counter, counts, matching), at| {
            control.check()?;
            control.advance(1);
            let both: Vec<_> =
                merge(antecedents.row(at), consequents.row(at)).dedup().copied().collect();
            for (part, items) in [antecedents.row(at), &both].into_iter().enumerate() {
                matching[part].clear();
                if !items.contains(&MISSING) {
                    counter.matching(items, &[], &mut matching[part]);
                }
                for &basket in &matching[part] {
                    counts[customers[basket as usize] as usize][part] += 1;
                }
            }
            let [of, held] = [0, 1].map(|part| matching[part].len() as f64);
            let mut found = Uncertainty::default();
            for &basket in &matching[0] {
                let [n, x] = std::mem::take(&mut counts[customers[basket as usize] as usize]);
                found.customers += u32::from(n > 0);
                found.variance += (f64::from(x) * of - held * f64::from(n)).powi(2);
            }
            found.variance /= of.max(1.0).powi(4);
            Ok(found)
        },
    );
    each.collect()
}
