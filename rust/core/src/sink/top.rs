//! Keeps the best itemsets, and raises the search's threshold as they come in.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

use itertools::Itertools;

use super::{Best, Path, Sink, Sizes};
use crate::Flow;
use crate::mean::{Cosine, ROUNDING};
use crate::runtime::Budget;

/// An itemset's place. Smaller is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    cosine: Reverse<Option<Cosine>>,
    count: Reverse<u32>,
    size: usize,
    items: Vec<u32>,
}

pub struct Top<'a> {
    best: Best<'a, Rank>,
    sizes: Sizes,
    /// The item counts, if itemsets rank by cosine first.
    by_cosine: Option<&'a [u32]>,
    /// The count of the itemset to beat in the upper half, and its size in the lower.
    floor: AtomicU64,
    cosine_floor: AtomicU64,
    /// How many more itemsets that are too short may come, if that is limited.
    short_left: Option<AtomicI64>,
    budget: &'a Budget<'a>,
}

impl<'a> Top<'a> {
    pub fn new(top: usize, sizes: Sizes, by_cosine: Option<&'a [u32]>, budget: &'a Budget) -> Self {
        Self {
            best: Best::new(top, budget),
            sizes,
            by_cosine,
            floor: AtomicU64::new(0),
            cosine_floor: AtomicU64::new(0f64.to_bits()),
            short_left: None,
            budget,
        }
    }

    /// Overdraws the budget once more than `most` itemsets below the smallest size have come.
    pub fn giving_up_after(self, most: Option<u64>) -> Self {
        Self { short_left: most.map(|most| AtomicI64::new(most as i64)), ..self }
    }

    /// The itemsets and their counts, best first.
    pub fn finish(self) -> impl Iterator<Item = (Vec<u32>, u32)> + use<> {
        self.best.finish().into_iter().map(|rank| (rank.items, rank.count.0))
    }

    fn rank(&self, mut items: Vec<u32>, count: u32) -> Rank {
        items.sort_unstable();
        let own = |counts: &[u32]| items.iter().map(|&item| counts[item as usize]).collect();
        Rank {
            cosine: Reverse(self.by_cosine.map(|counts| Cosine::new(count, own(counts)))),
            count: Reverse(count),
            size: items.len(),
            items,
        }
    }

    fn raise(&self, worst: &Rank) {
        match &worst.cosine.0 {
            Some(cosine) => {
                let floor = cosine.value * (1.0 - ROUNDING);
                self.cosine_floor.store(floor.to_bits(), Relaxed);
            }
            None => self.floor.store(u64::from(worst.count.0) << 32 | worst.size as u64, Relaxed),
        }
    }
}

impl Sink for &Top<'_> {
    fn take(&mut self, path: &mut Path, count: u32) -> Flow {
        if count < self.floor() {
            return Ok(());
        }
        if path.len() < self.sizes.min
            && self.short_left.as_ref().is_some_and(|left| left.fetch_sub(1, Relaxed) <= 0)
        {
            return self.budget.foresee(u64::MAX, 0);
        }
        // These itemsets share a count. They come by size and then by label, which is best first,
        // so the first that is refused ends them.
        let optional: Vec<_> = path.optional_items().sorted_unstable().collect();
        for size in path.choices(self.sizes) {
            for chosen in optional.iter().copied().combinations(size) {
                let rank = self.rank(path.items().chain(chosen).collect(), count);
                let items = rank.size;
                if !self.best.offer(rank, items, |worst| self.raise(worst))? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn fork(&self) -> Self {
        self
    }

    fn join(&mut self, _later: Self) {}

    fn takes_any_order(&self) -> bool {
        true
    }

    fn floor(&self) -> u32 {
        self.floor_from(0)
    }

    fn floor_from(&self, size: usize) -> u32 {
        let floor = self.floor.load(Relaxed);
        (floor >> 32) as u32 + u32::from(size > floor as u32 as usize)
    }

    fn cosine_floor(&self) -> f64 {
        f64::from_bits(self.cosine_floor.load(Relaxed))
    }

    fn wants(&self, path: &Path, count: u32) -> bool {
        let rank = self.rank(path.items().collect(), count);
        self.best.worst(|worst| rank < *worst).unwrap_or(true)
    }
}
