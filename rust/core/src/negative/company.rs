//! How far two items keep the same company.

use rayon::prelude::*;

use crate::count::tally::{Tallies, flags};
use crate::runtime::Budget;
use crate::{Baskets, Control, Flow, MISSING};

/// How many of a pair's mediators are named.
const MEDIATORS: usize = 3;

/// What the items of a pair have in common.
pub struct Company {
    /// The cosine of their profiles, which is 0 if they share nothing.
    pub similarity: f64,
    /// The items that add most to it, best first, filled up with [`MISSING`].
    pub mediators: [u32; MEDIATORS],
}

/// The other items with which an item has a lift above 1, and the logarithms of those lifts.
#[derive(Default)]
struct Profile {
    weights: Vec<(u32, f64)>,
    squares: f64,
}

/// Compares the profiles, over the items `among` these, of pairs whose own lift is at most 1.
///
/// It is fastest when successive pairs share their first item.
pub fn shared_company(
    baskets: &Baskets,
    pairs: &[[u32; 2]],
    among: &[u32],
    control: &Control,
) -> Flow<Vec<Company>> {
    let profiles = profiles(baskets, &flags(baskets, pairs.as_flattened()), among, control)?;
    // The weights of one item's profile by item, and which item that is.
    let spread = || (vec![0.0; profiles.len()], None);
    let compare = |(weights, owner): &mut (Vec<f64>, Option<u32>), pair: &[u32; 2]| {
        let [first, second] = pair.map(|item| &profiles[item as usize]);
        if *owner != Some(pair[0]) {
            let old = owner.iter().flat_map(|&it| &profiles[it as usize].weights);
            old.for_each(|it| weights[it.0 as usize] = 0.0);
            first.weights.iter().for_each(|it| weights[it.0 as usize] = it.1);
            *owner = Some(pair[0]);
        }
        let (mut dot, mut best) = (0.0, [(MISSING, 0.0); MEDIATORS]);
        for &(item, weight) in &second.weights {
            let product = weight * weights[item as usize];
            dot += product;
            if product > best[MEDIATORS - 1].1 {
                let place = best.partition_point(|it| it.1 >= product);
                best[place..].rotate_right(1);
                best[place] = (item, product);
            }
        }
        let cosine = if dot > 0.0 { dot / (first.squares * second.squares).sqrt() } else { 0.0 };
        let company = Company { similarity: cosine.min(1.0), mediators: best.map(|it| it.0) };
        control.check().map(|()| company)
    };
    pairs.par_iter().map_init(spread, compare).collect()
}

/// For each item its profile, which is empty unless it is `wanted`.
fn profiles(
    baskets: &Baskets,
    wanted: &[bool],
    among: &[u32],
    control: &Control,
) -> Flow<Vec<Profile>> {
    let tallies = Tallies::new(baskets, wanted, &flags(baskets, among), control)?;
    let (counts, budget) = (baskets.counts(), Budget::new(None, control));
    let each = (0..wanted.len()).into_par_iter().map_init(
        || tallies.tally(),
        |tally, item| {
            if !wanted[item] {
                return Ok(Profile::default());
            }
            let weight = |(other, both): (u32, u32)| {
                let found = u64::from(both) * baskets.len() as u64;
                let expected = u64::from(counts[item]) * u64::from(counts[other as usize]);
                (found > expected).then(|| (other, (found as f64 / expected as f64).ln()))
            };
            let common = tally.common(&[item as u32], &[], 1);
            let weights: Vec<_> = common.into_iter().filter_map(weight).collect();
            budget.spend(0, size_of_val(&weights[..]) as u64)?;
            Ok(Profile { squares: weights.iter().map(|it| it.1 * it.1).sum(), weights })
        },
    );
    each.collect()
}
