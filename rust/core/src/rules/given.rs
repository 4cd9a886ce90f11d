//! Makes rules by splitting given itemsets.

use rayon::prelude::*;

use super::judge::{Judge, judged};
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
    judged((baskets, &indexed), query, limit, control, |judge| {
        let fresh = || Judge::new(judge.court);
        let parts = itemsets.par_iter().try_fold(fresh, |mut judge, items| {
            split_all(&mut judge, items, control)?;
            control.advance(1);
            Ok(judge)
        });
        parts.try_reduce(fresh, |mut judge, later| {
            judge.sink.join(later.sink);
            Ok(judge)
        })
    })
}

fn split_all(judge: &mut Judge, items: &[u32], control: &Control) -> Flow {
    let query = judge.court.query;
    let (antecedent, consequent): (Vec<u32>, Vec<u32>) =
        items.iter().partition(|&&item| query.antecedent[item as usize]);
    let possible = items.len() <= query.max_size
        && consequent.len() <= query.max_consequent_size
        && consequent.iter().all(|&item| query.consequent[item as usize]);
    let count = judge.court.memo.count(items);
    if possible && count >= judge.floor() && judge.hopeful(count, None, items.len()) {
        split(judge, (&antecedent, &consequent), 0, count, control)?;
    }
    Ok(())
}

/// Offers this rule, and those that move antecedent items from position `from` on to the
/// consequent. Moving an item never raises the confidence, so a rule that lacks it ends the moves.
fn split(
    judge: &mut Judge,
    (antecedent, consequent): (&[u32], &[u32]),
    from: usize,
    count: u32,
    control: &Control,
) -> Flow {
    control.check()?;
    let query = judge.court.query;
    if antecedent.is_empty() {
        return Ok(());
    } else if !consequent.is_empty() {
        let of = judge.court.memo.count(antecedent);
        if !query.min_confidence.admits(count.into(), of.into()) {
            return Ok(());
        }
        judge.sink.next_antecedent();
        judge.offer(antecedent, consequent, count, of)?;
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
            split(judge, (&rest, &longer), at, count, control)?;
        }
    }
    Ok(())
}
