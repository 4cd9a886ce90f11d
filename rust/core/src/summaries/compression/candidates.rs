//! The unions of two entries that promise to save bits, best first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::length::Totals;
use super::table::Table;
use crate::{Control, Flow};

/// Two entries, the lower number first, and how many covers take both.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    entries: [u32; 2],
    shared: u32,
}

impl Pair {
    /// The items of both, ascending. No entry has just these: it would have come first in a cover.
    pub fn union(self, table: &Table) -> impl Iterator<Item = u32> {
        let [first, second] = self.entries.map(|entry| &table.entries[entry as usize].items);
        first.iter().merge(second).copied()
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    /// The estimated saving, in millionths of a bit.
    pub gain: u64,
    tie: Reverse<u32>,
    pub pair: Pair,
    /// The number of updates before this estimate.
    made: u32,
}

#[derive(Default)]
pub struct Candidates {
    heap: BinaryHeap<Candidate>,
    /// Its length when it last held no outdated candidates.
    tidy_length: usize,
    /// Pairs that are left out unless they share more than this many covers.
    aside: HashMap<[u32; 2], u32>,
    updates: u32,
    /// For each entry, the last update that moved it.
    moved: Vec<u32>,
}

impl Candidates {
    /// Estimates all pairs anew. Ties go to the lexicographically first union if `by_union`, and
    /// otherwise by the numbers of the entries.
    pub fn refill(&mut self, table: &Table, by_union: bool, control: &Control) -> Flow {
        self.moved.resize(table.entries.len(), 0);
        let (estimator, mut all) = (Estimator::new(table), take(&mut self.heap).into_vec());
        all.clear();
        for entry in 0..table.entries.len() as u32 {
            control.check()?;
            self.estimate(
                &estimator,
                entry,
                |other| other < entry,
                |candidate| all.push(candidate),
            );
        }
        if by_union {
            all.par_sort_unstable_by_key(|candidate| (Reverse(candidate.gain), candidate.pair));
            for tied in all.chunk_by_mut(|a, b| a.gain == b.gain) {
                control.check()?;
                tied.sort_by(|a, b| a.pair.union(table).cmp(b.pair.union(table)));
                tied.iter_mut()
                    .zip(0..)
                    .for_each(|(candidate, place)| candidate.tie = Reverse(place));
            }
        }
        self.tidy_length = all.len();
        self.heap = all.into();
        Ok(())
    }

    /// Estimates anew only the pairs of the entries that have `moved`.
    pub fn update(&mut self, table: &Table, moved: &[u32]) {
        self.updates += 1;
        self.moved.resize(table.entries.len(), 0);
        let (estimator, mut heap) = (Estimator::new(table), take(&mut self.heap));
        for &entry in moved {
            if self.moved[entry as usize] < self.updates {
                self.moved[entry as usize] = self.updates;
                let not_yet = |other: u32| self.moved[other as usize] < self.updates;
                self.estimate(&estimator, entry, not_yet, |candidate| heap.push(candidate));
            }
        }
        if heap.len() > 2 * self.tidy_length + 1024 {
            heap.retain(|candidate| self.is_current(candidate));
            self.tidy_length = heap.len();
        }
        self.heap = heap;
    }

    /// Leaves a pair out of later estimates, unless its shared covers grow by a quarter.
    pub fn set_aside(&mut self, Pair { entries, shared }: Pair) {
        self.aside.insert(entries, shared.saturating_add(shared / 4));
    }

    /// Lets all pairs into later estimates again.
    pub fn recall(&mut self) {
        self.aside.clear();
    }

    pub fn put_back(&mut self, candidates: impl Iterator<Item = Candidate>) {
        self.heap.extend(candidates);
    }

    pub fn pop(&mut self) -> Option<Candidate> {
        loop {
            let best = self.heap.pop()?;
            if self.is_current(&best) {
                return Some(best);
            }
        }
    }

    fn is_current(&self, candidate: &Candidate) -> bool {
        candidate.pair.entries.iter().all(|&entry| self.moved[entry as usize] <= candidate.made)
    }

    /// Offers the candidates of an entry with those of its partners that are `wanted`.
    fn estimate(
        &self,
        estimator: &Estimator,
        entry: u32,
        wanted: impl Fn(u32) -> bool,
        mut offer: impl FnMut(Candidate),
    ) {
        let partners = &estimator.table.entries[entry as usize].partners;
        for (&other, &shared) in partners.iter().filter(|&(&other, _)| wanted(other)) {
            let pair = Pair { entries: [entry.min(other), entry.max(other)], shared };
            let gain = (estimator.gain(pair) * 1e6 + 0.5) as u64;
            if gain > 0 && self.aside.get(&pair.entries).is_none_or(|&most| shared > most) {
                offer(Candidate { gain, tie: Reverse(0), pair, made: self.updates });
            }
        }
    }
}

/// Estimates a union's saving as if it replaced the two entries where they meet, and nothing else.
struct Estimator<'a> {
    table: &'a Table<'a>,
    bits: f64,
    /// The logarithm of the total usage less each small number.
    logarithms: [f64; 64],
}

impl<'a> Estimator<'a> {
    fn new(table: &'a Table) -> Self {
        let logarithms = std::array::from_fn(|less| Self::logarithm(table.totals, less as u32));
        Self { table, bits: table.totals.bits(), logarithms }
    }

    fn logarithm(totals: Totals, less: u32) -> f64 {
        (totals.usage as f64 - f64::from(less)).log2()
    }

    #[inline]
    fn gain(&self, Pair { entries, shared }: Pair) -> f64 {
        let Table { lengths, costs, totals, .. } = self.table;
        let (mut after, mut spelling, mut saved) = (*totals, 0.0, 0.0);
        for cost in entries.map(|entry| costs[entry as usize]) {
            let left = cost.usage - shared;
            after.change(cost.usage, left);
            spelling += cost.spelling;
            saved += lengths.entry(cost.spelling, cost.usage) - lengths.entry(cost.spelling, left);
        }
        after.change(0, shared);
        let known = self.logarithms.get(shared as usize).copied();
        let logarithm = known.unwrap_or_else(|| Self::logarithm(*totals, shared));
        let common = self.bits - (after.usage + after.entries) as f64 * logarithm;
        saved - lengths.entry(spelling, shared) + common
    }
}
