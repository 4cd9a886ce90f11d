//! Generates baskets with planted patterns.

use fastrand::Rng;
use rayon::prelude::*;

use crate::{Control, Flow};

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
}

impl Shop {
    fn fill(&self, rng: &mut Rng, basket: &mut Vec<u32>) {
        let mut department = rng.usize(..self.departments.len());
        loop {
            basket.extend(rng.choice(&self.departments[department]));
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

    /// The offsets and item codes of `baskets` baskets. A basket may list an item twice.
    pub fn generate(
        &self,
        baskets: usize,
        seed: u64,
        control: &Control,
    ) -> Flow<(Vec<usize>, Vec<u32>)> {
        control.limit("baskets", baskets, crate::Baskets::MAX_BASKETS)?;
        let planted = |it: &Pattern| it.share * (it.each_of.len() + 1) as f64;
        let size = (1.0 - self.go_on).recip() + self.patterns.iter().map(planted).sum::<f64>();
        control.afford((baskets as f64 * (12.0 + 8.0 * size)) as u64)?;
        let mut seeds = Rng::with_seed(seed);
        let batches = (0..baskets).step_by(BATCH).map(|first| (first, seeds.fork()));
        let batches = batches.collect::<Vec<_>>().into_par_iter().map(|(first, mut rng)| {
            control.check()?;
            let (mut ends, mut codes) = (Vec::with_capacity(BATCH), Vec::new());
            for _ in first..baskets.min(first + BATCH) {
                self.fill(&mut rng, &mut codes);
                ends.push(codes.len() as u32);
            }
            Ok((ends, codes.to_vec()))
        });
        let batches = batches.collect::<Flow<Vec<_>>>()?;
        let mut offsets = Vec::with_capacity(baskets + 1);
        let mut all = Vec::with_capacity(batches.iter().map(|it| it.1.len()).sum());
        offsets.push(0);
        for (ends, codes) in batches {
            control.check()?;
            offsets.extend(ends.iter().map(|&end| all.len() + end as usize));
            all.extend(codes);
        }
        Ok((offsets, all))
    }
}
