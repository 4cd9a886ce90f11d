//! The bits that a table and the data encoded with it take.
//!
//! With usages u that sum to s, an entry in use has a code of log(s/u) bits, written u times in the
//! data and once in the table, where its items are spelled out too. For k such entries that is
//! (s + k)·log s, plus for each its spelling minus (u + 1)·log u.

use crate::Baskets;

/// Usages up to this have their logarithms looked up.
const TABULATED: usize = 1 << 16;

pub struct Lengths {
    /// The bits that spell each item.
    items: Vec<f64>,
    discounts: Vec<f64>,
}

fn discount(usage: u32) -> f64 {
    (f64::from(usage) + 1.0) * f64::from(usage).log2()
}

impl Lengths {
    pub fn new(baskets: &Baskets) -> Self {
        let cells = baskets.codes().len() as f64;
        let items = baskets.counts().iter().map(|&count| (cells / f64::from(count)).log2());
        let discounts = (0..=baskets.len().min(TABULATED) as u32).map(discount);
        Self { items: items.collect(), discounts: discounts.collect() }
    }

    pub fn spelling(&self, items: &[u32]) -> f64 {
        items.iter().map(|&item| self.items[item as usize]).sum()
    }

    /// The part that depends on one entry alone.
    #[inline]
    pub fn entry(&self, spelling: f64, usage: u32) -> f64 {
        match (usage, self.discounts.get(usage as usize)) {
            (0, _) => 0.0,
            (_, Some(discount)) => spelling - discount,
            (_, None) => spelling - discount(usage),
        }
    }
}

/// The sum of all usages, and the number of entries in use.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub usage: u64,
    pub entries: u64,
}

impl Totals {
    /// The part that depends on all entries.
    pub fn bits(self) -> f64 {
        (self.usage + self.entries) as f64 * (self.usage.max(1) as f64).log2()
    }

    /// Changes the usage of one entry.
    #[inline]
    pub fn change(&mut self, old: u32, new: u32) {
        self.usage = self.usage + u64::from(new) - u64::from(old);
        self.entries = self.entries + u64::from(new > 0) - u64::from(old > 0);
    }
}
