//! The order of the best rules. Ties in standing go to the label order of the sides.

use std::cmp::{Ordering, Reverse};

use super::By;
use super::table::Counts;

/// A fraction that orders rules as their measure does.
#[derive(Clone, Copy)]
pub struct Score(u64, u64);

impl Ord for Score {
    fn cmp(&self, other: &Self) -> Ordering {
        let cross = |a: &Self, b: &Self| u128::from(a.0) * u128::from(b.1);
        cross(self, other).cmp(&cross(other, self))
    }
}

impl PartialOrd for Score {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Score {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Score {}

/// A rule's score and its number of items. Smaller is better.
pub type Standing = (Reverse<Score>, usize);

/// The standing of a rule of `size` items, in data of `total` baskets.
#[inline]
pub fn standing(by: By, counts: Counts, total: u64, size: usize) -> Standing {
    let [both, antecedent, consequent] =
        [counts.both, counts.antecedent, counts.consequent].map(u64::from);
    let score = match by {
        // No productive rule has a negative leverage.
        By::Leverage => Score((total * both).saturating_sub(antecedent * consequent), 1),
        By::Support => Score(both, 1),
        By::Confidence => Score(both, antecedent),
        By::Lift => Score(both, antecedent * consequent),
    };
    (Reverse(score), size)
}

impl Counts {
    /// Whether this rule is more confident than one that is `held` in so many `of` some baskets.
    #[inline]
    pub fn beats(self, held: u32, of: u32) -> bool {
        u64::from(self.both) * u64::from(of) > u64::from(held) * u64::from(self.antecedent)
    }
}
