//! The distribution behind Fisher's exact test, in log space.

use std::f64::consts::TAU;
use std::sync::LazyLock;

/// A sum of probabilities ends at a term this much smaller than itself.
pub(crate) const NEGLIGIBLE: f64 = 1e-17;
/// Probabilities whose logarithms are this close differ only by rounding.
const ROUNDING: f64 = 1e-10;

/// `ln k! - (k ln k - k)`: what is left of a log-factorial without the terms that cancel.
pub(crate) fn stirling_rest(k: i64) -> f64 {
    fn compute(k: i64) -> f64 {
        let x = k as f64;
        if k < 20 {
            return (1..=k).map(|it| (it as f64 / x).ln()).sum::<f64>() + x;
        }
        let square = 1.0 / (x * x);
        let series =
            1.0 / 12.0 - square * (1.0 / 360.0 - square * (1.0 / 1260.0 - square / 1680.0));
        0.5 * (TAU * x).ln() + series / x
    }
    static SMALL: LazyLock<Vec<f64>> = LazyLock::new(|| (0..4096).map(compute).collect());
    SMALL.get(k as usize).copied().unwrap_or_else(|| compute(k))
}

/// How many of `n` baskets hold both sides of a rule, if the `x` with one side and the `y` with
/// the other are chosen independently.
#[derive(Debug, Clone, Copy)]
pub struct Hypergeometric {
    n: i64,
    x: i64,
    y: i64,
}

impl Hypergeometric {
    /// `None` unless `x` and `y` are from 0 to `n`, and `n` is exact as a float.
    pub fn new(n: i64, x: i64, y: i64) -> Option<Self> {
        let valid = n <= 1 << 53 && (0..=n).contains(&x) && (0..=n).contains(&y);
        valid.then_some(Self { n, x, y })
    }

    /// Whether the count can be `k`.
    pub fn allows(self, k: i64) -> bool {
        (self.least()..=self.most()).contains(&k)
    }

    fn least(self) -> i64 {
        (self.x + self.y - self.n).max(0)
    }

    fn most(self) -> i64 {
        self.x.min(self.y)
    }

    /// The distribution of the baskets with the first side and without the second.
    fn mirrored(self) -> Self {
        Self { y: self.n - self.y, ..self }
    }

    fn cells(self, k: i64) -> [i64; 4] {
        [k, self.x - k, self.y - k, self.n - self.x - self.y + k]
    }

    /// `n` times the distance of `k` above the mean.
    fn excess(self, k: i64) -> i128 {
        i128::from(self.n) * i128::from(k) - i128::from(self.x) * i128::from(self.y)
    }

    /// The logarithm of the probability of a possible count.
    ///
    /// Log-factorials of a billion have errors of 1e-6, so their large terms are combined first,
    /// into each cell's count times the logarithm of its ratio to the expected one.
    fn ln_mass(self, k: i64) -> f64 {
        let Self { n, x, y } = self;
        let (u, v, excess) = (n - x, n - y, self.excess(k) as f64);
        let mut ln = [x, y, u, v].map(stirling_rest).iter().sum::<f64>() - stirling_rest(n);
        let margins = [(x, y, excess), (x, v, -excess), (u, y, -excess), (u, v, excess)];
        for (cell, (row, column, excess)) in self.cells(k).into_iter().zip(margins) {
            if cell > 0 {
                let ln_ratio = (excess / (row as f64 * column as f64)).ln_1p();
                ln -= cell as f64 * ln_ratio + stirling_rest(cell);
            }
        }
        ln
    }

    /// [`Self::ln_at_least`] for a possible count above the mean, from where the terms fall.
    fn ln_falling_tail(self, k: i64) -> f64 {
        let [mut a, mut b, mut c, mut d] = self.cells(k).map(|cell| cell as f64);
        let (mut term, mut sum) = (1.0, 1.0);
        while term > NEGLIGIBLE * sum {
            (a, d) = (a + 1.0, d + 1.0);
            term *= b * c / (a * d);
            sum += term;
            (b, c) = (b - 1.0, c - 1.0);
        }
        self.ln_mass(k) + sum.ln()
    }

    /// The logarithm of the probability of `k` or more.
    pub fn ln_at_least(self, k: i64) -> f64 {
        if k <= self.least() {
            0.0
        } else if k > self.most() {
            f64::NEG_INFINITY
        } else if self.excess(k) > 0 {
            self.ln_falling_tail(k)
        } else {
            (-self.mirrored().ln_falling_tail(self.x - k + 1).exp()).ln_1p()
        }
    }

    /// The logarithm of the probability of `k` or fewer.
    pub fn ln_at_most(self, k: i64) -> f64 {
        self.mirrored().ln_at_least(self.x - k)
    }

    /// The logarithm of the probability of a count that is no likelier than `k`, a possible one.
    pub fn ln_two_sided(self, k: i64) -> f64 {
        if self.excess(k) < 0 {
            return self.mirrored().ln_two_sided(self.x - k);
        }
        let mode =
            (i128::from(self.x + 1) * i128::from(self.y + 1) / i128::from(self.n + 2)) as i64;
        let own = self.ln_mass(k);
        let bar = own + ROUNDING - own * 1e-13;
        if self.ln_mass(mode) <= bar {
            return 0.0;
        }
        // The first count below the mode that is likelier than `k`.
        let below = self.least() as usize..mode as usize;
        let likelier =
            crate::data::baskets::partition_point(below, |it| self.ln_mass(it as i64) <= bar);
        let (upper, lower) = (self.ln_at_least(k), self.ln_at_most(likelier as i64 - 1));
        let (high, low) = (upper.max(lower), upper.min(lower));
        (high + (low - high).exp().ln_1p()).min(0.0)
    }

    /// The least count that is exceeded with a probability of at most 1%.
    pub fn percentile_99(self) -> i64 {
        const NORMAL: f64 = 2.326;
        let [n, x, y] = [self.n.max(1), self.x, self.y].map(|it| it as f64);
        let deviation = (x * y * (n - x) * (n - y) / (n * n * n)).sqrt();
        let reaches = |k: i64| self.ln_at_least(k + 1) <= 0.01f64.ln() + ROUNDING;
        let mut k = ((x * y / n + NORMAL * deviation) as i64).clamp(self.least(), self.most());
        if reaches(k) {
            while reaches(k - 1) {
                k -= 1;
            }
            return k;
        }
        (k + 1..).find(|&it| reaches(it)).expect("the largest count is never exceeded")
    }
}
