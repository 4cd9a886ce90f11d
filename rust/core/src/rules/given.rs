//! Makes rules by splitting given itemsets.

use rayon::prelude::*;

use super::selection::{Selector, select};
use super::{RuleQuery, RuleTable};
use crate::{Baskets, Control, Flow, ItemLists};

/// The rules that match and whose items are one of the `itemsets`, unless there are more than
/// `limit`.
pub fn rules_from(
    baskets: &Baskets,
    itemsets: &ItemLists,
    query: &RuleQuery,
    limit: Option<u64>,
    control: &Control,
) -> Flow<RuleTable> {
    let mut seen = foldhash::HashSet::default();
    let itemsets: Vec<_> = itemsets.complete_rows().filter(|&items| seen.insert(items)).collect();
    let mut indexed = vec![false; baskets.counts().len()];
    (itemsets.iter().copied().flatten()).for_each(|&item| indexed[item as usize] = true);
    control.begin(itemsets.len());
    select((baskets, &indexed), query, limit, control, |selector| {
        let fresh = || Selector::new(selector.selection);
        let parts = itemsets.par_iter().try_fold(fresh, |mut selector, items| {
            split_all(&mut selector, items, control)?;
            control.advance(1);
            Ok(selector)
        });
        parts.try_reduce(fresh, |mut selector, later| {
            selector.sink.join(later.sink);
            Ok(selector)
        })
    })
}

fn split_all(selector: &mut Selector, items: &[u32], control: &Control) -> Flow {
    let query = selector.selection.query;
    let (antecedent, consequent): (Vec<u32>, Vec<u32>) =
        items.iter().partition(|&&item| query.antecedent[item as usize]);
    let possible = items.len() <= query.max_size
        && consequent.len() <= query.max_consequent_size
        && consequent.iter().all(|&item| query.consequent[item as usize]);
    let count = selector.selection.memo.count(items);
    if possible && count >= selector.floor() && selector.could_rank(count, None, items.len()) {
        split(selector, (&antecedent, &consequent), 0, count, control)?;
    }
    Ok(())
}

/// Offers this rule, and those that move antecedent items from position `from` on to the
/// consequent. Moving an item never raises the confidence, so a rule that lacks it ends the moves.
fn split(
    selector: &mut Selector,
    (antecedent, consequent): (&[u32], &[u32]),
    from: usize,
    count: u32,
    control: &Control,
) -> Flow {
    control.check()?;
    let query = selector.selection.query;
    if antecedent.is_empty() {
        return Ok(());
    } else if !consequent.is_empty() {
        let of = selector.selection.memo.count(antecedent);
        if !query.min_confidence.admits(count.into(), of.into()) {
            return Ok(());
        }
        selector.sink.next_antecedent();
        selector.offer(antecedent, consequent, count, of)?;
    }
    if consequent.len() == query.max_consequent_size {
        return Ok(());
    }
    // From the last item back, so that the recursion gets deep only after very many rules.
    for at in (from..antecedent.len()).rev() {
        if query.consequent[antecedent[at] as usize] {
            let rest = [&antecedent[..at], &antecedent[at + 1..]].concat();
            let longer: Vec<_> =
                itertools::merge(consequent, &antecedent[at..=at]).copied().collect();
            split(selector, (&rest, &longer), at, count, control)?;
        }
    }
    Ok(())
}
