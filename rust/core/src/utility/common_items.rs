//! The subsets of items that are in the same baskets, so that each is worth the same whatever else
//! is chosen.
//!
//! Giant baskets end here. With the items by descending value, the best way on is always the next
//! few, so every step leads to a result and the best come first.

use std::cmp::Reverse;

use super::results::Results;
use crate::runtime::share::with_stack;
use crate::sink::Path;
use crate::{Flow, Sizes};

/// From this many items on, the results are counted before they are listed.
const COUNTED_FROM: usize = 20;

#[derive(Default)]
pub struct CommonItems {
    cells: Vec<(Reverse<i64>, u32)>,
    /// By descending value, and then in label order.
    items: Vec<u32>,
    /// The value of the first `i` items.
    sums: Vec<i64>,
    /// The number of items of positive value.
    positive: usize,
    count: u32,
}

impl CommonItems {
    /// Hands over the path's itemset, of this utility and count, with each subset of the items that
    /// passes. Each item comes with its value. `sizes` must admit a size above the path's.
    pub fn list(
        &mut self,
        items: impl Iterator<Item = (u32, i64)>,
        (utility, count): (i64, u32),
        sizes: Sizes,
        path: &mut Path,
        results: &mut impl Results,
    ) -> Flow {
        self.cells.clear();
        self.cells.extend(items.map(|(item, value)| (Reverse(value), item)));
        self.cells.sort_unstable();
        self.items.clear();
        self.sums.clear();
        self.sums.push(0);
        for (at, &(Reverse(value), item)) in self.cells.iter().enumerate() {
            self.items.push(item);
            self.sums.push(self.sums[at] + value);
        }
        self.positive = self.cells.partition_point(|&(Reverse(value), _)| value > 0);
        self.count = count;
        if self.items.len() >= COUNTED_FROM && path.len() + self.items.len() <= sizes.max {
            self.foresee(utility, sizes, path.len(), results)?;
        }
        self.extend(0, utility, sizes, path, results)
    }

    /// Extends the path, which is worth `utility`, by items from position `from` on.
    fn extend(
        &self,
        from: usize,
        utility: i64,
        sizes: Sizes,
        path: &mut Path,
        results: &mut impl Results,
    ) -> Flow {
        let size = path.len();
        let (fewest, most) = (sizes.min.saturating_sub(size).max(1), sizes.max - size);
        for at in from..(self.items.len() + 1).saturating_sub(fewest) {
            let end = at + self.positive.saturating_sub(at).clamp(fewest, most);
            let best = utility + self.sums[end] - self.sums[at];
            if !results.wants(path, &self.items[at..end], best) {
                break;
            }
            let mark = path.enter(Some(self.items[at]));
            let utility = utility + self.sums[at + 1] - self.sums[at];
            if fewest == 1 && utility >= results.floor(size + 1) {
                results.take(path, utility, self.count)?;
            }
            if most > 1 && size % 256 == 255 {
                with_stack(|| self.extend(at + 1, utility, sizes, path, results))?;
            } else if most > 1 {
                self.extend(at + 1, utility, sizes, path, results)?;
            }
            path.leave(mark);
        }
        Ok(())
    }

    /// The best itemset has the positive items. Any other differs from it in some items, and loses
    /// their magnitudes.
    fn foresee(&self, prefix: i64, sizes: Sizes, size: usize, results: &impl Results) -> Flow {
        let slack = (prefix + self.sums[self.positive]).saturating_sub(results.floor(size));
        let Some(changes) = (size + self.positive).checked_sub(sizes.min).filter(|_| slack >= 0)
        else {
            return Ok(());
        };
        results.foresee(size + self.positive / 2, |enough| {
            let mut losses: Vec<_> = self.cells.iter().map(|(value, _)| value.0.abs()).collect();
            losses.sort_unstable();
            count_within(&losses, slack, changes.min(64), enough)
        })
    }
}

/// The number of ways to choose up to `most` of the ascending `losses` that add up to no more than
/// `slack`, or at least `enough` if there are that many.
fn count_within(losses: &[i64], slack: i64, most: usize, enough: u64) -> u64 {
    let affordable = &losses[..losses.partition_point(|&loss| loss <= slack)];
    if most == 0 || affordable.is_empty() {
        return 1;
    }
    if affordable.len() <= most.min(62) && affordable.iter().sum::<i64>() <= slack {
        return 1 << affordable.len();
    }
    // Each choice is counted under its largest loss.
    let mut ways = 1;
    for (at, loss) in affordable.iter().enumerate() {
        if ways >= enough {
            break;
        }
        ways += count_within(&affordable[..at], slack - loss, most - 1, enough - ways);
    }
    ways
}
