//! Counts itemsets of one size, some of whose items must be absent.

use std::ops::Range;

use rayon::prelude::*;

use crate::count::tally::{Tallies, Tally, flags};
use crate::{Baskets, Control, Flow};

/// A matrix of items, a query per row.
pub struct Queries {
    pub cells: Vec<u32>,
    /// For each column, whether baskets must lack its item. There is at least one column.
    pub absent: Vec<bool>,
}

impl Queries {
    fn len(&self) -> usize {
        self.cells.len() / self.absent.len()
    }

    #[inline]
    fn row(&self, at: usize) -> &[u32] {
        &self.cells[at * self.absent.len()..][..self.absent.len()]
    }

    /// The present and the absent items of a row, or of the start of one.
    fn sides(&self, items: &[u32]) -> [Vec<u32>; 2] {
        let flagged = || items.iter().zip(&self.absent);
        [false, true].map(|side| flagged().filter(|it| *it.1 == side).map(|it| *it.0).collect())
    }

    /// The stretches of rows that differ only in their last item.
    fn runs(&self) -> Vec<Range<usize>> {
        let shared = self.absent.len() - 1;
        let mut runs: Vec<Range<usize>> = Vec::new();
        for at in 0..self.len() {
            match runs.last_mut() {
                Some(run) if (0..shared).all(|it| self.row(at)[it] == self.row(at - 1)[it]) => {
                    run.end += 1;
                }
                _ => runs.push(at..at + 1),
            }
        }
        runs
    }
}

/// For each query, the number of baskets that match it.
///
/// Successive queries that differ only in their last item are counted in one pass over the baskets
/// that match the rest, where that is cheaper than an intersection each.
pub fn count_queries(baskets: &Baskets, queries: &Queries, control: &Control) -> Flow<Vec<i64>> {
    let width = queries.absent.len();
    let last_items = flags(baskets, queries.cells.iter().skip(width - 1).step_by(width));
    let tallies = Tallies::new(baskets, &flags(baskets, &queries.cells), &last_items, control)?;
    // Both costs are in about nanoseconds.
    let per_query = 20 + width * baskets.len() / 1024;
    let per_basket = 4 + tallies.row_length();

    let count_run = |tally: &mut Tally, (run, counts): (Range<usize>, &mut [i64])| {
        let mut sides = queries.sides(&queries.row(run.start)[..width - 1]);
        let negated = queries.absent[width - 1];
        let each = run.map(|at| queries.row(at)[width - 1]).zip(counts);
        control.advance(each.len());
        if each.len() > 1 {
            let matching = tally.counter.count(&sides[0], &sides[1]);
            if matching as usize * per_basket < each.len() * per_query {
                tally.look_up(&sides[0], &sides[1], |held| {
                    for (item, count) in each {
                        let held = held.of(item);
                        *count = i64::from(if negated { matching - held } else { held });
                    }
                });
                return control.check();
            }
        }
        for (item, count) in each {
            control.check()?;
            sides[usize::from(negated)].push(item);
            *count = tally.counter.count(&sides[0], &sides[1]).into();
            sides[usize::from(negated)].pop();
        }
        Ok(())
    };

    let mut counts = vec![0; queries.len()];
    let mut rest = &mut counts[..];
    let runs: Vec<_> = (queries.runs().into_iter())
        .map(|run| (run.clone(), rest.split_off_mut(..run.len()).expect("a count per query")))
        .collect();
    control.begin(queries.len());
    runs.into_par_iter().try_for_each_init(|| tallies.tally(), count_run)?;
    Ok(counts)
}

/// Items found in the baskets of queries, by query and then by item.
#[derive(Default)]
pub struct Companions {
    /// How many of the queries are answered.
    pub done: usize,
    pub query: Vec<i64>,
    pub item: Vec<i64>,
    pub count: Vec<i64>,
}

/// For each query, the other items `among` these that at least `least` of its baskets hold.
///
/// It stops at the end of a query, soon after it has found `enough`.
pub fn companions(
    baskets: &Baskets,
    queries: &Queries,
    among: &[u32],
    (least, enough): (u32, usize),
    control: &Control,
) -> Flow<Companions> {
    let named = flags(baskets, &queries.cells);
    let tallies = Tallies::new(baskets, &named, &flags(baskets, among), control)?;
    let batch = (enough / among.len().max(1)).max(8 * rayon::current_num_threads());
    let mut found = Companions::default();
    control.begin(queries.len());
    while found.done < queries.len() && found.item.len() < enough {
        let batch = found.done..queries.len().min(found.done + batch);
        let each = batch.clone().into_par_iter().map_init(
            || tallies.tally(),
            |tally, at| {
                let [present, absent] = queries.sides(queries.row(at));
                control.check().map(|()| tally.common(&present, &absent, least))
            },
        );
        for (at, common) in batch.clone().zip(each.collect::<Flow<Vec<_>>>()?) {
            found.query.extend(common.iter().map(|_| at as i64));
            found.item.extend(common.iter().map(|it| i64::from(it.0)));
            found.count.extend(common.iter().map(|it| i64::from(it.1)));
        }
        found.done = batch.end;
        control.advance(batch.len());
    }
    Ok(found)
}
