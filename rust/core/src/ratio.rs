//! Exact thresholds.

/// A non-negative fraction.
#[derive(Debug, Clone, Copy)]
pub struct Ratio {
    pub numerator: u64,
    pub denominator: u64,
}

impl Ratio {
    pub const ZERO: Self = Self::new(0, 1);

    /// # Panics
    /// If the denominator is zero.
    pub const fn new(numerator: u64, denominator: u64) -> Self {
        assert!(denominator > 0);
        Self { numerator, denominator }
    }

    /// Whether `numerator / denominator` is at least this.
    #[inline]
    pub fn admits(self, numerator: u64, denominator: u64) -> bool {
        u128::from(numerator) * u128::from(self.denominator)
            >= u128::from(self.numerator) * u128::from(denominator)
    }

    /// The least count that is at least this share of `total`.
    #[inline]
    pub fn least_of(self, total: u32) -> u32 {
        let least = match self.numerator.checked_mul(total.into()) {
            Some(share) => share.div_ceil(self.denominator).into(),
            None => {
                (u128::from(self.numerator) * u128::from(total)).div_ceil(self.denominator.into())
            }
        };
        u32::try_from(least).unwrap_or(u32::MAX)
    }

    pub fn to_f64(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }
}
