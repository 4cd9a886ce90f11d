//! Ranks the items that one cart lacks.

use super::model::Model;
use crate::MISSING;

/// The weight of an item's share beside its rules, so that best sellers mostly fill up.
const FALLBACK: f32 = 0.1;
/// A rule is given as the reason only if it raises its consequent's share this many times.
const LEAST_LIFT: f32 = 2.0;

/// How an item's pull and the customer's habit of buying it make its score.
#[derive(Clone, Copy)]
pub struct Blend {
    pub pull: f32,
    pub habit: f32,
    pub both: f32,
}

impl Blend {
    pub const PULL_ALONE: Self = Self { pull: 1.0, habit: 0.0, both: 0.0 };
    pub const HABIT_ALONE: Self = Self { pull: 0.0, habit: 1.0, both: 0.0 };

    #[inline]
    fn score(self, Candidate { pull, habit, .. }: Candidate) -> f32 {
        self.pull * pull + (self.habit + self.both * pull) * habit
    }
}

/// What gave an offer most of its score.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// The rule from this item of the cart.
    Rule(u32),
    BuyAgain,
    BestSeller,
}

pub struct Offer {
    pub item: u32,
    pub score: f32,
    pub reason: Reason,
}

#[derive(Clone, Copy)]
struct Candidate {
    item: u32,
    pull: f32,
    /// The share of the customer's baskets that hold it, by recency.
    habit: f32,
    /// Its most confident rule.
    antecedent: u32,
    confidence: f32,
}

/// One thread's candidates for one cart after another.
pub struct Ranker<'a> {
    model: &'a Model<'a>,
    /// The cart's own items come first, and are no offers.
    candidates: Vec<Candidate>,
    in_cart: usize,
    /// For each item its place among the candidates, or `MISSING`.
    places: Vec<u32>,
    order: Vec<u64>,
}

impl<'a> Ranker<'a> {
    pub fn new(model: &'a Model) -> Self {
        let places = vec![MISSING; model.shares.len()];
        Self { model, candidates: Vec::new(), in_cart: 0, places, order: Vec::new() }
    }

    #[inline]
    fn candidate(&mut self, item: u32) -> &mut Candidate {
        let place = &mut self.places[item as usize];
        if *place == MISSING {
            *place = self.candidates.len() as u32;
            // An item's share is the confidence of its rule with no antecedent.
            let share = self.model.shares[item as usize];
            let pull = (FALLBACK * share).powi(4);
            self.candidates.push(Candidate {
                item,
                pull,
                habit: 0.0,
                antecedent: MISSING,
                confidence: LEAST_LIFT * share,
            });
        }
        &mut self.candidates[*place as usize]
    }

    /// Gathers a cart's candidates. Under any blend they include its `top` best items.
    pub fn load(&mut self, cart: &[u32], customer: Option<u32>, top: usize) {
        let model = self.model;
        self.candidates.drain(..).for_each(|old| self.places[old.item as usize] = MISSING);
        cart.iter().for_each(|&item| _ = self.candidate(item));
        self.in_cart = self.candidates.len();
        // Fourth powers let one strong rule outweigh many weak ones, and several strong ones add up.
        for &antecedent in cart {
            for &(item, confidence) in &model.rules[antecedent as usize] {
                let candidate = self.candidate(item);
                candidate.pull += confidence.powi(4);
                if confidence > candidate.confidence {
                    (candidate.antecedent, candidate.confidence) = (antecedent, confidence);
                }
            }
        }
        let visits = customer.map_or(&[][..], |customer| model.visits.of(customer));
        let all: f32 = visits.iter().map(|&basket| model.recency[basket as usize]).sum();
        for &basket in visits {
            let share = model.recency[basket as usize] / (all + 1.0);
            for &item in model.history.baskets.row(basket as usize) {
                self.candidate(item).habit += share;
            }
        }
        let best_sellers = model.best_sellers.iter().take(top + cart.len());
        best_sellers.for_each(|&item| _ = self.candidate(item));
        self.candidates
            .iter_mut()
            .for_each(|candidate| candidate.pull = candidate.pull.sqrt().sqrt());
    }

    /// A key that puts the best first, and then the earlier label.
    #[inline]
    fn key(blend: Blend, candidate: Candidate) -> u64 {
        u64::from(!blend.score(candidate).to_bits()) << 32 | u64::from(candidate.item)
    }

    pub fn best(&mut self, blend: Blend, top: usize) -> Vec<Offer> {
        self.order.clear();
        self.order.extend(
            self.candidates[self.in_cart..].iter().map(|&candidate| Self::key(blend, candidate)),
        );
        if self.order.len() > top {
            self.order.select_nth_unstable(top);
            self.order.truncate(top);
        }
        self.order.sort_unstable();
        let offer = |&key: &u64| {
            let candidate = self.candidates[self.places[key as u32 as usize] as usize];
            let score = blend.score(candidate);
            let reason = match candidate.antecedent {
                _ if score > 2.0 * blend.pull * candidate.pull => Reason::BuyAgain,
                MISSING => Reason::BestSeller,
                antecedent => Reason::Rule(antecedent),
            };
            Offer { item: candidate.item, score, reason }
        };
        self.order.iter().map(offer).collect()
    }

    /// The rank, from 1, of an item that the cart lacks, if it has a score.
    pub fn rank(&self, blend: Blend, item: u32) -> Option<usize> {
        let own = *self.candidates.get(self.places[item as usize] as usize)?;
        let others = self.candidates[self.in_cart..].iter();
        let better = others.filter(|&&other| Self::key(blend, other) < Self::key(blend, own));
        (blend.score(own) > 0.0).then(|| 1 + better.count())
    }

    /// Whether any item has a score.
    pub fn has_offer(&self, blend: Blend) -> bool {
        self.candidates[self.in_cart..].iter().any(|&candidate| blend.score(candidate) > 0.0)
    }
}
