//! The items from the root of a search to its current node.

use std::ops::RangeInclusive;

use num_bigint::BigUint;

use super::Sizes;
use crate::{Control, Flow};

/// Marks an optional item. Item codes stay below it.
pub const OPTIONAL: u32 = 1 << 31;

/// A stack of items. It stands for its fixed items with every subset of its optional ones.
#[derive(Clone, Default)]
pub struct Path {
    steps: Vec<u32>,
    optional: usize,
    /// How many steps have stayed in place since [`Self::changes`].
    unchanged: usize,
}

/// A place to return to.
#[derive(Clone, Copy)]
pub struct Mark {
    len: usize,
    optional: usize,
}

impl Path {
    pub fn of(items: &[u32]) -> Self {
        Self { steps: items.to_vec(), ..Self::default() }
    }

    /// The number of items, fixed or optional.
    #[inline]
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    #[inline]
    pub fn fixed(&self) -> usize {
        self.len() - self.optional
    }

    #[inline]
    pub fn optional(&self) -> usize {
        self.optional
    }

    /// The fixed items.
    pub fn items(&self) -> impl Iterator<Item = u32> {
        self.steps.iter().copied().filter(|step| step & OPTIONAL == 0)
    }

    pub fn optional_items(&self) -> impl Iterator<Item = u32> {
        self.steps.iter().filter_map(|step| step.checked_sub(OPTIONAL))
    }

    #[inline]
    pub fn push(&mut self, item: u32) {
        self.steps.push(item);
    }

    #[inline]
    pub fn push_optional(&mut self, item: u32) {
        self.steps.push(item | OPTIONAL);
        self.optional += 1;
    }

    /// Pushes the item, if any, and returns the place before it.
    #[inline]
    pub fn enter(&mut self, item: Option<u32>) -> Mark {
        let mark = Mark { len: self.len(), optional: self.optional };
        if let Some(item) = item {
            self.push(item);
        }
        mark
    }

    #[inline]
    pub fn leave(&mut self, mark: Mark) {
        self.steps.truncate(mark.len);
        self.optional = mark.optional;
        self.unchanged = self.unchanged.min(mark.len);
    }

    /// The depth of the first step that is new since the last call, and the steps from there on:
    /// at least the last, and all if `all`.
    #[inline]
    pub fn changes(&mut self, all: bool) -> (usize, &[u32]) {
        let from = if all { 0 } else { self.unchanged.min(self.len() - 1) };
        self.unchanged = self.len();
        (from, &self.steps[from..])
    }

    /// How many optional items an itemset of these sizes can have.
    #[inline]
    pub(super) fn choices(&self, sizes: Sizes) -> RangeInclusive<usize> {
        match sizes.max.checked_sub(self.fixed()) {
            Some(most) => sizes.min.saturating_sub(self.fixed())..=most.min(self.optional),
            None => RangeInclusive::new(1, 0),
        }
    }

    /// The number of itemsets of these sizes, and of the items in them. Both stop at `u64::MAX`.
    #[inline]
    pub(super) fn amount(&self, sizes: Sizes) -> (u64, u64) {
        let (fixed, optional) = (self.fixed() as u64, self.optional as u64);
        if self.fixed() >= sizes.min && self.len() <= sizes.max && optional < 32 {
            return (1 << optional, ((2 * fixed + optional) << optional) / 2);
        }
        self.limited_amount(sizes)
    }

    fn limited_amount(&self, sizes: Sizes) -> (u64, u64) {
        let (mut itemsets, mut items) = (0u64, 0u64);
        for chosen in self.choices(sizes) {
            let Some(ways) = binomial(self.optional, chosen) else {
                return (u64::MAX, u64::MAX);
            };
            itemsets = itemsets.saturating_add(ways);
            items = items.saturating_add(ways.saturating_mul((self.fixed() + chosen) as u64));
        }
        (itemsets, items)
    }

    /// The exact number of itemsets of these sizes, in time that follows the nearer end of them.
    pub(super) fn exact_amount(&self, sizes: Sizes, control: &Control) -> Flow<BigUint> {
        let all = self.optional;
        let fewer_than = |end: usize| {
            let mirrored = end > all / 2;
            let (mut sum, mut ways) = (BigUint::ZERO, BigUint::from(1u32));
            for chosen in 0..if mirrored { all + 1 - end } else { end } {
                control.check()?;
                sum += &ways;
                ways = ways * (all - chosen) / (chosen + 1);
            }
            Ok(if mirrored { (BigUint::from(1u32) << all) - sum } else { sum })
        };
        let choices = self.choices(sizes);
        Ok(fewer_than(choices.end() + 1)? - fewer_than(*choices.start())?)
    }
}

fn binomial(all: usize, chosen: usize) -> Option<u64> {
    (0..chosen.min(all - chosen) as u64).try_fold(1u64, |ways, n| {
        match ways.checked_mul(all as u64 - n) {
            Some(product) => Some(product / (n + 1)),
            None => {
                (u128::from(ways) * u128::from(all as u64 - n) / u128::from(n + 1)).try_into().ok()
            }
        }
    })
}
