//! Covers a block of baskets at once, with a bit per basket and item.

use std::array::from_fn;
use std::cmp::Reverse;

use itertools::Itertools;

use crate::tidlist::kernels::words_of;

/// The words of a block: one vector of the widest kind.
pub const WIDE: usize = 8;
/// The baskets of a block.
pub const BLOCK: usize = 64 * WIDE;

/// The order of a table: long itemsets first, then frequent ones, then lexicographically.
pub fn cover_order(items: &[u32], count: u32) -> impl Ord {
    (Reverse(items.len()), Reverse(count), items)
}

/// An entry's turn in a cover.
#[derive(Clone, Copy)]
pub struct Step {
    pub entry: u32,
    /// Its rarest items. They settle most turns without a look at the others.
    probe: [u32; 4],
}

impl Step {
    pub fn new(entry: u32, items: &[u32], counts: &[u32]) -> Self {
        let rarest =
            items.iter().k_smallest_by_key(4, |&&item| counts[item as usize]).collect_vec();
        Self { entry, probe: from_fn(|at| *rarest[at % rarest.len()]) }
    }

    /// Covers the entry's items in the baskets where all are `uncovered`, and returns those, if any.
    #[inline(always)]
    pub fn take<'a, const W: usize>(
        &self,
        uncovered: &mut [[u64; W]],
        items: impl FnOnce() -> &'a [u32],
    ) -> Option<[u64; W]> {
        let mut takers = narrow([u64::MAX; W], &self.probe, uncovered)?;
        let items = items();
        for some in items.chunks(8) {
            takers = narrow(takers, some, uncovered)?;
        }
        for &item in items {
            let bits = &mut uncovered[item as usize];
            *bits = words_of(|word| bits[word] & !takers[word]);
        }
        Some(takers)
    }
}

/// Those of the `baskets` in which all `items` are uncovered, if any.
#[inline(always)]
fn narrow<const W: usize>(
    mut baskets: [u64; W],
    items: &[u32],
    uncovered: &[[u64; W]],
) -> Option<[u64; W]> {
    for &item in items {
        let bits = &uncovered[item as usize];
        baskets = words_of(|word| baskets[word] & bits[word]);
    }
    (baskets.iter().fold(0, |any, word| any | word) != 0).then_some(baskets)
}
