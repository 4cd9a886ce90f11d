//! Generates baskets with planted patterns.

use fastrand::Rng;
use rayon::prelude::*;

use crate::{Baskets, Control, Flow, Renumbering};

/// Baskets drawn from one seed, so that the result does not depend on the threads.
const BATCH: usize = 1 << 13;

/// Something that a share of the customers buy.
pub struct Pattern {
    /// The share of baskets that get the pattern.
    pub share: f64,
    /// Items that are each bought with the chance `chance`.
    pub each_of: Vec<u32>,
    pub chance: f64,
    /// Items of which exactly one is bought, if there are any.
    pub one_of: Vec<u32>,
}

/// What customers buy.
pub struct Shop {
    /// For each department its items, each as often as it is popular. None is empty.
    pub departments: Vec<Vec<u32>>,
    /// The chance to pick one more item after each.
    pub go_on: f64,
    /// The chance to stay in the department for it.
    pub stay: f64,
    pub patterns: Vec<Pattern>,
    /// Without habits, no customer comes twice.
    pub habits: Option<Habits>,
    /// The price of each item, if the baskets are to have values.
    pub prices: Option<Vec<i64>>,
}

/// What customers do when they come back.
pub struct Habits {
    /// The chance to come again after each visit.
    pub come_back: f64,
    /// The chance to pick one's own favourite of a department.
    pub loyalty: f64,
    /// Items that are bought once each, in this order and mostly on different visits.
    pub sequels: Vec<Vec<u32>>,
    /// The chance on a visit to begin a sequel, and to go on with one.
    pub begin: f64,
    pub follow: f64,
    /// The chance to buy all the rest of it then. Without that, its items would be substitutes.
    pub at_once: f64,
}

/// Generated baskets. Those of one customer are neighbours, in the order of the visits.
pub struct Sales {
    pub baskets: Baskets,
    pub renumbering: Renumbering,
    /// For each basket, whether it is a customer's first.
    pub first_visits: Vec<bool>,
}

struct Customer<'a> {
    habits: &'a Habits,
    /// An item for each department.
    favourites: Vec<u32>,
    /// For each sequel, the items that are still to be bought.
    wanted: Vec<&'a [u32]>,
}

impl<'a> Customer<'a> {
    fn new(shop: &Shop, habits: &'a Habits, rng: &mut Rng) -> Self {
        let favourites = shop.departments.iter().filter_map(|items| rng.choice(items));
        let wanted = habits.sequels.iter().map(Vec::as_slice).collect();
        Self { habits, favourites: favourites.copied().collect(), wanted }
    }

    fn add_sequels(&mut self, rng: &mut Rng, basket: &mut Vec<u32>) {
        let Habits { sequels, begin, follow, at_once, .. } = self.habits;
        for (wanted, sequel) in self.wanted.iter_mut().zip(sequels) {
            let chance = if wanted.len() == sequel.len() { *begin } else { *follow };
            let draw = rng.f64_inclusive();
            if draw < chance * at_once {
                basket.extend(std::mem::take(wanted));
            } else if draw < chance {
                basket.extend(wanted.split_off_first());
            }
        }
    }
}

/// Some baskets: where each ends in `codes`, and whether it is a customer's first.
#[derive(Default)]
struct Batch {
    ends: Vec<u32>,
    codes: Vec<u32>,
    first_visits: Vec<bool>,
}

impl Shop {
    /// Adds the items of one basket. An item may be picked several times.
    fn fill(&self, customer: Option<&Customer>, rng: &mut Rng, basket: &mut Vec<u32>) {
        let mut department = rng.usize(..self.departments.len());
        loop {
            match customer.filter(|customer| rng.f64_inclusive() < customer.habits.loyalty) {
                Some(customer) => basket.push(customer.favourites[department]),
                None => basket.extend(rng.choice(&self.departments[department])),
            }
            if rng.f64_inclusive() >= self.go_on {
                break;
            } else if rng.f64_inclusive() >= self.stay {
                department = rng.usize(..self.departments.len());
            }
        }
        for pattern in &self.patterns {
            if rng.f64_inclusive() < pattern.share {
                basket.extend(
                    pattern.each_of.iter().filter(|_| rng.f64_inclusive() <= pattern.chance),
                );
                basket.extend(rng.choice(&pattern.one_of));
            }
        }
    }

    fn batch(&self, baskets: usize, rng: &mut Rng) -> Batch {
        let mut batch = Batch::default();
        let mut customer: Option<Customer> = None;
        for _ in 0..baskets {
            customer = customer.filter(|last| rng.f64_inclusive() < last.habits.come_back);
            batch.first_visits.push(customer.is_none());
            customer = customer.or_else(|| Some(Customer::new(self, self.habits.as_ref()?, rng)));
            self.fill(customer.as_ref(), rng, &mut batch.codes);
            if let Some(customer) = &mut customer {
                customer.add_sequels(rng, &mut batch.codes);
            }
            batch.ends.push(batch.codes.len() as u32);
        }
        batch.codes.shrink_to_fit();
        batch
    }

    /// Generates `baskets` baskets of the item codes below `items`.
    pub fn generate(
        &self,
        baskets: usize,
        items: usize,
        seed: u64,
        control: &Control,
    ) -> Flow<Sales> {
        control.limit("baskets", baskets, Baskets::MAX_BASKETS)?;
        let planted = |pattern: &Pattern| pattern.share * (pattern.each_of.len() + 1) as f64;
        let size = (1.0 - self.go_on).recip() + self.patterns.iter().map(planted).sum::<f64>();
        let copies = if self.prices.is_some() { 3.0 } else { 1.0 };
        control.afford((baskets as f64 * (14.0 + 8.0 * size) * copies) as u64)?;
        let mut seeds = Rng::with_seed(seed);
        let batches = (0..baskets).step_by(BATCH).map(|first| (first, seeds.fork()));
        let batches = batches.collect::<Vec<_>>().into_par_iter().map(|(first, mut rng)| {
            control.check()?;
            Ok(self.batch(BATCH.min(baskets - first), &mut rng))
        });
        let batches = batches.collect::<Flow<Vec<_>>>()?;
        let mut offsets = Vec::with_capacity(baskets + 1);
        let mut codes = Vec::with_capacity(batches.iter().map(|batch| batch.codes.len()).sum());
        let mut first_visits = Vec::with_capacity(baskets);
        offsets.push(0);
        for batch in batches {
            control.check()?;
            offsets.extend(batch.ends.iter().map(|&end| codes.len() + end as usize));
            codes.extend(batch.codes);
            first_visits.extend(batch.first_visits);
        }
        let (baskets, renumbering) = match &self.prices {
            Some(prices) => priced(&offsets, codes, prices, control)?,
            None => Baskets::new(offsets, codes, items, control)?,
        };
        Ok(Sales { baskets, renumbering, first_visits })
    }
}

/// Baskets in which an item is worth its price for each time that it was picked.
fn priced(
    offsets: &[usize],
    mut codes: Vec<u32>,
    prices: &[i64],
    control: &Control,
) -> Flow<(Baskets, Renumbering)> {
    let values: Vec<_> = codes.iter().map(|&code| prices[code as usize]).collect();
    let (baskets, renumbering) =
        Baskets::new(offsets.to_vec(), codes.clone(), prices.len(), control)?;
    let renumber =
        |code: &mut u32| *code = renumbering.codes.partition_point(|used| used < code) as u32;
    codes.par_iter_mut().for_each(renumber);
    Ok((baskets.with_values(offsets, &codes, &values, control)?, renumbering))
}
