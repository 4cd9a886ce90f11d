//! The results of a search, as a trie in depth-first order.

use std::mem::take;

use super::{Path, Pieces, Sink, Sizes};
use crate::Flow;
use crate::runtime::Budget;

/// One step of the trie stands for at most 2 to the power of this many itemsets.
pub const MAX_OPTIONAL: usize = 10;
/// A piece ends at about this many items, so that its rows stay in the cache while they are filled.
const PIECE_ITEMS: u64 = 1 << 15;

/// The most pieces that go to an outlet at a time.
const MAX_BATCH: usize = 32;

/// Sets the item at a depth of the path, and drops what lay deeper.
#[derive(Clone, Copy)]
pub struct Step {
    pub depth: u32,
    /// Possibly marked as optional.
    pub item: u32,
    /// The count of the itemsets that the path now stands for, or 0 if they are not results.
    pub count: u32,
}

/// A stretch of the trie that starts from the root.
#[derive(Default, Clone)]
pub struct Piece {
    pub steps: Vec<Step>,
    /// In place of steps, itemsets that share no paths: the count, size and items of each.
    pub sorted: Vec<u32>,
    pub itemsets: u64,
    pub items: u64,
    pub longest: usize,
}

/// Itemsets with their counts, in a fixed order.
pub struct Trie {
    pub(super) pieces: Vec<Piece>,
    pub(super) sizes: Sizes,
}

impl Trie {
    /// The number of itemsets.
    pub fn len(&self) -> usize {
        self.pieces.iter().map(|piece| piece.itemsets as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// The least that the columns of these results take.
fn bytes(itemsets: u64, items: u64) -> u64 {
    (itemsets.saturating_mul(24)).saturating_add(items.saturating_mul(8))
}

/// Takes the parts of a result that is not kept, in order.
pub type Outlet<'a> = &'a (dyn Fn(Trie) -> Flow + Sync);

pub struct TrieSink<'a> {
    sizes: Sizes,
    pieces: Pieces<'a, Piece>,
    current: Piece,
    /// Whether the steps so far lead to another path than the one that comes next.
    needs_whole_path: bool,
    /// Where pieces go, and how many are to gather first.
    outlet: Option<(Outlet<'a>, usize)>,
}

impl<'a> TrieSink<'a> {
    pub fn new(sizes: Sizes, budget: &'a Budget) -> Self {
        Self {
            sizes,
            pieces: Pieces::new(budget),
            current: Piece::default(),
            needs_whole_path: true,
            outlet: None,
        }
    }

    /// A sink that passes its pieces on. [`Self::finish`] returns only the last of them.
    pub fn streaming(sizes: Sizes, budget: &'a Budget, outlet: Outlet<'a>) -> Self {
        Self { outlet: Some((outlet, 1)), ..Self::new(sizes, budget) }
    }

    #[cold]
    fn next_piece(&mut self) -> Flow {
        self.end_piece();
        if let Some((outlet, batch)) = &mut self.outlet
            && self.pieces.len() >= *batch
        {
            // Batches start small, for a reader who wants the first rows only.
            *batch = MAX_BATCH.min(2 * *batch);
            outlet(Trie { pieces: self.pieces.finish()?, sizes: self.sizes })?;
        }
        self.pieces.check()
    }

    pub fn finish(mut self) -> Flow<Trie> {
        self.end_piece();
        Ok(Trie { pieces: self.pieces.finish()?, sizes: self.sizes })
    }

    fn end_piece(&mut self) {
        let piece = &mut self.current;
        self.pieces.push(piece, piece.itemsets, bytes(piece.itemsets, piece.items));
        piece.steps.clear();
        piece.sorted.clear();
        (piece.itemsets, piece.items, piece.longest) = (0, 0, 0);
        self.needs_whole_path = true;
    }

    fn is_far_too_long(&self, path: &Path) -> bool {
        path.len() - 4 >= self.sizes.max
    }

    /// Takes a path with too many optional items, by fixing each subset of all but the last few.
    #[cold]
    fn take_in_parts(&mut self, path: &Path, count: u32) -> Flow {
        let (itemsets, items) = path.amount(self.sizes);
        self.pieces.budget.foresee(itemsets, bytes(itemsets, items))?;
        let optional: Vec<_> = path.optional_items().collect();
        // The decoder makes every subset of a step's optional items, even if few have a wanted size.
        let few_fit = self.is_far_too_long(path) || path.fixed() + 3 < self.sizes.min;
        let kept = if few_fit { 0 } else { MAX_OPTIONAL };
        let (excess, kept) = optional.split_at(optional.len() - kept);
        let mut part = Path::of(&path.items().collect::<Vec<_>>());
        kept.iter().for_each(|&item| part.push_optional(item));
        self.needs_whole_path = true;
        self.take(&mut part, count)?;
        let (mut chosen, mut next) = (Vec::new(), 0);
        loop {
            let reach = part.len() + excess.len() - next;
            if next < excess.len() && part.fixed() < self.sizes.max && reach >= self.sizes.min {
                chosen.push((next, part.enter(Some(excess[next]))));
                next += 1;
                self.take(&mut part, count)?;
            } else if let Some((last, mark)) = chosen.pop() {
                part.leave(mark);
                next = last + 1;
            } else {
                self.needs_whole_path = true;
                return Ok(());
            }
        }
    }
}

impl Sink for TrieSink<'_> {
    #[inline(always)]
    fn take(&mut self, path: &mut Path, count: u32) -> Flow {
        if path.optional() > 4 && (path.optional() > MAX_OPTIONAL || self.is_far_too_long(path)) {
            return self.take_in_parts(path, count);
        }
        let (itemsets, items) = path.amount(self.sizes);
        if itemsets == 0 {
            return Ok(());
        }
        let piece = &mut self.current;
        piece.itemsets += itemsets;
        piece.items += items;
        piece.longest = piece.longest.max(path.len());
        let last = path.len() as u32 - 1;
        let (depth, steps) = path.changes(take(&mut self.needs_whole_path));
        for (&item, depth) in steps.iter().zip(depth as u32..) {
            let count = if depth == last { count } else { 0 };
            piece.steps.push(Step { depth, item, count });
        }
        if piece.items >= PIECE_ITEMS {
            return self.next_piece();
        }
        Ok(())
    }

    #[inline]
    fn take_sorted(&mut self, items: &[u32], count: u32) -> Flow {
        if !self.sizes.admit(items.len()) {
            return Ok(());
        }
        let piece = &mut self.current;
        piece.itemsets += 1;
        piece.items += items.len() as u64;
        piece.sorted.extend([count, items.len() as u32]);
        piece.sorted.extend_from_slice(items);
        if piece.items >= PIECE_ITEMS { self.next_piece() } else { Ok(()) }
    }

    fn can_fork(&self) -> bool {
        self.outlet.is_none()
    }

    fn fork(&self) -> Self {
        Self::new(self.sizes, self.pieces.budget)
    }

    fn join(&mut self, mut later: Self) {
        self.end_piece();
        later.end_piece();
        self.pieces.append(later.pieces);
    }
}
