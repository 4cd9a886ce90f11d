//! Scores ways to recommend by how well they find an item that is hidden in each later basket.

use std::cmp::Reverse;

use itertools::iproduct;

use super::model::Model;
use super::ranking::Blend;
use super::{Carts, History, each_cart};
use crate::{Control, Flow, ItemLists, MISSING};

/// A blend is chosen on at most this many carts, by their hidden items' ranks up to `TRIED_RANKS`.
const TRIED_CARTS: usize = 3000;
const TRIED_RANKS: usize = 10;
/// With fewer carts than this the choice would be chance.
const FEWEST_CARTS: usize = 100;
const MIDDLING: Blend = Blend { pull: 1.0, habit: 0.3, both: 3.0 };

/// Sums over the carts.
#[derive(Default, Clone, Copy)]
pub struct Score {
    pub hits: u64,
    pub reciprocal_ranks: f64,
    /// The carts that got an offer.
    pub served: u64,
}

impl Score {
    fn add(&mut self, rank: Option<usize>, served: bool, top: usize) {
        let hit = rank.filter(|&rank| rank <= top);
        self.hits += u64::from(hit.is_some());
        self.reciprocal_ranks += hit.map_or(0.0, |rank| 1.0 / rank as f64);
        self.served += u64::from(served);
    }
}

/// Later baskets of two or more items, each less one that is drawn at random.
struct Trial {
    items: ItemLists,
    hidden: Vec<u32>,
    customers: Option<Vec<u32>>,
}

impl Trial {
    fn new(history: History, later: &[u32], seed: u64) -> Self {
        let (mut random, mut hidden) = (fastrand::Rng::with_seed(seed), Vec::new());
        let carts = later.iter().map(|&basket| {
            let mut cart = history.baskets.row(basket as usize).to_vec();
            cart.sort_unstable();
            hidden.push(cart.remove(random.u32(..cart.len() as u32) as usize));
            cart
        });
        let items = carts.collect();
        let customers = (history.customers)
            .map(|all| later.iter().map(|&basket| all[basket as usize]).collect());
        Self { items, hidden, customers }
    }

    fn scores(
        &self,
        history: History,
        blends: &[Blend],
        top: usize,
        control: &Control,
    ) -> Flow<Vec<Score>> {
        let model = Model::new(history, &self.items, control)?;
        let carts = Carts { items: &self.items, customers: self.customers.as_deref() };
        let outcomes = each_cart(&model, &carts, top, control, |ranker, cart| {
            let outcome =
                |&blend: &Blend| (ranker.rank(blend, self.hidden[cart]), ranker.has_offer(blend));
            blends.iter().map(outcome).collect::<Vec<_>>()
        })?;
        let mut scores = vec![Score::default(); blends.len()];
        for outcomes in outcomes {
            (scores.iter_mut().zip(outcomes))
                .for_each(|(score, (rank, served))| score.add(rank, served, top));
        }
        Ok(scores)
    }

    fn best_sellers(&self, history: History, top: usize) -> Score {
        let counts = history.baskets.counts_among(history.order);
        let mut items: Vec<u32> =
            (0..counts.len() as u32).filter(|&item| counts[item as usize] > 0).collect();
        items.sort_by_key(|&item| Reverse(counts[item as usize]));
        let mut score = Score::default();
        for (cart, hidden) in self.items.rows().zip(&self.hidden) {
            let mut offers =
                items.iter().filter(|item| cart.binary_search(item).is_err()).take(top).peekable();
            let served = offers.peek().is_some();
            score.add(offers.position(|item| item == hidden).map(|at| at + 1), served, top);
        }
        score
    }
}

fn can_hide(history: History, basket: u32) -> bool {
    history.baskets.row(basket as usize).len() > 1
}

/// The blend that does best on the last fifth of the history, given the rest.
pub(super) fn best_blend(history: History, control: &Control) -> Flow<Blend> {
    let Some(customers) = history.customers else { return Ok(Blend::PULL_ALONE) };
    let (earlier, later) = history.order.split_at(history.order.len() * 4 / 5);
    let fits = |&basket: &u32| can_hide(history, basket) && customers[basket as usize] != MISSING;
    let later: Vec<_> = later.iter().copied().filter(fits).collect();
    if later.len() < FEWEST_CARTS {
        return Ok(MIDDLING);
    }
    let later: Vec<_> = later.iter().copied().step_by(later.len().div_ceil(TRIED_CARTS)).collect();
    let blends = iproduct!([0.0, 0.1, 0.3, 1.0, 3.0], [0.0, 1.0, 3.0, 10.0, 30.0, 100.0]);
    let blends: Vec<_> = blends.map(|(habit, both)| Blend { pull: 1.0, habit, both }).collect();
    let earlier = History { order: earlier, ..history };
    let scores = Trial::new(history, &later, 0).scores(earlier, &blends, TRIED_RANKS, control)?;
    let merit = |at: usize| scores[at].reciprocal_ranks + scores[at].hits as f64 / 2.0;
    let best = (0..blends.len()).rev().max_by(|&a, &b| merit(a).total_cmp(&merit(b)));
    Ok(blends[best.expect("a blend")])
}

/// The number of carts, and the scores of [`super::recommend`], of the best sellers and of the
/// customers' own items. The `later` baskets are no part of the history.
pub fn backtest(
    history: History,
    later: &[u32],
    top: usize,
    seed: u64,
    control: &Control,
) -> Flow<(usize, [Score; 3])> {
    let top = top.min(history.baskets.counts().len());
    let later: Vec<_> = later.iter().copied().filter(|&basket| can_hide(history, basket)).collect();
    let (trial, blends) =
        (Trial::new(history, &later, seed), [best_blend(history, control)?, Blend::HABIT_ALONE]);
    let scores = trial.scores(history, &blends, top, control)?;
    Ok((later.len(), [scores[0], trial.best_sellers(history, top), scores[1]]))
}
