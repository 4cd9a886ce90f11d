//! Recommends from past baskets, with no table of rules and nothing to tune.
//!
//! An item's *pull* on a cart combines the rules from each of the cart's items to it with its share
//! of all baskets. A [`Blend`] then adds how often the cart's customer bought it.

mod backtest;
mod model;
mod ranking;

use rayon::prelude::*;

pub use self::backtest::{Score, backtest};
use self::model::Model;
use self::ranking::{Blend, Ranker};
pub use self::ranking::{Offer, Reason};
use crate::{Baskets, Control, Flow, ItemLists};

/// The baskets to learn from.
#[derive(Clone, Copy)]
pub struct History<'a> {
    pub baskets: &'a Baskets,
    /// The positions of the baskets to use, oldest first.
    pub order: &'a [u32],
    /// For each position, a time in which a basket's weight halves with each unit of age.
    pub times: &'a [f64],
    /// For each position its customer, numbered from 0, or `MISSING`.
    pub customers: Option<&'a [u32]>,
}

/// Baskets to fill, in the codes of the history.
pub struct Carts<'a> {
    pub items: &'a ItemLists,
    pub customers: Option<&'a [u32]>,
}

/// For each cart, the `top` best items that it lacks, or as many as there are.
pub fn recommend(
    history: History,
    carts: &Carts,
    top: usize,
    control: &Control,
) -> Flow<Vec<Vec<Offer>>> {
    let top = top.min(history.baskets.counts().len());
    // The offers, and the columns that they become.
    control.afford((carts.items.len() as u64).saturating_mul(24 + 96 * top as u64))?;
    let blend = match carts.customers {
        Some(_) => backtest::best_blend(history, control)?,
        None => Blend::PULL_ALONE,
    };
    let model = Model::new(history, carts.items, control)?;
    each_cart(&model, carts, top, control, |ranker, _| ranker.best(blend, top))
}

/// What `judge` makes of each cart's candidates, among which are its `top` best.
fn each_cart<T: Send>(
    model: &Model,
    carts: &Carts,
    top: usize,
    control: &Control,
    judge: impl Fn(&mut Ranker, usize) -> T + Sync,
) -> Flow<Vec<T>> {
    control.begin(carts.items.len());
    let numbers = (0..carts.items.len()).into_par_iter().with_min_len(64);
    let results = numbers.map_init(
        || Ranker::new(model),
        |ranker, cart| {
            control.check()?;
            let customer = carts.customers.map(|customers| customers[cart]);
            ranker.load(carts.items.known(cart), customer, top);
            control.advance(1);
            Ok(judge(ranker, cart))
        },
    );
    results.collect()
}
