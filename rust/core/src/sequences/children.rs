//! The children of a pattern.

use std::cmp::Reverse;

use itertools::Itertools;

use super::ends::{Ends, Node, Reach};
use super::table::Table;
use super::tally::{Scratch, Tally};
use crate::{Control, Flow};

/// The items that could join a pattern's last element, and those that could follow it.
pub type Candidates<'a> = (&'a [u32], &'a [u32]);

/// A child: whether it opens an element, and its number in the tally of such children.
#[derive(Clone, Copy)]
pub struct Child {
    pub opens: bool,
    pub at: usize,
}

#[derive(Default)]
pub struct Children {
    pub same: Tally,
    pub later: Tally,
    /// Those to visit, in order.
    pub order: Vec<Child>,
}

impl Children {
    pub fn count(
        &mut self,
        node: Node,
        (same, later): Candidates,
        floor: u32,
        scratch: &mut Scratch,
        control: &Control,
    ) -> Flow {
        let same = if node.0.single { &[] } else { same };
        self.same.count(node, Reach::Same, same, floor, scratch, control)?;
        self.later.count(node, Reach::Later, later, floor, scratch, control)
    }

    pub fn tally(&self, opens: bool) -> &Tally {
        if opens { &self.later } else { &self.same }
    }

    pub fn is_empty(&self) -> bool {
        self.same.items.is_empty() && self.later.items.is_empty()
    }

    pub fn has_item(&self, item: u32) -> bool {
        self.same.items.contains(&item) || self.later.items.contains(&item)
    }

    pub fn has_count(&self, count: u32) -> bool {
        self.same.counts.contains(&count) || self.later.counts.contains(&count)
    }

    /// The rows of all the children together.
    pub fn work(&self) -> usize {
        self.same.work() + self.later.work()
    }

    pub fn bytes(&self) -> usize {
        self.same.bytes() + self.later.bytes()
    }

    /// Lists the children to visit, by descending count and then as patterns rank, so that the best
    /// come first. `code` gives that of an item.
    pub fn arrange(&mut self, with_later: bool, code: impl Fn(u32) -> u32) {
        let Self { same, later, order } = self;
        order.clear();
        order.extend(
            (0..later.items.len()).filter(|_| with_later).map(|at| Child { opens: true, at }),
        );
        order.extend((0..same.items.len()).map(|at| Child { opens: false, at }));
        order.sort_unstable_by_key(|&Child { opens, at }| {
            let tally = if opens { &*later } else { &*same };
            (Reverse(tally.counts[at]), !opens, code(tally.items[at]))
        });
    }

    /// A table of the node's own, with its ends, if that pays. The children are then counted in it.
    ///
    /// With `whole_rows`, the candidates for it, it also keeps what precedes the ends.
    pub fn narrow(
        &mut self,
        node: Node,
        whole_rows: Option<&[u32]>,
        floor: u32,
        scratch: &mut Scratch,
        control: &Control,
    ) -> Flow<Option<(Table, Ends)>> {
        let (Self { same, later, .. }, (table, ends)) = (&*self, node);
        let (work, words) = (self.work(), same.words_spanned().max(later.words_spanned()));
        let pays = |items| table.is_worth_narrowing(items, ends.count(), work, words);
        if !pays(same.items.len().max(later.items.len())) {
            return Ok(None);
        }
        let mut kept = Tally::default();
        match whole_rows {
            Some(candidates) => {
                kept.count(node, Reach::Around, candidates, floor, scratch, control)?
            }
            None => kept.items.extend(same.items.iter().merge(&later.items).dedup()),
        }
        if !pays(kept.items.len()) {
            return Ok(None);
        }
        let (whole, single) = (whole_rows.is_some(), same.items.is_empty());
        let (narrow, ends) =
            table.narrowed((&kept.items, ends), whole, single, &mut scratch.recode, control)?;
        let (same, later) =
            (narrow.renumber(table, &same.items), narrow.renumber(table, &later.items));
        self.count((&narrow, &ends), (&same, &later), floor, scratch, control)?;
        Ok(Some((narrow, ends)))
    }
}
