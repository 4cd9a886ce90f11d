//! The tails of the Poisson distribution, in log space.

use std::f64::consts::LN_2;

use crate::measures::hypergeometric::{NEGLIGIBLE, stirling_rest};

/// The distribution of a count with this mean.
#[derive(Debug, Clone, Copy)]
pub struct Poisson(pub f64);

impl Poisson {
    /// The logarithm of the probability of `k` or more.
    pub fn ln_at_least(self, k: i64) -> f64 {
        match k {
            ..=0 => 0.0,
            _ if k as f64 <= self.0 => (-self.ln_at_most(k - 1).exp()).ln_1p(),
            _ => self.ln_falling_tail(k, |steps| self.0 / (k as f64 + steps + 1.0)),
        }
    }

    /// The logarithm of the probability of `k` or fewer.
    pub fn ln_at_most(self, k: i64) -> f64 {
        match k {
            ..0 => f64::NEG_INFINITY,
            _ if k as f64 >= self.0 => (-self.ln_at_least(k + 1).exp()).ln_1p(),
            _ => self.ln_falling_tail(k, |steps| (k as f64 - steps) / self.0),
        }
    }

    /// [`Self::ln_at_least`], unless it is above `highest`. Most counts that fail take no sum.
    #[inline]
    pub fn ln_rarely_at_least(self, k: i64, highest: f64) -> Option<f64> {
        // At least half of the distribution lies at or above a count that is within the mean.
        let floor = if k as f64 <= self.0 { -LN_2 } else { self.ln_mass(k) };
        (floor <= highest).then(|| self.ln_at_least(k)).filter(|&tail| tail <= highest)
    }

    /// [`Self::ln_at_most`], unless it is above `highest`. Most counts that fail take no sum.
    #[inline]
    pub fn ln_rarely_at_most(self, k: i64, highest: f64) -> Option<f64> {
        let floor = if k as f64 >= self.0 { -LN_2 } else { self.ln_mass(k) };
        (floor <= highest).then(|| self.ln_at_most(k)).filter(|&tail| tail <= highest)
    }

    /// The tail from `k` away from the mean. `ratio` gives the next probability over the one that
    /// is so many steps from `k`.
    #[inline]
    fn ln_falling_tail(self, k: i64, ratio: impl Fn(f64) -> f64) -> f64 {
        let (mut term, mut sum, mut steps) = (1.0, 1.0, 0.0);
        while term > NEGLIGIBLE * sum {
            term *= ratio(steps);
            sum += term;
            steps += 1.0;
        }
        self.ln_mass(k) + f64::ln(sum)
    }

    fn ln_mass(self, k: i64) -> f64 {
        let (count, mean) = (k as f64, self.0);
        if k == 0 { -mean } else { count - mean - count * (count / mean).ln() - stirling_rest(k) }
    }
}
