//! Adds up what the items of a rule were sold for.

use super::Sides;
use crate::{Baskets, Control, Flow, Index};

/// The value of items in baskets, sorted by item and then by the basket's position. No pair comes
/// twice.
pub struct Values<'a> {
    pub items: &'a [u32],
    pub baskets: &'a [u32],
    pub values: &'a [f64],
}

/// For each rule, the value of its items in the baskets that hold them all, or else the item and
/// the basket of a value that is missing.
pub fn revenues(
    baskets: &Baskets,
    rules: Sides,
    values: &Values,
    control: &Control,
) -> Flow<Result<Vec<f64>, (u32, u32)>> {
    let index = Index::new(baskets, &rules.used(baskets), control)?;
    let items = 0..=baskets.counts().len() as u32;
    let starts: Vec<_> =
        items.map(|item| values.items.partition_point(|&sold| sold < item)).collect();
    let init = || (index.counter(), Vec::new(), Vec::new());
    let sums = rules.map(control, init, |(counter, items, holding), rule| {
        if !rule.is_known() {
            return Ok((0.0, None));
        }
        rule.union(items);
        counter.matching(items, &[], holding);
        let mut sum = 0.0;
        for &item in &*items {
            let (mut at, end) = (starts[item as usize], starts[item as usize + 1]);
            for &basket in &*holding {
                let Some(step) = gallop(&values.baskets[at..end], basket) else {
                    return Ok((0.0, Some((item, basket))));
                };
                sum += values.values[at + step];
                at += step + 1;
            }
        }
        Ok((sum, None))
    })?;
    Ok(sums.into_iter().map(|(sum, missing)| missing.map_or(Ok(sum), Err)).collect())
}

/// A binary search that is quick for a value near the start.
fn gallop(sorted: &[u32], value: u32) -> Option<usize> {
    let mut end = 1;
    while end < sorted.len() && sorted[end - 1] < value {
        end *= 4;
    }
    sorted[..end.min(sorted.len())].binary_search(&value).ok()
}
