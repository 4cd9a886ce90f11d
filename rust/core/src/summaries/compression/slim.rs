//! Slim: grows a table greedily, by the union of two entries that saves most bits.
//!
//! By its definition, every round estimates all pairs and tries them best first. On large data that
//! spends nearly all its time on refusing the same unions again. So once a search has done a fixed
//! amount of work, it sets refused pairs aside until no other is left, and keeps the estimates of
//! the entries that did not move. It still ends only when a whole round finds nothing.

use std::cmp::Reverse;
use std::iter::from_fn;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use itertools::Itertools;
use rayon::prelude::*;

use super::candidates::Candidates;
use super::table::{Distinct, Table};
use super::trial::{Insertion, Trial};
use crate::runtime::Budget;
use crate::sink::{Path, Sink, TrieSink};
use crate::{Baskets, Control, Flow, Index, Sizes, Trie};

/// A change must save more bits than this.
const LEAST_SAVING: f64 = 1e-6;
/// Estimates are renewed once the total usage has changed by one part in this many.
const DRIFT: u64 = 16;
/// Estimating and sorting a pair takes about as long as a look at this many baskets.
const PAIR_WORK: u64 = 4;
/// Less work than this takes no longer than waking a thread.
const WORTH_SHARING: u64 = 20_000;
const MOST_SHARED: usize = 256;
const PROGRESS_STEPS: usize = 1000;

pub struct Limits {
    pub rounds: Option<u64>,
    pub time: Option<Duration>,
    pub results: Option<u64>,
    /// How much work, in looks at a basket or an entry, to do before refused pairs are set aside.
    pub patience: u64,
}

pub struct Summary {
    /// The entries of two or more items, by descending usage and then in cover order.
    pub itemsets: Trie,
    pub usages: Vec<i64>,
    pub rounds: u64,
    /// False if a limit on rounds or time ended the search.
    pub finished: bool,
}

/// Finds a table of itemsets that compresses the baskets.
pub fn slim(baskets: &Baskets, limits: &Limits, control: &Control) -> Flow<Summary> {
    let deadline = limits.time.and_then(|time| Instant::now().checked_add(time));
    let data = Distinct::new(baskets, control)?;
    let index = Index::new(&data.baskets, &vec![true; baskets.counts().len()], control)?;
    let table = Table::new(baskets, &data, control)?;
    let trials = (0..rayon::current_num_threads()).map(|_| Trial::new(index.counter(), control));
    let mut search = Search {
        table,
        candidates: Candidates::default(),
        trials: trials.collect(),
        rounds: 0,
        work: 0,
        patience: limits.patience,
        deadline,
        control,
    };
    let finished = search.run(limits.rounds)?;

    let Search { table, rounds, .. } = search;
    let usage = |entry: usize| table.costs[entry].usage;
    let entries = table.steps.iter().map(|step| step.entry as usize);
    let budget = Budget::new(limits.results, control);
    let (mut sink, mut usages) = (TrieSink::new(Sizes::ANY, &budget), Vec::new());
    for at in entries.sorted_by_key(|&entry| Reverse(usage(entry))) {
        sink.take(&mut Path::of(&table.entries[at].items), table.entries[at].count)?;
        usages.push(usage(at).into());
    }
    Ok(Summary { itemsets: sink.finish()?, usages, rounds, finished })
}

struct Search<'a> {
    table: Table<'a>,
    candidates: Candidates,
    /// One per thread.
    trials: Vec<Trial<'a>>,
    rounds: u64,
    /// The work so far, without the trials that a single thread would not have made.
    work: u64,
    patience: u64,
    deadline: Option<Instant>,
    control: &'a Control,
}

/// How the trials of a round end.
enum Outcome {
    /// The first of the search's trials holds the moves of this union.
    Accepted {
        items: Vec<u32>,
        count: u32,
        gain: u64,
    },
    AllRefused,
    OutOfTime,
}

