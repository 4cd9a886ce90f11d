//! Counts itemsets without building them.

use std::mem::take;

use num_bigint::BigUint;

use super::{Path, Sink, Sizes};
use crate::Flow;
use crate::runtime::Budget;

/// The budget is told once this many itemsets have gathered.
const BATCH: u64 = 1 << 16;

pub struct Tally<'a> {
    sizes: Sizes,
    budget: &'a Budget<'a>,
    /// The itemsets that the budget does not know of yet.
    recent: u64,
    small: u128,
    large: BigUint,
}

impl<'a> Tally<'a> {
    pub fn new(sizes: Sizes, budget: &'a Budget) -> Self {
        Self { sizes, budget, recent: 0, small: 0, large: BigUint::ZERO }
    }

    pub fn finish(self) -> Flow<BigUint> {
        self.budget.spend(self.recent, 0)?;
        Ok(self.large + self.small)
    }
}

impl Sink for Tally<'_> {
    #[inline(always)]
    fn take(&mut self, path: &mut Path, _count: u32) -> Flow {
        let (itemsets, _) = path.amount(self.sizes);
        match itemsets {
            u64::MAX => self.large += path.exact_amount(self.sizes, self.budget.control)?,
            _ => self.small += u128::from(itemsets),
        }
        self.recent = self.recent.saturating_add(itemsets);
        if self.recent >= BATCH {
            self.budget.spend(take(&mut self.recent), 0)?;
        }
        Ok(())
    }

    fn fork(&self) -> Self {
        Self::new(self.sizes, self.budget)
    }

    fn join(&mut self, later: Self) {
        self.recent = self.recent.saturating_add(later.recent);
        self.small += later.small;
        self.large += later.large;
    }
}
