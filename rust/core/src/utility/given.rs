//! The utility of given itemsets.

use rayon::prelude::*;

use crate::{Baskets, Control, Flow, ItemLists};

/// The most itemsets that are sorted together, so that those with a common start share its work.
const MAX_BATCH: usize = 1 << 14;
/// In a value for each basket, marks one that lacks the item. No true value is that low.
const ABSENT: i64 = i64::MIN;

/// The baskets that hold some items, in ascending order, with what those are worth in each.
type Holders = Vec<(u32, i64)>;

/// The values of one item.
enum ItemValues {
    Sparse(Holders),
    /// One for each basket.
    Dense(Vec<i64>),
}

/// For each itemset, the value of its items in the baskets that hold them all.
///
/// # Panics
/// If the baskets have no values.
pub fn utility_of_each(
    baskets: &Baskets,
    itemsets: &ItemLists,
    control: &Control,
) -> Flow<Vec<i64>> {
    let by_item = values_by_item(baskets, itemsets, control)?;
    let batch = itemsets.len().div_ceil(4 * rayon::current_num_threads()).clamp(1, MAX_BATCH);
    let mut utilities = vec![0; itemsets.len()];
    control.begin(itemsets.len());
    utilities.par_chunks_mut(batch).enumerate().try_for_each(|(number, utilities)| {
        let mut queries = Vec::new();
        for at in (0..utilities.len()).filter(|at| itemsets.is_complete(number * batch + at)) {
            let mut items = itemsets.row(number * batch + at).to_vec();
            items.sort_unstable_by_key(|&item| baskets.rank(item));
            queries.push((items, at));
        }
        queries.sort_unstable();
        // The holders of each start of the last itemset.
        let (mut last, mut starts) = (&[][..], Vec::<Holders>::new());
        for (items, at) in &queries {
            control.check()?;
            starts.truncate(last.iter().zip(items).take_while(|(old, new)| old == new).count());
            for &item in &items[starts.len()..] {
                starts.push(by_item[item as usize].among(starts.last()));
            }
            utilities[*at] = starts.last().into_iter().flatten().map(|(_, value)| value).sum();
            last = items;
        }
        control.advance(utilities.len());
        Ok(())
    })?;
    Ok(utilities)
}

/// The values of each item that an itemset has.
fn values_by_item(
    baskets: &Baskets,
    itemsets: &ItemLists,
    control: &Control,
) -> Flow<Vec<ItemValues>> {
    let mut wanted = vec![false; baskets.counts().len()];
    itemsets.mark(&mut wanted);
    let counts = baskets.counts().iter().zip(&wanted);
    let counts = counts.map(|(&count, &wanted)| if wanted { count as usize } else { 0 });
    control.afford(32 * counts.clone().sum::<usize>() as u64)?;
    let empty = counts.map(|count| match 4 * count > baskets.len() {
        true => ItemValues::Dense(vec![ABSENT; baskets.len()]),
        false => ItemValues::Sparse(Vec::with_capacity(count)),
    });
    let mut by_item: Vec<_> = empty.collect();
    let mut values = baskets.values().expect("baskets with values").iter();
    for basket in 0..baskets.len() {
        control.check()?;
        let cells = baskets.row(basket).iter().zip(&mut values);
        for (&item, &value) in cells.filter(|&(&item, _)| wanted[item as usize]) {
            match &mut by_item[item as usize] {
                ItemValues::Sparse(holders) => holders.push((basket as u32, value)),
                ItemValues::Dense(values) => values[basket] = value,
            }
        }
    }
    Ok(by_item)
}

impl ItemValues {
    /// The holders of this item and some others, given theirs. With none, those of this one alone.
    fn among(&self, others: Option<&Holders>) -> Holders {
        match (self, others) {
            (Self::Sparse(own), None) => own.clone(),
            (Self::Dense(own), None) => {
                (0..).zip(own.iter().copied()).filter(|&(_, value)| value != ABSENT).collect()
            }
            (Self::Sparse(own), Some(others)) => joined(others, |basket| {
                own.binary_search_by_key(&basket, |holder| holder.0).map_or(ABSENT, |at| own[at].1)
            }),
            (Self::Dense(own), Some(others)) => joined(others, |basket| own[basket as usize]),
        }
    }
}

/// Those of the holders in which one more item has a `value`, with that added.
fn joined(holders: &Holders, value: impl Fn(u32) -> i64) -> Holders {
    let (mut joined, mut len) = (holders.clone(), 0);
    for &(basket, sum) in holders {
        let value = value(basket);
        joined[len] = (basket, sum.wrapping_add(value));
        len += usize::from(value != ABSENT);
    }
    joined.truncate(len);
    joined
}
