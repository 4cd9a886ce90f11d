//! Picks the best of the results of several shards, in the exact order of a single search.

use foldhash::HashMap;
use itertools::Itertools;

use crate::rules::By;
use crate::rules::ranking::standing;
use crate::rules::table::Counts;
use crate::runtime::Budget;
use crate::sink::{Path, Sink, Top};
use crate::{Control, Flow, ItemLists, Sizes};

/// The positions of the `top` best of some distinct itemsets with these `counts`, best first.
///
/// With `item_counts` they rank by cosine first.
pub fn best_itemsets(
    itemsets: &ItemLists,
    counts: &[i64],
    item_counts: Option<&[u32]>,
    top: usize,
    control: &Control,
) -> Flow<Vec<usize>> {
    let budget = Budget::new(None, control);
    let best = Top::new(top, Sizes::ANY, item_counts, &budget);
    for (items, &count) in itemsets.rows().zip(counts) {
        (&best).take(&mut Path::of(items), count as u32)?;
    }
    let positions: HashMap<_, _> = itemsets.rows().zip(0..).collect();
    Ok(best.finish().map(|(items, _)| positions[&items[..]]).collect())
}

/// The positions of the `top` best productive rules, best first. `counts` has the columns of the
/// counts of both sides, of the antecedent and of the consequent in the whole data.
///
/// A rule is compared only with those given. That is enough if they are all the rules of its
/// consequent that pass the thresholds, since a part of it that is as confident passes them too.
pub fn best_rules(
    [antecedents, consequents]: [&ItemLists; 2],
    counts: [&[i64]; 3],
    (top, by): (usize, By),
    total: u32,
    control: &Control,
) -> Flow<Vec<usize>> {
    let sides = |at| (antecedents.row(at), consequents.row(at));
    let counts = |at: usize| {
        let [both, antecedent, consequent] = counts.map(|column| column[at] as u32);
        Counts { both, antecedent, consequent }
    };
    let rules = 0..antecedents.len();
    let positive = rules.clone().filter(|&at| counts(at).beats(counts(at).consequent, total));
    let order = positive.sorted_by_cached_key(|&at| {
        let size = sides(at).0.len() + sides(at).1.len();
        (standing(by, counts(at), total.into(), size), sides(at))
    });
    let by_sides: HashMap<_, _> = rules.map(|at| (sides(at), counts(at))).collect();
    let is_productive = |at| {
        let (antecedent, consequent) = sides(at);
        // The largest parts are the likeliest to be as confident.
        for size in (1..antecedent.len()).rev() {
            for part in antecedent.iter().copied().combinations(size) {
                control.check()?;
                let simpler = by_sides.get(&(&part[..], consequent));
                if simpler.is_some_and(|rule| !counts(at).beats(rule.both, rule.antecedent)) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    };
    let productive = order.map(|at| Ok(is_productive(at)?.then_some(at)));
    productive.flatten_ok().take(top).collect()
}
