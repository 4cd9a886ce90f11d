//! What takes the itemsets that a search finds: a list of all, or the best few.

use std::cmp::Reverse;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI64, AtomicUsize};

use rayon::prelude::*;

use crate::runtime::Budget;
use crate::runtime::share::Fork;
use crate::runtime::unfilled::Unfilled;
use crate::sink::{Best, Path, Sink, TrieSink};
use crate::{Control, Cpu, Flow, Sizes, Trie};

pub trait Results: Fork {
    /// Whether the floor rises. If so, the children with short tails come first, which raise it at
    /// little cost. If not, they come last, so that a flood of results shows soon.
    const RISES: bool;

    /// The least utility that an itemset of `size` items or more needs. It never falls.
    fn floor(&self, size: usize) -> i64;

    /// Takes the path's itemset, which has reached the floor.
    fn take(&mut self, path: &mut Path, utility: i64, count: u32) -> Flow;

    /// Whether the path's itemset with `more` items would be kept, at this utility.
    #[inline]
    fn wants(&self, path: &Path, more: &[u32], utility: i64) -> bool {
        utility >= self.floor(path.len() + more.len())
    }

    /// Fails if the itemsets to come, of about `size` items, will be too many. `count` counts
    /// them, and may stop at the number that it is given.
    fn foresee(&self, _size: usize, _count: impl FnOnce(u64) -> u64) -> Flow {
        Ok(())
    }
}

/// The utility of each result, in stretches.
#[derive(Default)]
pub struct Utilities(Vec<Vec<i64>>);

impl Utilities {
    const STRETCH: usize = 1 << 13;

    #[inline(always)]
    fn push(&mut self, utility: i64) {
        match self.0.last_mut() {
            Some(last) if last.len() < Self::STRETCH => last.push(utility),
            _ => self.0.push(vec![utility]),
        }
    }

    /// A column of `convert` of each utility.
    pub fn column<T: Copy + Send + Sync>(
        &self,
        convert: impl Fn(i64) -> T + Sync,
        control: &Control,
    ) -> Flow<Vec<T>> {
        let rows = self.0.iter().map(Vec::len).sum();
        control.afford((rows * size_of::<T>()) as u64)?;
        let mut column = Unfilled::new(rows, control)?;
        let writers: Vec<_> = {
            let mut writer = column.writer();
            self.0.iter().map(|stretch| writer.split(stretch.len())).collect()
        };
        writers.into_par_iter().zip(&self.0).try_for_each(|(mut writer, stretch)| {
            Cpu::best().run(
                #[inline(always)]
                || writer.map(stretch, |&utility| convert(utility)),
            );
            control.check()
        })?;
        Ok(column.finish())
    }
}

/// Keeps every itemset that reaches a fixed floor.
pub struct Listed<'a> {
    floor: i64,
    limit: Option<u64>,
    budget: &'a Budget<'a>,
    itemsets: TrieSink<'a>,
    utilities: Utilities,
}

impl<'a> Listed<'a> {
    /// Counting further ahead than this would delay Ctrl-C.
    const MOST_FORESEEN: u64 = 1 << 26;

    pub fn new(floor: i64, limit: Option<u64>, budget: &'a Budget) -> Self {
        let itemsets = TrieSink::new(Sizes::ANY, budget);
        Self { floor, limit, budget, itemsets, utilities: Utilities::default() }
    }

    pub fn finish(self) -> Flow<(Trie, Utilities)> {
        Ok((self.itemsets.finish()?, self.utilities))
    }
}

impl Results for Listed<'_> {
    const RISES: bool = false;

    #[inline(always)]
    fn floor(&self, _size: usize) -> i64 {
        self.floor
    }

    #[inline(always)]
    fn take(&mut self, path: &mut Path, utility: i64, count: u32) -> Flow {
        self.utilities.push(utility);
        self.itemsets.take(path, count)
    }

    fn foresee(&self, size: usize, count: impl FnOnce(u64) -> u64) -> Flow {
        let itemsets = count(self.limit.unwrap_or(u64::MAX).min(Self::MOST_FORESEEN) + 1);
        self.budget.foresee(itemsets, itemsets.saturating_mul(8 * size as u64))
    }
}

impl Fork for Listed<'_> {
    fn fork(&self) -> Self {
        Self::new(self.floor, self.limit, self.budget)
    }

    fn join(&mut self, mut later: Self) {
        self.itemsets.join(later.itemsets);
        self.utilities.0.append(&mut later.utilities.0);
    }
}

/// An itemset's place. Smaller is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    utility: Reverse<i64>,
    size: usize,
    items: Vec<u32>,
    count: u32,
}

impl Rank {
    fn new(path: &Path, more: &[u32], utility: i64, count: u32) -> Self {
        let mut items = Vec::with_capacity(path.len() + more.len());
        items.extend(path.items().chain(more.iter().copied()));
        items.sort_unstable();
        Self { utility: Reverse(utility), size: items.len(), items, count }
    }
}

/// Keeps the best itemsets, and raises the floor as they come in.
pub struct Ranked<'a> {
    best: Best<'a, Rank>,
    /// The utility of the itemset to beat.
    floor: AtomicI64,
    /// Its size. This is written before `floor` and read after it, so it is never the older one.
    size: AtomicUsize,
}

impl<'a> Ranked<'a> {
    pub fn new(top: usize, floor: i64, budget: &'a Budget) -> Self {
        Self { best: Best::new(top, budget), floor: floor.into(), size: usize::MAX.into() }
    }

    /// Hands on the itemsets, best first.
    pub fn list_in(self, listed: &mut Listed) -> Flow {
        let mut ranks = self.best.finish().into_iter();
        ranks.try_for_each(|rank| {
            listed.take(&mut Path::of(&rank.items), rank.utility.0, rank.count)
        })
    }
}

impl Results for &Ranked<'_> {
    const RISES: bool = true;

    #[inline]
    fn floor(&self, size: usize) -> i64 {
        let floor = self.floor.load(Acquire);
        floor + i64::from(size > self.size.load(Relaxed))
    }

    fn take(&mut self, path: &mut Path, utility: i64, count: u32) -> Flow {
        let raise = |worst: &Rank| {
            self.size.store(worst.size, Relaxed);
            self.floor.store(worst.utility.0, Release);
        };
        self.best.offer(Rank::new(path, &[], utility, count), path.len(), raise).map(drop)
    }

    fn wants(&self, path: &Path, more: &[u32], utility: i64) -> bool {
        let floor = self.floor(path.len() + more.len());
        if utility != floor {
            return utility > floor;
        }
        let rank = Rank::new(path, more, utility, 0);
        self.best.worst(|worst| rank < *worst).unwrap_or(true)
    }
}

impl Fork for &Ranked<'_> {
    fn fork(&self) -> Self {
        self
    }

    fn join(&mut self, _later: Self) {}
}
