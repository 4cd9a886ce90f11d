//! Limits on the size of an itemset.

/// The fewest and the most items of a result.
#[derive(Debug, Clone, Copy)]
pub struct Sizes {
    pub min: usize,
    pub max: usize,
}

impl Sizes {
    pub const ANY: Self = Self { min: 1, max: usize::MAX };

    #[inline]
    pub fn admit(self, size: usize) -> bool {
        (self.min..=self.max).contains(&size)
    }
}
