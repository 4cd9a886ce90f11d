//! Finds what a user expects of each rule.

use rayon::prelude::*;

use super::Sides;
use crate::{Control, Flow, MISSING};

struct Expectation {
    /// The consequent, [`MISSING`], and the antecedent; each side in ascending order.
    items: Vec<u32>,
    confidence: f64,
}

/// For each of the `rules`, the mean of the `confidences` of the `expectations` that have its
/// consequent and the longest antecedents within its own, or NaN. Both give the same codes.
pub fn expected_confidences(
    rules: Sides,
    expectations: Sides,
    confidences: &[f64],
    control: &Control,
) -> Flow<Vec<f64>> {
    let listed = (0..expectations.len()).map(|at| expectations.rule(at));
    let mut all: Vec<_> = (listed.filter(|rule| rule.is_known()))
        .map(|rule| Expectation {
            items: [rule.consequent, &[MISSING], rule.antecedent].concat(),
            confidence: confidences[rule.at],
        })
        .collect();
    all.par_sort_by(|a, b| a.items.cmp(&b.items));

    rules.map(control, Vec::new, |stack, rule| {
        let start = rule.consequent.iter().chain(&[MISSING]).enumerate();
        let same = start.fold(&all[..], |among, (depth, &item)| narrow(among, depth, item));
        let (mut longest, mut sum, mut found) = (0, 0.0, 0);
        // Expectations that agree on `depth` items, and the rule's items that may come next.
        stack.push((same, rule.consequent.len() + 1, 0));
        while let Some((among, depth, next)) = stack.pop() {
            let ended = &among[..among.partition_point(|expected| expected.items.len() == depth)];
            if !ended.is_empty() && depth > longest {
                (longest, sum, found) = (depth, 0.0, 0);
            }
            if depth == longest {
                sum += ended.iter().map(|expected| expected.confidence).sum::<f64>();
                found += ended.len();
            }
            for (at, &item) in rule.antecedent.iter().enumerate().skip(next).rev() {
                if depth + rule.antecedent.len() - at >= longest {
                    let longer = narrow(among, depth, item);
                    stack.extend((!longer.is_empty()).then_some((longer, depth + 1, at + 1)));
                }
            }
        }
        Ok(sum / found as f64)
    })
}

/// Of sorted expectations that agree on their first `depth` items, those that go on with `item`.
fn narrow(among: &[Expectation], depth: usize, item: u32) -> &[Expectation] {
    let from = &among[among.partition_point(|expected| expected.items.get(depth) < Some(&item))..];
    &from[..from.partition_point(|expected| expected.items[depth] == item)]
}
