//! Counts many items at once among the baskets that match a query.

use std::sync::OnceLock;

use crate::tidlist::prefetch;
use crate::{Baskets, Control, Counter, Flow, Index, MISSING};

/// The baskets, indexed by the items that queries name and cut down to the items to be tallied.
pub struct Tallies<'a> {
    baskets: &'a Baskets,
    index: Index<'a>,
    /// The items to be tallied, in ascending order. An item's position here is its column.
    items: Vec<u32>,
    columns: Vec<u32>,
    /// Offsets and columns. They are made on first use, as intersections may do all the work.
    rows: OnceLock<(Vec<usize>, Vec<u32>)>,
    cells: usize,
}

impl<'a> Tallies<'a> {
    pub fn new(
        baskets: &'a Baskets,
        named: &[bool],
        tallied: &[bool],
        control: &Control,
    ) -> Flow<Self> {
        let items: Vec<_> =
            (0..).zip(tallied).filter_map(|(item, &tallied)| tallied.then_some(item)).collect();
        let mut columns = vec![MISSING; tallied.len()];
        (0..).zip(&items).for_each(|(column, &item)| columns[item as usize] = column);
        let cells = items.iter().map(|&item| baskets.counts()[item as usize] as usize).sum();
        control.afford((4 * cells + 8 * baskets.len()) as u64)?;
        let index = Index::new(baskets, named, control)?;
        Ok(Self { baskets, index, items, columns, rows: OnceLock::new(), cells })
    }

    /// The mean number of tallied items in a basket.
    pub fn row_length(&self) -> usize {
        self.cells.div_ceil(self.baskets.len().max(1))
    }

    pub fn tally(&self) -> Tally<'_> {
        let counter = self.index.counter();
        Tally { of: self, counter, matching: Vec::new(), counts: Vec::new() }
    }

    fn rows(&self) -> &(Vec<usize>, Vec<u32>) {
        self.rows.get_or_init(|| {
            let mut offsets = Vec::with_capacity(self.baskets.len() + 1);
            // Every cell is written and only some are kept, which spares an unpredictable branch.
            let (mut cells, mut kept) = (vec![0; self.cells + 1], 0);
            offsets.push(0);
            for basket in 0..self.baskets.len() {
                for &item in self.baskets.row(basket) {
                    cells[kept] = self.columns[item as usize];
                    kept += usize::from(cells[kept] != MISSING);
                }
                offsets.push(kept);
            }
            (offsets, cells)
        })
    }
}

/// One thread's means to count.
pub struct Tally<'a> {
    of: &'a Tallies<'a>,
    pub counter: Counter<'a>,
    matching: Vec<u32>,
    /// For each column its count, which is 0 between calls.
    counts: Vec<u32>,
}

impl Tally<'_> {
    /// Calls `read` with the count of any tallied item among the baskets that match.
    pub fn look_up(&mut self, present: &[u32], absent: &[u32], read: impl FnOnce(Counts)) {
        let cells = self.fill(present, absent);
        read(Counts { counts: &self.counts, columns: &self.of.columns });
        self.drain(cells, |_, _| {});
    }

    /// The tallied items in at least `least` of the baskets that match, in ascending order, with
    /// their counts. The `present` items are left out.
    pub fn common(&mut self, present: &[u32], absent: &[u32], least: u32) -> Vec<(u32, u32)> {
        let (cells, items, mut common) = (self.fill(present, absent), &self.of.items, Vec::new());
        self.drain(cells, |column, count| {
            if count >= least.max(1) && !present.contains(&items[column]) {
                common.push((items[column], count));
            }
        });
        common.sort_unstable();
        common
    }

    /// Tallies the baskets that match, and returns how many cells they have.
    fn fill(&mut self, present: &[u32], absent: &[u32]) -> usize {
        let (offsets, cells) = self.of.rows();
        self.counts.resize(self.of.items.len(), 0);
        self.counter.matching(present, absent, &mut self.matching);
        let (counts, mut seen) = (&mut self.counts[..], 0);
        for (at, &basket) in self.matching.iter().enumerate() {
            let later = |by: usize| *self.matching.get(at + by).unwrap_or(&basket) as usize;
            prefetch(offsets, later(32));
            prefetch(cells, offsets[later(16)]);
            let row = &cells[offsets[basket as usize]..offsets[basket as usize + 1]];
            row.iter().for_each(|&column| counts[column as usize] += 1);
            seen += row.len();
        }
        seen
    }

    /// Visits and clears the counts, by sweeping the columns or the `seen` cells, whichever is less.
    /// A column may be visited again, with a count of 0.
    fn drain(&mut self, seen: usize, mut visit: impl FnMut(usize, u32)) {
        let (offsets, cells) = self.of.rows();
        let columns = self.counts.len();
        let mut take = |column: usize| visit(column, std::mem::take(&mut self.counts[column]));
        if columns <= seen {
            return (0..columns).for_each(take);
        }
        for &basket in &self.matching {
            let row = &cells[offsets[basket as usize]..offsets[basket as usize + 1]];
            row.iter().for_each(|&column| take(column as usize));
        }
    }
}

/// The result of one tally.
pub struct Counts<'a> {
    counts: &'a [u32],
    columns: &'a [u32],
}

impl Counts<'_> {
    #[inline]
    pub fn of(&self, item: u32) -> u32 {
        self.counts[self.columns[item as usize] as usize]
    }
}

/// For each item of the baskets, whether it is one of `items`.
pub fn flags<'i>(baskets: &Baskets, items: impl IntoIterator<Item = &'i u32>) -> Vec<bool> {
    let mut flags = vec![false; baskets.counts().len()];
    items.into_iter().for_each(|&item| flags[item as usize] = true);
    flags
}
