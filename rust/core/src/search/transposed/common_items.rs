//! Turns the sets of baskets that a transposed search finds into itemsets.

use std::ops::Range;

use super::Transposed;
use crate::runtime::buffer::Buffer;
use crate::search::{Kind, Query};
use crate::sink::{Path, Sink};
use crate::{Cpu, Flow};

/// Takes closed sets of baskets, and passes the items that they have in common to another sink.
pub struct CommonItems<'a, S> {
    table: &'a Transposed,
    /// The basket that each step of a path stands for.
    baskets: &'a [u32],
    query: &'a Query,
    /// Lists of items, by their positions in the table. `lists[n]` is where to find those that
    /// are common to the first `n` baskets of the last path.
    positions: Buffer<u32>,
    lists: Vec<Range<usize>>,
    items: Vec<u32>,
    sink: S,
}

impl<'a, S: Sink> CommonItems<'a, S> {
    pub fn new(table: &'a Transposed, baskets: &'a [u32], query: &'a Query, sink: S) -> Self {
        let (positions, lists, items) = Default::default();
        Self { table, baskets, query, positions, lists, items, sink }
    }

    pub fn into_inner(self) -> S {
        self.sink
    }

    /// Brings the lists up to date with the path, whose baskets have `size` items in common.
    fn follow(&mut self, path: &mut Path, size: usize) -> Range<usize> {
        let (depth, steps) = path.changes(self.lists.is_empty());
        self.lists.truncate(depth + 1);
        if self.lists.is_empty() {
            self.lists.push(0..self.table.items.len());
            (0..self.table.items.len() as u32).for_each(|at| self.positions.push(at));
        }
        let mut list = self.lists[depth].clone();
        for &step in steps {
            if list.len() > size {
                let held = self.table.contents.row(self.baskets[step as usize] as usize);
                self.positions.truncate(list.end);
                self.positions.room(list.len());
                self.positions.commit(list.len());
                let (old, new) = self.positions[list.start..].split_at_mut(list.len());
                let kept = Cpu::best().run(
                    #[inline(always)]
                    || keep_held(old, held, new),
                );
                list = list.end..list.end + kept;
            }
            self.lists.push(list.clone());
        }
        list
    }

    /// Whether no item but the common ones is in enough of the path's baskets.
    fn is_maximal(&self, path: &Path) -> bool {
        let spare = path.len() - self.query.min_count as usize;
        if spare == 0 {
            return true;
        }
        // For 64 items at a time, `missed[n]` has those that more than `n` of the baskets lack.
        let contents = &self.table.contents;
        let mut missed = vec![0u64; spare + 1];
        (0..contents.row(0).len()).all(|word| {
            missed.fill(0);
            for step in path.items() {
                let lacking = !contents.row(self.baskets[step as usize] as usize)[word];
                missed.iter_mut().fold(lacking, |more, missed| {
                    let before = *missed;
                    *missed |= more;
                    before & lacking
                });
            }
            // Each item that some basket lacks, but not too many, could join.
            missed[0] == missed[spare]
        })
    }
}

#[inline(always)]
fn keep_held(positions: &[u32], held: &[u64], out: &mut [u32]) -> usize {
    let mut kept = 0;
    for &at in positions {
        out[kept] = at;
        kept += (held[at as usize / 64] >> (at % 64) & 1) as usize;
    }
    kept
}

impl<S: Sink> Sink for CommonItems<'_, S> {
    #[inline]
    fn take(&mut self, path: &mut Path, size: u32) -> Flow {
        let (count, size, query) = (path.len() as u32, size as usize, self.query);
        let wanted = count >= query.min_count.max(self.sink.floor()) && query.sizes.admit(size);
        if !wanted || (query.kind == Kind::Maximal && !self.is_maximal(path)) {
            return Ok(());
        }
        let list = self.follow(path, size);
        self.items.clear();
        self.items.extend(self.positions[list].iter().map(|&at| self.table.items[at as usize]));
        self.sink.take_sorted(&self.items, count)
    }

    fn can_fork(&self) -> bool {
        self.sink.can_fork()
    }

    fn fork(&self) -> Self {
        Self::new(self.table, self.baskets, self.query, self.sink.fork())
    }

    fn join(&mut self, later: Self) {
        self.sink.join(later.sink);
    }
}
