//! The sequences of a part of the search, cut down to the items that matter there.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::bounds::Bounds;
use super::dense::Dense;
use super::ends::{End, Ends};
use super::rows::{Rows, stretches};
use super::{Limits, Sequences};
use crate::data::baskets::STRIDE;
use crate::{Control, Flow, MISSING};

/// A table is dense if its sets of items take at most this many words per cell: the first table, one
/// for a part of the search, and one in which a time limit keeps every reach short.
const ROOT_WORDS: usize = 4;
const NARROW_WORDS: usize = 8;
const LIMITED_WORDS: usize = 2;
/// Copying a cell to a narrower table pays if it saves this many words of the children's rows.
const WORDS_PER_COPY: usize = 2;

/// The items of a search have *ranks*, most frequent first. A table numbers its own in that order.
pub struct Table {
    pub rows: Rows,
    pub limits: Limits,
    pub bounds: Bounds,
    /// The rank of each item.
    pub ranks: Vec<u32>,
    /// Whether no element can get a second item.
    pub single: bool,
    pub dense: Option<Dense>,
    /// For each position, the head of its row; for a head, the end of its row.
    heads: Vec<u32>,
    /// For each item, the positions that hold it.
    lists: OnceLock<Vec<Vec<u32>>>,
}

/// The table at the root of a search, and the code of each rank.
pub struct Root {
    pub table: Table,
    pub codes: Vec<u32>,
}

impl Root {
    /// The items that `keeps_item` accepts, by code, in the sequences for which `keeps_row` accepts
    /// the number of baskets and the codes of the cells.
    pub fn new(
        data: &Sequences,
        mut limits: Limits,
        keeps_item: impl Fn(u32) -> bool,
        keeps_row: impl Fn(usize, &[u32]) -> bool + Sync,
        control: &Control,
    ) -> Flow<Self> {
        limits.max_span = limits.max_span.filter(|&span| span < data.longest_span());
        let (source, counts) = (&data.rows, data.counts());
        control.afford(56 * u64::from(source.positions()) + 20 * source.cells.len() as u64)?;
        let mut codes: Vec<u32> =
            (0..counts.len() as u32).filter(|&code| keeps_item(code)).collect();
        codes.sort_by_key(|&code| Reverse(counts[code as usize]));
        let mut ranks = vec![MISSING; counts.len()];
        (0..).zip(&codes).for_each(|(rank, &code)| ranks[code as usize] = rank);
        let least = STRIDE * source.len() / source.cells.len().max(1);
        let parts = stretches(source.len(), least).into_par_iter().map(|stretch| {
            let mut rows = Rows::new(limits.needs_times());
            for row in stretch.map(|row| source.row(row)) {
                control.check()?;
                rows.begin_row();
                rows.copy(source, row.clone(), &ranks, false);
                rows.end_row();
                let baskets = rows.row(rows.len() - 1).len();
                if baskets == 0 || !keeps_row(baskets, source.cells_of(row)) {
                    rows.drop_last_row();
                }
            }
            Ok(rows)
        });
        let rows = Rows::concat(parts.collect::<Flow<_>>()?, control)?;
        let dense = suits_bitmaps(
            &rows,
            codes.len(),
            if limits.has_maximum() { LIMITED_WORDS } else { ROOT_WORDS },
        );
        let table =
            Table::new(rows, limits, (0..codes.len() as u32).collect(), true, dense, control)?;
        Ok(Self { table, codes })
    }

    /// Writes the codes of some ranks, in ascending order.
    pub fn spell(&self, ranks: &[u32], codes: &mut Vec<u32>) {
        codes.clear();
        codes.extend(ranks.iter().map(|&rank| self.codes[rank as usize]));
        codes.sort_unstable();
    }
}

fn words(items: usize) -> usize {
    items.div_ceil(64)
}

/// Whether these rows, or some of them, should have bitmaps if they have this many items.
fn suits_bitmaps(rows: &Rows, items: usize, words_per_cell: usize) -> bool {
    let baskets = rows.positions() as usize - rows.len();
    words(items) * baskets <= words_per_cell * rows.cells.len()
}

impl Table {
    fn new(
        rows: Rows,
        limits: Limits,
        ranks: Vec<u32>,
        may_be_single: bool,
        dense: bool,
        control: &Control,
    ) -> Flow<Self> {
        let single = may_be_single && rows.offsets.windows(2).all(|ends| ends[1] - ends[0] < 2);
        let mut heads = Vec::with_capacity(rows.positions() as usize);
        for row in rows.starts.windows(2) {
            heads.push(row[1]);
            heads.resize(row[1] as usize, row[0]);
        }
        let dense_bytes = usize::from(dense) * 24 * words(ranks.len()) * heads.len();
        control.afford(dense_bytes as u64)?;
        let limited = limits.has_maximum();
        let dense = dense.then(|| Dense::new(&rows, ranks.len(), limited || !single, !limited));
        control.check()?;
        let bounds = Bounds::new(&rows, limits);
        Ok(Self { rows, limits, bounds, ranks, single, dense, heads, lists: OnceLock::new() })
    }

    /// Whether to make a table of `items` items for a node of `rows` rows. Its children have `work`
    /// rows in all, and would read `words_read` words of each here.
    pub fn is_worth_narrowing(
        &self,
        items: usize,
        rows: usize,
        work: usize,
        words_read: usize,
    ) -> bool {
        if self.limits.has_maximum() || work == 0 {
            // What is within reach is little already.
            return false;
        }
        if self.dense.is_none() {
            return suits_bitmaps(&self.rows, items, NARROW_WORDS);
        }
        let cells = rows * self.rows.cells.len() / self.rows.len();
        work * words_read.saturating_sub(words(items)) > WORDS_PER_COPY * cells
    }

