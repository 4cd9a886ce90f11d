//! Picks the best of the results of several shards, in the exact order of a single search.

use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools;

use crate::mean::Cosine;
use crate::rules::By;
use crate::{Control, Flow};

/// The positions of the `top` best itemsets, each given with its count, best first.
///
/// With `item_counts` they rank by cosine first.
pub fn best_itemsets(
    itemsets: &[(&[u32], u32)],
    item_counts: Option<&[u32]>,
    top: usize,
) -> Vec<usize> {
    let mut order: Vec<_> = (0..itemsets.len()).collect();
    order.sort_by_cached_key(|&at| {
        let (items, count) = itemsets[at];
        let own = |counts: &[u32]| items.iter().map(|&it| counts[it as usize]).collect();
        let cosine = item_counts.map(|counts| Cosine::new(count, own(counts)));
        (Reverse((cosine, count)), items.len(), items)
    });
    order.truncate(top);
    order
}

/// A rule with its counts in the whole data. Each side is in ascending order.
pub struct Rule<'a> {
    pub antecedent: &'a [u32],
    pub consequent: &'a [u32],
    pub count: u128,
    pub antecedent_count: u128,
    pub consequent_count: u128,
}

impl Rule<'_> {
    /// A numerator and a denominator that order rules of positive leverage as the measure does.
    fn score(&self, by: By, total: u128) -> (u128, u128) {
        let expected = self.antecedent_count * self.consequent_count;
        match by {
            By::Leverage => (self.count * total - expected, 1),
            By::Support => (self.count, 1),
            By::Confidence => (self.count, self.antecedent_count),
            By::Lift => (self.count, expected),
        }
    }

    fn beats(&self, count: u128, antecedent_count: u128) -> bool {
        self.count * antecedent_count > count * self.antecedent_count
    }
}

/// The positions of the `top` best productive rules, best first.
///
/// A rule is compared only with those given. That is enough if they are all the rules of its
/// consequent that pass the thresholds, since a part of it that is as confident passes them too.
pub fn best_rules(
    rules: &[Rule],
    (top, by): (usize, By),
    total: u32,
    control: &Control,
) -> Flow<Vec<usize>> {
    let total = total.into();
    let positive = |&at: &usize| rules[at].beats(rules[at].consequent_count, total);
    let mut order: Vec<_> = (0..rules.len()).filter(positive).collect();
    order.sort_unstable_by(|&a, &b| {
        let [a, b] = [&rules[a], &rules[b]].map(|it| {
            let size = it.antecedent.len() + it.consequent.len();
            (it.score(by, total), (size, it.antecedent, it.consequent))
        });
        (b.0.0 * a.0.1).cmp(&(a.0.0 * b.0.1)).then_with(|| a.1.cmp(&b.1))
    });
    let by_sides: HashMap<_, _> =
        rules.iter().map(|it| ((it.antecedent, it.consequent), it)).collect();
    let is_productive = |rule: &Rule| {
        // The largest parts are the likeliest to be as confident.
        for size in (1..rule.antecedent.len()).rev() {
            for part in rule.antecedent.iter().copied().combinations(size) {
                control.check()?;
                let simpler = by_sides.get(&(&part[..], rule.consequent));
                if simpler.is_some_and(|it| !rule.beats(it.count, it.antecedent_count)) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    };
    let productive = order.into_iter().map(|at| Ok(is_productive(&rules[at])?.then_some(at)));
    productive.flatten_ok().take(top).collect()
}
