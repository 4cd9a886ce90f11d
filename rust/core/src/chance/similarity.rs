//! How far two items are bought with the same things.

use rayon::prelude::*;

use super::{Expectation, ROUNDING};
use crate::count::tally::{Tallies, Tally, flags};
use crate::runtime::Budget;
use crate::{Baskets, Control, Flow, MISSING};

/// How many of a pair's mediators are named.
const MEDIATORS: usize = 3;

/// What the items of a pair have in common.
pub struct Similarity {
    /// The cosine of their profiles, which is 0 if they share nothing.
    pub cosine: f64,
    /// The items that add most to it, best first, filled up with [`MISSING`].
    pub mediators: [u32; MEDIATORS],
}

/// The other items that an item is with more often than expected, in ascending order, and by about
/// how many standard deviations.
#[derive(Default)]
struct Profile {
    items: Vec<u32>,
    weights: Vec<f64>,
    squares: f64,
}

impl Profile {
    fn entries(&self) -> impl Iterator<Item = (usize, f64)> {
        self.items.iter().map(|&item| item as usize).zip(self.weights.iter().copied())
    }
}

/// Compares the profiles, over `items`, of pairs of them.
///
/// It is fastest when successive pairs share their first item.
pub fn similarities(
    baskets: &Baskets,
    pairs: &[[u32; 2]],
    items: &[u32],
    control: &Control,
) -> Flow<Vec<Similarity>> {
    if pairs.is_empty() {
        return Ok(Vec::new());
    }
    let profiles = profiles(baskets, &flags(baskets, pairs.as_flattened()), items, control)?;
    // The weights of one item's profile by item, and which item that is.
    let spread = || (vec![0.0; profiles.len()], None);
    let compare = |(weights, owner): &mut (Vec<f64>, Option<u32>), pair: &[u32; 2]| {
        let [first, second] = pair.map(|item| &profiles[item as usize]);
        if *owner != Some(pair[0]) {
            let old = owner.iter().flat_map(|&item| &profiles[item as usize].items);
            old.for_each(|&item| weights[item as usize] = 0.0);
            first.entries().for_each(|(item, weight)| weights[item] = weight);
            *owner = Some(pair[0]);
        }
        let (mut dot, mut best) = (0.0, [(MISSING, 0.0); MEDIATORS]);
        for (item, weight) in second.entries() {
            let product = weight * weights[item];
            dot += product;
            if product > best[MEDIATORS - 1].1 {
                let place = best.partition_point(|&(_, higher)| higher >= product);
                best[place..].rotate_right(1);
                best[place] = (item as u32, product);
            }
        }
        let cosine = if dot > 0.0 { dot / (first.squares * second.squares).sqrt() } else { 0.0 };
        control.check()?;
        Ok(Similarity { cosine: cosine.min(1.0), mediators: best.map(|(item, _)| item) })
    };
    pairs.par_iter().map_init(spread, compare).collect()
}

/// For each item of the baskets its profile, which is empty unless it is `wanted`.
fn profiles(
    baskets: &Baskets,
    wanted: &[bool],
    items: &[u32],
    control: &Control,
) -> Flow<Vec<Profile>> {
    let expectation = Expectation::new(baskets, items, control)?;
    let tallies = Tallies::new(baskets, wanted, &flags(baskets, items), control)?;
    let budget = Budget::new(None, control);
    let profile = |tally: &mut Tally, (item, &wanted): (usize, &bool)| {
        if !wanted {
            return Ok(Profile::default());
        }
        let weight = |(other, count): (u32, u32)| {
            let expected = expectation.pair(item as u32, other);
            let excess = f64::from(count) - expected;
            (excess > ROUNDING * expected).then(|| (other, excess / (expected + 1.0).sqrt()))
        };
        let common = tally.common(&[item as u32], &[], 1);
        let (items, weights): (Vec<_>, Vec<_>) = common.into_iter().filter_map(weight).unzip();
        budget.spend(0, 12 * items.capacity() as u64)?;
        Ok(Profile { squares: weights.iter().map(|weight| weight * weight).sum(), items, weights })
    };
    wanted.par_iter().enumerate().map_init(|| tallies.tally(), profile).collect()
}
