//! Finds the best offers for each basket.

use std::ops::Range;

use rayon::prelude::*;

use super::offers::{Offer, Offers, Placed};
use crate::runtime::Budget;
use crate::runtime::unfilled::{Lists, Unfilled, UnfilledLists};
use crate::{Control, Flow};

/// The baskets that one task takes.
const BATCH: usize = 1 << 10;
/// A look-up by hash costs about as much as a look at this many children.
const HASH_COST: usize = 6;
/// The place of an item that nothing has offered.
const UNPLACED: u32 = u32::MAX;

/// The state of one thread.
struct Matcher<'a> {
    offers: &'a Offers<'a>,
    /// For each basket item, its code among the consequents.
    offered_as: &'a [Option<u32>],
    top: usize,
    /// For each basket item, whether the current basket holds it.
    held: Vec<bool>,
    /// For each consequent item, the place to beat. It is 0 for the basket's own.
    to_beat: Vec<u32>,
    /// The best offers so far, best first and of distinct items.
    chosen: Vec<Placed>,
    /// The nodes that match. It has a slot for each node, and a spare one.
    queue: Vec<u32>,
}

impl Matcher<'_> {
    /// Calls `take` with the best offers for a basket.
    fn choose(&mut self, basket: &[u32], take: impl FnOnce(&[Placed])) {
        self.mark(basket, true);
        self.walk(basket);
        take(&self.chosen);
        self.mark(basket, false);
        self.chosen.drain(..).for_each(|it| self.to_beat[it.item as usize] = UNPLACED);
    }

    fn mark(&mut self, basket: &[u32], held: bool) {
        for &item in basket {
            self.held[item as usize] = held;
            if let Some(item) = self.offered_as[item as usize] {
                self.to_beat[item as usize] = if held { 0 } else { UNPLACED };
            }
        }
    }

    /// Visits the antecedents that the basket holds, except those with nothing good enough below.
    fn walk(&mut self, basket: &[u32]) {
        let Offers { nodes, entrances, placed, child, .. } = self.offers;
        let (mut next, mut queued, mut worst) = (0, 1, UNPLACED);
        self.queue[0] = 0;
        while next < queued {
            let parent = self.queue[next];
            next += 1;
            let node = &nodes[parent as usize];
            if node.best >= worst {
                continue;
            }
            for &offer in &placed[widen(&node.offers)] {
                if offer.place >= worst {
                    break;
                } else if offer.place < self.to_beat[offer.item as usize] {
                    worst = self.accept(offer);
                }
            }
            if node.children.len() > HASH_COST * basket.len() {
                for &node in basket.iter().filter_map(|&item| child.get(&(parent, item))) {
                    self.queue[queued] = node;
                    queued += 1;
                }
                continue;
            }
            for (entrance, node) in
                entrances[widen(&node.children)].iter().zip(node.children.start..)
            {
                if entrance.place >= worst {
                    break;
                }
                // No branch: whether the basket holds the item cannot be predicted.
                self.queue[queued] = node;
                queued += usize::from(self.held[entrance.item as usize]);
            }
        }
    }

    /// Chooses an offer, and returns the place that any other must now beat.
    fn accept(&mut self, offer: Placed) -> u32 {
        let earlier = std::mem::replace(&mut self.to_beat[offer.item as usize], offer.place);
        // The slot that is given up: that of the item's earlier offer, the worst, or a new one.
        let mut slot = self.chosen.len();
        if earlier != UNPLACED {
            slot = self.chosen.partition_point(|it| it.place < earlier);
        } else if slot == self.top {
            slot -= 1;
            self.to_beat[self.chosen[slot].item as usize] = UNPLACED;
        } else {
            self.chosen.push(offer);
        }
        while slot > 0 && self.chosen[slot - 1].place > offer.place {
            self.chosen[slot] = self.chosen[slot - 1];
            slot -= 1;
        }
        self.chosen[slot] = offer;
        self.chosen.get(self.top - 1).map_or(UNPLACED, |it| it.place)
    }
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// What a batch of baskets is offered.
#[derive(Default)]
struct Batch {
    rows: Vec<Row>,
    antecedent_items: usize,
}

struct Row {
    basket: u32,
    rank: u32,
    offer: Offer,
}

/// A row per basket and recommended item, by basket and then rank.
pub struct Recommendations<'a> {
    offers: &'a Offers<'a>,
    batches: Vec<Batch>,
}

