//! Fisher's exact test for each row of a table of rules.

use rayon::prelude::*;

use super::Hypergeometric;
use crate::{Control, Flow};

/// What to compute from a rule's count and its distribution under independence. P-values are
/// logarithms.
#[derive(Debug, Clone, Copy)]
pub enum Tail {
    AtLeast,
    AtMost,
    Below,
    TwoSided,
    Percentile99,
}

/// A value for each rule, or NaN if its counts are impossible. The columns are the counts of the
/// rule, its antecedent, its consequent and all baskets.
pub fn tails(columns: [&[i64]; 4], tail: Tail, control: &Control) -> Flow<Vec<f64>> {
    let mut values = vec![0.0; columns[0].len()];
    values.par_iter_mut().enumerate().try_for_each(|(at, value)| {
        let [count, antecedent, consequent, total] = columns.map(|column| column[at]);
        let chance = Hypergeometric::new(total, antecedent, consequent);
        *value =
            chance.filter(|chance| chance.allows(count)).map_or(f64::NAN, |chance| match tail {
                Tail::AtLeast => chance.ln_at_least(count),
                Tail::AtMost => chance.ln_at_most(count),
                Tail::Below => chance.ln_at_most(count - 1),
                Tail::TwoSided => chance.ln_two_sided(count),
                Tail::Percentile99 => chance.percentile_99() as f64,
            });
        control.check()
    })?;
    Ok(values)
}
