//! What takes the itemsets that a search finds: a trie, a count, or the best few.

mod best;
mod decode;
mod fill;
mod path;
mod pieces;
mod sizes;
mod tally;
mod top;
mod trie;

pub use best::Best;
pub use fill::ItemsetColumns;
pub use path::Path;
pub use pieces::Pieces;
pub use sizes::Sizes;
pub use tally::Tally;
pub use top::Top;
pub use trie::{Outlet, Trie, TrieSink};

use crate::Flow;

/// Takes itemsets, and applies the size limits to them.
pub trait Sink: Send + Sync + Sized {
    /// Takes the path's fixed items with every subset of its optional ones, all in `count` baskets.
    fn take(&mut self, path: &mut Path, count: u32) -> Flow;

    /// Takes one itemset, whose items are in ascending order. A sink gets all its itemsets this
    /// way, or none.
    fn take_sorted(&mut self, items: &[u32], count: u32) -> Flow {
        if count < self.floor() { Ok(()) } else { self.take(&mut Path::of(items), count) }
    }

    /// An empty sink for a later part of the same search.
    fn fork(&self) -> Self;

    /// Appends what a fork took.
    fn join(&mut self, later: Self);

    /// False if results must arrive in their final order, and so from one thread.
    fn can_fork(&self) -> bool {
        true
    }

    /// True if the order in which results arrive has no effect on the outcome.
    fn takes_any_order(&self) -> bool {
        false
    }

    /// The count below which nothing is wanted any more.
    fn floor(&self) -> u32 {
        0
    }

    /// The same for itemsets of `size` items or more.
    fn floor_from(&self, _size: usize) -> u32 {
        self.floor()
    }

    /// The cosine below which nothing is wanted any more, to within rounding.
    fn cosine_floor(&self) -> f64 {
        0.0
    }

    /// False if the path's itemset ranks too low, so that its extensions do too.
    fn wants(&self, _path: &Path, _count: u32) -> bool {
        true
    }
}
