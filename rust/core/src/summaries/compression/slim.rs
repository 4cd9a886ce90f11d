//! Slim: grows a table greedily, by the union of two entries that saves most bits.
//!
//! By its definition, every round estimates all pairs and tries them best first. On large data that
//! spends nearly all its time on refusing the same unions again. So once a search has done a fixed
//! amount of work, it sets refused pairs aside until no other is left, and keeps the estimates of
//! the entries that did not move. It still ends only when a whole round finds nothing.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::candidates::Candidates;
use super::table::{Distinct, Table};
use super::trial::Trial;
use crate::sink::{Budget, Path, Sink, TrieSink};
use crate::{Baskets, Control, Flow, Index, Sizes, Trie};

/// A change must save more bits than this.
const LEAST_SAVING: f64 = 1e-6;
/// Estimates are renewed once the total usage has changed by one part in this many.
const DRIFT: u64 = 16;
const PROGRESS_STEPS: usize = 1000;

pub struct Limits {
    pub rounds: Option<u64>,
    pub time: Option<Duration>,
    pub results: Option<u64>,
    /// How many pairs, baskets and entries to look at before refused pairs are set aside.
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
    let mut search = Search { table, trial: Trial::new(index.counter(), control), rounds: 0 };
    let finished = search.run(limits, deadline, control)?;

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
    trial: Trial<'a>,
    rounds: u64,
}

impl Search<'_> {
    /// Returns whether the search came to its end.
    fn run(&mut self, limits: &Limits, deadline: Option<Instant>, control: &Control) -> Flow<bool> {
        let mut candidates = Candidates::default();
        candidates.refill(&self.table, control)?;
        // Whether the candidates are all there are, and the total usage when they were estimated.
        let (mut complete, mut estimated_at) = (true, self.table.totals.usage);
        let (mut pairs_estimated, mut gauge) = (0, Gauge::default());
        control.begin(PROGRESS_STEPS);
        loop {
            let Some(candidate) = candidates.pop() else {
                if complete {
                    return Ok(true);
                }
                candidates.set_aside.clear();
                candidates.refill(&self.table, control)?;
                (complete, estimated_at) = (true, self.table.totals.usage);
                continue;
            };
            control.check()?;
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(false);
            }
            let patient = pairs_estimated + self.trial.work < limits.patience;
            let items = candidate.pair.union(&self.table).collect_vec();
            let (saved, count) = self.trial.insertion(&self.table, &items)?;
            if saved <= LEAST_SAVING {
                candidates.set_aside.extend((!patient).then_some(candidate.pair));
                continue;
            }
            if limits.rounds == Some(self.rounds) {
                return Ok(false);
            }
            self.rounds += 1;
            control.advance(gauge.steps(candidate.gain));
            self.table.insert(items, count, &mut self.trial.moves)?;
            let moved = self.prune()?;

            let usage = self.table.totals.usage;
            if patient || usage.abs_diff(estimated_at) > usage / DRIFT {
                candidates.refill(&self.table, control)?;
                (pairs_estimated, estimated_at) = (pairs_estimated + self.table.pairs, usage);
            } else {
                candidates.update(&self.table, &moved);
            }
            complete = patient;
        }
    }

    /// Deletes the entries that the last change made useless, least used first. Returns the entries
    /// that moved through it or through the deletions.
    fn prune(&mut self) -> Flow<Vec<u32>> {
        let Self { table, trial, .. } = self;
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
                let key =
                    |&it: &u32| (table.costs[it as usize].usage, &table.entries[it as usize].items);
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