impl Search<'_> {
    /// Returns whether the search came to its end.
    fn run(&mut self, most_rounds: Option<u64>) -> Flow<bool> {
        self.control.begin(PROGRESS_STEPS);
        let mut gauge = Gauge::default();
        // The total usage at the last refill, and whether the candidates are all there are.
        let (mut estimated_at, mut complete) = (self.refill()?, true);
        loop {
            match self.try_candidates()? {
                Outcome::OutOfTime => return Ok(false),
                Outcome::AllRefused if complete => return Ok(true),
                Outcome::AllRefused => complete = true,
                Outcome::Accepted { .. } if most_rounds == Some(self.rounds) => return Ok(false),
                Outcome::Accepted { items, count, gain } => {
                    self.rounds += 1;
                    self.control.advance(gauge.steps(gain));
                    self.table.insert(items, count, &mut self.trials[0].moves)?;
                    let moved = self.prune()?;
                    complete = self.work < self.patience;
                    let usage = self.table.totals.usage;
                    if !complete && usage.abs_diff(estimated_at) <= usage / DRIFT {
                        self.candidates.update(&self.table, &moved);
                        continue;
                    }
                }
            }
            if complete {
                self.candidates.recall();
            }
            estimated_at = self.refill()?;
        }
    }

    /// Estimates all pairs, and returns the total usage.
    fn refill(&mut self) -> Flow<u64> {
        self.work += PAIR_WORK * self.table.pairs;
        self.candidates.refill(&self.table, self.work < self.patience, self.control)?;
        Ok(self.table.totals.usage)
    }

    /// Tries the candidates in order until one saves bits, and sets those before it aside.
    fn try_candidates(&mut self) -> Flow<Outcome> {
        let (work_before, mut refused) = (self.work, 0);
        loop {
            self.control.check()?;
            if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(Outcome::OutOfTime);
            }
            let Some(candidate) = self.candidates.pop() else {
                return Ok(Outcome::AllRefused);
            };
            let items = candidate.pair.union(&self.table).collect_vec();
            let Insertion { saved, count, work } = self.trials[0].insertion(&self.table, &items)?;
            self.work += work;
            if saved > LEAST_SAVING {
                return Ok(Outcome::Accepted { items, count, gain: candidate.gain });
            }
            self.candidates.set_aside(candidate.pair);
            refused += 1;
            // A long run of refusals tends to go on, so the next ones are tried side by side.
            if self.trials.len() > 1 && refused >= 8 && self.work - work_before > WORTH_SHARING {
                refused += self.refuse_together(refused.min(MOST_SHARED))?;
            }
        }
    }

    /// Tries up to `most` candidates in parallel. Sets aside, and counts, those before the first
    /// that saves bits.
    fn refuse_together(&mut self, most: usize) -> Flow<usize> {
        let batch = from_fn(|| self.candidates.pop()).take(most).collect_vec();
        let (table, threads) = (&self.table, self.trials.len());
        let mut works = vec![Vec::new(); threads];
        let first_accepted = AtomicUsize::new(batch.len());
        let shares = self.trials.par_iter_mut().zip(&mut works).enumerate();
        shares.try_for_each(|(thread, (trial, works))| {
            let own = (thread..).step_by(threads);
            own.take_while(|&at| at < first_accepted.load(Relaxed)).try_for_each(|at| {
                let tried = trial.insertion(table, &batch[at].pair.union(table).collect_vec())?;
                works.push(tried.work);
                if tried.saved > LEAST_SAVING {
                    first_accepted.fetch_min(at, Relaxed);
                }
                self.control.check()
            })
        })?;
        let (refused, mut batch) = (first_accepted.into_inner(), batch.into_iter());
        for (at, candidate) in batch.by_ref().take(refused).enumerate() {
            self.work += works[at % threads][at / threads];
            self.candidates.set_aside(candidate.pair);
        }
        self.candidates.put_back(batch);
        Ok(refused)
    }

    /// Deletes the entries that the last change made useless, least used first. Returns the entries
    /// that moved through it or through the deletions.
    fn prune(&mut self) -> Flow<Vec<u32>> {
        let (table, trial) = (&mut self.table, &mut self.trials[0]);
        let (mut moved, mut queue) = (Vec::new(), Vec::new());
        let mut deleted = None;
        loop {
            for &(entry, by) in &trial.changes {
                moved.push(entry);
                let longer = entry as usize >= table.counts.len();
                if by < 0 && longer && deleted != Some(entry) && !queue.contains(&entry) {
                    queue.push(entry);
                }
            }
            let entry = loop {
                let key = |&entry: &u32| {
                    (table.costs[entry as usize].usage, &table.entries[entry as usize].items)
                };
                let Some(least) = queue.iter().position_min_by_key(key) else {
                    return Ok(moved);
                };
                let entry = queue.swap_remove(least);
                let saved = trial.deletion(table, entry)?;
                if saved > LEAST_SAVING || table.costs[entry as usize].usage == 0 {
                    break entry;
                }
            };
            table.delete(entry, &mut trial.moves)?;
            deleted = Some(entry);
        }
    }
}

/// Tells progress by how far the gains have fallen towards none, on a logarithmic scale.
#[derive(Default)]
struct Gauge {
    highest: f64,
    reached: usize,
}

impl Gauge {
    fn steps(&mut self, gain: u64) -> usize {
        let level = (gain as f64 / 1e6).ln_1p();
        self.highest = self.highest.max(level);
        let reached = ((1.0 - level / self.highest) * PROGRESS_STEPS as f64) as usize;
        let steps = reached.saturating_sub(self.reached);
        self.reached += steps;
        steps
    }
}
