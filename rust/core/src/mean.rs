//! The null-invariant measures of an itemset: its count over a mean of its items' counts.

use std::cmp::Ordering;

use itertools::Itertools;
use num_bigint::BigUint;
use num_integer::Integer;

use crate::Ratio;

/// Floating point decides a comparison only outside this relative distance.
pub(crate) const ROUNDING: f64 = 1e-9;

/// A measure, by the mean of the item counts that it divides by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mean {
    /// Cosine.
    Geometric,
    /// All-confidence.
    Maximum,
    /// Kulczynski.
    Harmonic,
    /// Max-confidence.
    Minimum,
}

impl Mean {
    /// The measure of an itemset in `count` baskets, whose items are in `counts` baskets.
    pub fn measure(self, count: u32, counts: impl ExactSizeIterator<Item = u32>) -> f64 {
        let (count, size) = (f64::from(count), counts.len() as f64);
        let shares = counts.map(|it| count / f64::from(it));
        match self {
            Self::Geometric if size == 2.0 => shares.product::<f64>().sqrt(),
            // No share is below 2⁻³², so a product of 31 does not underflow.
            Self::Geometric if size < 32.0 => shares.product::<f64>().powf(size.recip()),
            Self::Geometric => (shares.map(f64::ln).sum::<f64>() / size).exp(),
            Self::Maximum => shares.fold(1.0, f64::min),
            Self::Harmonic => shares.sum::<f64>() / size,
            Self::Minimum => shares.fold(0.0, f64::max),
        }
    }

    /// Whether that measure is at least `threshold`, decided in integers.
    pub(crate) fn reaches(self, threshold: Ratio, count: u32, counts: &[u32]) -> bool {
        let over =
            |mean: Option<&u32>| threshold.admits(count.into(), (*mean.unwrap_or(&1)).into());
        let (size, big) = (counts.len() as u32, BigUint::from);
        let (least, out_of) = (big(threshold.numerator), big(threshold.denominator));
        match self {
            Self::Maximum => over(counts.iter().max()),
            Self::Minimum => over(counts.iter().min()),
            _ if counts.iter().all_equal() => over(counts.first()),
            Self::Geometric => {
                let (numerator, denominator) = product_of_shares(count, counts);
                numerator * out_of.pow(size) >= denominator * least.pow(size)
            }
            Self::Harmonic => {
                let (mut sum, mut denominator) = (big(0), big(1));
                for (times, &own) in counts.iter().sorted().dedup_with_count() {
                    sum = sum * own + &denominator * times;
                    denominator *= own;
                }
                sum * count * out_of >= denominator * size * least
            }
        }
    }
}

/// The product of `count / c` over the `counts`, as a numerator and a denominator.
fn product_of_shares(count: u32, counts: &[u32]) -> (BigUint, BigUint) {
    let mut product = (BigUint::from(1u32), BigUint::from(1u32));
    let others = counts.iter().filter(|&&own| own != count);
    for (times, own) in others.sorted().dedup_with_count() {
        let common = own.gcd(&count);
        product.0 *= BigUint::from(count / common).pow(times as u32);
        product.1 *= BigUint::from(own / common).pow(times as u32);
    }
    product
}

/// The cosine of an itemset, ordered exactly.
#[derive(Clone)]
pub(crate) struct Cosine {
    pub value: f64,
    count: u32,
    counts: Vec<u32>,
}

impl Cosine {
    pub fn new(count: u32, counts: Vec<u32>) -> Self {
        let value = Mean::Geometric.measure(count, counts.iter().copied());
        Self { value, count, counts }
    }
}

impl Ord for Cosine {
    fn cmp(&self, other: &Self) -> Ordering {
        let is_one = |it: &Self| it.counts.iter().all(|&own| own == it.count);
        if (self.value - other.value).abs() > ROUNDING * self.value {
            return self.value.total_cmp(&other.value);
        } else if is_one(self) || is_one(other) {
            return is_one(self).cmp(&is_one(other));
        }
        // Compares the two roots by raising both to the least common multiple of their degrees.
        let degree = self.counts.len().lcm(&other.counts.len());
        let [own, other] = [self, other].map(|it| {
            let (numerator, denominator) = product_of_shares(it.count, &it.counts);
            let power = (degree / it.counts.len()) as u32;
            (numerator.pow(power), denominator.pow(power))
        });
        (own.0 * other.1).cmp(&(other.0 * own.1))
    }
}

impl PartialOrd for Cosine {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cosine {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Cosine {}
