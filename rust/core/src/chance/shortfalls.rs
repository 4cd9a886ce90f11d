//! Pairs of items that are together less often than expected.

use rayon::prelude::*;

use super::grouped::Grouped;
use super::{Expectation, Poisson, ROUNDING, Tested};
use crate::count::tally::{Tallies, Tally, flags};
use crate::runtime::Budget;
use crate::{Baskets, Control, Flow};

/// What else keeps items apart. Each grouping has a number per basket.
pub struct Groupings<'a> {
    /// If these are known, the expected count starts from that within customers.
    pub customers: Option<&'a [u32]>,
    /// Each of these lowers the expected count by the share that it explains.
    pub others: Vec<&'a [u32]>,
}

/// Tests every pair of `items` that is expected at least `least_expected` times. Returns the number
/// of tests, and up to `limit` pairs whose p-value is at most `level`.
///
/// It is fastest with the most frequent items first.
pub fn shortfalls(
    baskets: &Baskets,
    items: &[u32],
    groupings: &Groupings,
    (least_expected, level): (f64, f64),
    limit: Option<u64>,
    control: &Control,
) -> Flow<(usize, Vec<Tested>)> {
    let grouped = |groups: &&[u32]| Grouped::new(baskets, items, groups, control);
    let candidates = Candidates {
        items,
        by_size: Expectation::new(baskets, items, control)?,
        by_customer: groupings.customers.as_ref().map(grouped).transpose()?,
        by_others: groupings.others.iter().map(grouped).collect::<Flow<_>>()?,
        least: least_expected * (1.0 - ROUNDING),
    };
    let chosen = flags(baskets, items);
    let tallies = Tallies::new(baskets, &chosen, &chosen, control)?;
    let (budget, log_level) = (Budget::new(limit, control), level.ln() + ROUNDING);
    let test = |tally: &mut Tally, column: usize| {
        let (others, mut found) = (candidates.before(column, control)?, Vec::new());
        if !others.is_empty() {
            tally.look_up(&[items[column]], &[], |counts| {
                for &(other, expected) in &others {
                    let (pair, count) =
                        ([items[column], items[other]], counts.of(items[other]).into());
                    let log_p = Poisson(expected).ln_rarely_at_most(count, log_level);
                    found.extend(log_p.map(|log_p| Tested { pair, count, expected, log_p }));
                }
            });
        }
        budget.spend(found.len() as u64, 2 * size_of_val(&found[..]) as u64)?;
        control.advance(1);
        Ok((others.len(), found))
    };
    control.begin(items.len());
    let each = (0..items.len()).into_par_iter().with_max_len(16).map_init(|| tallies.tally(), test);
    let (tests, found): (Vec<_>, Vec<_>) = each.collect::<Flow<_>>()?;
    Ok((tests.iter().sum(), found.into_iter().flatten().collect()))
}

struct Candidates<'a> {
    items: &'a [u32],
    by_size: Expectation,
    by_customer: Option<Grouped<'a>>,
    by_others: Vec<Grouped<'a>>,
    least: f64,
}

impl Candidates<'_> {
    /// The earlier columns that are expected often enough with this one, and how often.
    fn before(&self, column: usize, control: &Control) -> Flow<Vec<(usize, f64)>> {
        let by_size = |other: usize| self.by_size.pair(self.items[column], self.items[other]);
        let start = match &self.by_customer {
            Some(grouped) => grouped.with(column, &Vec::from_iter(0..column), control)?,
            None => (0..column).map(by_size).collect(),
        };
        let enough = |&(_, expected): &(usize, f64)| expected >= self.least;
        let mut found: Vec<_> = start.into_iter().enumerate().filter(enough).collect();
        for grouped in &self.by_others {
            let others: Vec<_> = found.iter().map(|&(other, _)| other).collect();
            let within = grouped.with(column, &others, control)?;
            for ((other, expected), within) in found.iter_mut().zip(within) {
                *expected *= (within / by_size(*other)).min(1.0);
            }
            found.retain(enough);
        }
        Ok(found)
    }
}