/// The `top` best items that each basket lacks.
///
/// # Panics
/// If `top` is 0.
pub fn recommend<'a>(
    offers: &'a Offers<'a>,
    top: usize,
    control: &Control,
) -> Flow<Recommendations<'a>> {
    assert!(top > 0);
    let baskets = offers.baskets;
    let mut offered_as = vec![None; baskets.counts().len()];
    for (own, code) in (0..).zip(offers.in_baskets) {
        code.iter().for_each(|&code| offered_as[code as usize] = Some(own));
    }
    let matcher = || Matcher {
        offers,
        offered_as: &offered_as,
        top,
        held: vec![false; offered_as.len()],
        to_beat: vec![UNPLACED; offers.in_baskets.len()],
        chosen: Vec::new(),
        queue: vec![0; offers.nodes.len() + 1],
    };
    let budget = Budget::new(None, control);
    control.begin(baskets.len());
    let starts = (0..baskets.len()).into_par_iter().step_by(BATCH);
    let batches = starts.map_init(matcher, |matcher, start| {
        let (mut batch, end) = (Batch::default(), baskets.len().min(start + BATCH));
        for basket in start..end {
            control.check()?;
            matcher.choose(baskets.row(basket), |chosen| {
                for (rank, placed) in (1..).zip(chosen) {
                    let offer = offers.ranking[placed.place as usize];
                    batch.antecedent_items += offers.antecedent(offer.rule).len();
                    batch.rows.push(Row { basket: basket as u32, rank, offer });
                }
            });
        }
        let rows = batch.rows.len() as u64;
        budget.spend(rows, 64 * rows + 16 * batch.antecedent_items as u64)?;
        control.advance(end - start);
        Ok(batch)
    });
    Ok(Recommendations { offers, batches: batches.collect::<Flow<_>>()? })
}

impl Recommendations<'_> {
    fn len(&self) -> usize {
        self.batches.iter().map(|batch| batch.rows.len()).sum()
    }

    fn column<T: Copy + Send>(
        &self,
        value: impl Fn(&Row) -> T + Sync,
        control: &Control,
    ) -> Flow<Vec<T>> {
        let mut column = Unfilled::new(self.len(), control)?;
        let jobs: Vec<_> = {
            let mut writer = column.writer();
            self.batches.iter().map(|it| (it, writer.split(it.rows.len()))).collect()
        };
        jobs.into_par_iter().try_for_each(|(batch, mut writer)| {
            writer.map(&batch.rows, &value);
            control.check()
        })?;
        Ok(column.finish())
    }

    /// The position of each row's basket.
    pub fn baskets(&self, control: &Control) -> Flow<Vec<i64>> {
        self.column(|row| row.basket.into(), control)
    }

    /// Each row's rank in its basket, from 1.
    pub fn ranks(&self, control: &Control) -> Flow<Vec<i64>> {
        self.column(|row| row.rank.into(), control)
    }

    /// Each row's value of `scores`, which has one per rule.
    pub fn scores(&self, scores: &[f64], control: &Control) -> Flow<Vec<f64>> {
        self.column(|row| scores[row.offer.rule as usize], control)
    }

    /// Each row's item, by the `labels` of the consequents.
    pub fn items<T: Copy + Send + Sync>(&self, labels: &[T], control: &Control) -> Flow<Vec<T>> {
        self.column(|row| labels[row.offer.item as usize], control)
    }

    /// Each row's antecedent, by the `labels` of the baskets.
    pub fn antecedents<T: Copy + Send + Sync>(
        &self,
        labels: &[T],
        control: &Control,
    ) -> Flow<Lists<T>> {
        let items = self.batches.iter().map(|batch| batch.antecedent_items).sum();
        let mut column = UnfilledLists::new(self.len(), items, control)?;
        let jobs: Vec<_> = {
            let mut writer = column.writer();
            let batches = self.batches.iter();
            batches.map(|it| (it, writer.split(it.rows.len(), it.antecedent_items))).collect()
        };
        jobs.into_par_iter().try_for_each(|(batch, mut writer)| {
            for row in &batch.rows {
                let antecedent = self.offers.antecedent(row.offer.rule);
                writer.labelled(antecedent, &[antecedent.len()], labels);
            }
            control.check()
        })?;
        Ok(column.finish())
    }
}