    /// A dense table of these ascending items, in the rows of `ends`, and the same ends in it. It
    /// has `whole` rows, or else their parts from the first end on.
    ///
    /// `recode` must hold [`MISSING`] only, and is left so.
    pub fn narrowed(
        &self,
        (items, ends): (&[u32], &Ends),
        whole: bool,
        may_be_single: bool,
        recode: &mut Vec<u32>,
        control: &Control,
    ) -> Flow<(Self, Ends)> {
        recode.resize(recode.len().max(self.ranks.len()), MISSING);
        (0..).zip(items).for_each(|(new, &item)| recode[item as usize] = new);
        let (mut rows, mut moved) = (Rows::new(self.limits.needs_times()), Ends::default());
        let several = ends.all.len() > ends.count();
        for row in 0..ends.count() {
            control.check()?;
            let (own, head) = (ends.of_row(row), rows.positions());
            let End { at: first, limit } = ends.all[own.start];
            let mut from = if whole { self.head(first) + 1 } else { first };
            rows.begin_row();
            for &End { at, .. } in &ends.all[own.clone()] {
                rows.copy(&self.rows, from..at + 1, recode, true);
                let end = End { at: rows.positions() - 1, limit: 0 };
                if several {
                    moved.push_in(head, end)
                } else {
                    moved.all.push(end)
                }
                from = at + 1;
            }
            rows.copy(&self.rows, from..limit, recode, false);
            rows.end_row();
            moved.all[own].iter_mut().for_each(|end| end.limit = rows.positions());
        }
        items.iter().for_each(|&item| recode[item as usize] = MISSING);
        let ranks = items.iter().map(|&item| self.ranks[item as usize]).collect();
        Ok((Self::new(rows, self.limits, ranks, may_be_single, true, control)?, moved))
    }

    /// The number here of the item of this rank.
    pub fn item(&self, rank: u32) -> Option<u32> {
        self.ranks.binary_search(&rank).ok().map(|item| item as u32)
    }

    /// The numbers here of some items of the table that this was narrowed from.
    pub fn renumber(&self, wider: &Self, items: &[u32]) -> Vec<u32> {
        items.iter().filter_map(|&item| self.item(wider.ranks[item as usize])).collect()
    }

    /// Whether all that a pattern can grow into follows from its earliest end in each row.
    pub fn first_end_suffices(&self) -> bool {
        self.single && !self.limits.has_maximum()
    }

    #[inline(always)]
    pub fn head(&self, at: u32) -> u32 {
        self.heads[at as usize].min(at)
    }

    pub fn row_end(&self, at: u32) -> u32 {
        self.heads[self.head(at) as usize]
    }

    /// The first position that a match which ends here may start at.
    #[inline(always)]
    pub fn span_start(&self, at: u32) -> u32 {
        self.bounds.span_start(at).unwrap_or_else(|| self.head(at) + 1)
    }

    /// The positions that hold an item.
    pub fn list(&self, item: u32) -> &[u32] {
        let lists = self.lists.get_or_init(|| {
            let mut lists = vec![Vec::new(); self.ranks.len()];
            for at in 0..self.rows.positions() {
                self.rows.basket(at).iter().for_each(|&item| lists[item as usize].push(at));
            }
            lists
        });
        &lists[item as usize]
    }

    /// The first position in the range that holds the item.
    #[inline(always)]
    fn first(&self, item: u32, range: Range<u32>) -> Option<u32> {
        if let Some(dense) = &self.dense {
            return dense.places(item).first(range);
        }
        let list = self.list(item);
        list.get(list.partition_point(|&at| at < range.start)).copied().filter(|&at| at < range.end)
    }

    #[inline(always)]
    fn last(&self, item: u32, range: Range<u32>) -> Option<u32> {
        if let Some(dense) = &self.dense {
            return dense.places(item).last(range);
        }
        let list = self.list(item);
        let before = &list[..list.partition_point(|&at| at < range.end)];
        before.last().copied().filter(|&at| at >= range.start)
    }

    #[inline(always)]
    pub fn holds(&self, at: u32, items: &[u32]) -> bool {
        for &item in items {
            if self.first(item, at..at + 1).is_none() {
                return false;
            }
        }
        true
    }

    /// Whether a basket in the range holds the item and the others.
    #[inline(always)]
    pub fn has(&self, item: u32, others: &[u32], range: Range<u32>) -> bool {
        match &self.dense {
            Some(dense) if others.is_empty() => dense.places(item).any(range),
            _ => self.first_with_all(item, others, range).is_some(),
        }
    }

    /// The first position in the range that holds all the items.
    #[inline(always)]
    pub fn first_with(&self, items: &[u32], range: Range<u32>) -> Option<u32> {
        self.first_with_all(items[0], &items[1..], range)
    }

    #[inline(always)]
    fn first_with_all(&self, item: u32, others: &[u32], mut range: Range<u32>) -> Option<u32> {
        loop {
            let at = self.first(item, range.clone())?;
            if self.holds(at, others) {
                return Some(at);
            }
            range.start = at + 1;
        }
    }

    #[inline(always)]
    pub fn last_with(&self, items: &[u32], mut range: Range<u32>) -> Option<u32> {
        loop {
            range.end = self.last(items[0], range.clone())?;
            if self.holds(range.end, &items[1..]) {
                return Some(range.end);
            }
        }
    }
}
