//! Sequences as one run of baskets.

use std::ops::Range;

use rayon::prelude::*;

use crate::runtime::unfilled::Unfilled;
use crate::{Control, Flow, MISSING};

/// A row is a sequence. The baskets of all rows are numbered by *position*. Each row begins with an
/// empty basket, its *head*, at which the empty pattern ends.
pub struct Rows {
    /// Where each row starts, and where the last ends.
    pub starts: Vec<u32>,
    /// Where each basket starts in `cells`, and where the last ends.
    pub offsets: Vec<u32>,
    pub cells: Vec<u32>,
    /// The time of each basket, if times are kept.
    pub times: Vec<i64>,
    timed: bool,
}

impl Rows {
    pub fn new(timed: bool) -> Self {
        Self { starts: vec![0], offsets: vec![0], cells: Vec::new(), times: Vec::new(), timed }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn positions(&self) -> u32 {
        self.offsets.len() as u32 - 1
    }

    /// The positions of a row's baskets, without its head.
    #[inline(always)]
    pub fn row(&self, row: usize) -> Range<u32> {
        self.starts[row] + 1..self.starts[row + 1]
    }

    #[inline(always)]
    pub fn basket(&self, at: u32) -> &[u32] {
        self.cells_of(at..at + 1)
    }

    #[inline(always)]
    pub fn cells_of(&self, baskets: Range<u32>) -> &[u32] {
        let offset = |at: u32| self.offsets[at as usize] as usize;
        &self.cells[offset(baskets.start)..offset(baskets.end)]
    }

    #[inline(always)]
    pub fn begin_row(&mut self) {
        self.end_basket(0);
    }

    /// Makes a basket of the cells that were added since the last.
    #[inline(always)]
    pub fn end_basket(&mut self, time: i64) {
        self.offsets.push(self.cells.len() as u32);
        if self.timed {
            self.times.push(time);
        }
    }

    #[inline(always)]
    pub fn end_row(&mut self) {
        self.starts.push(self.positions());
    }

    pub fn drop_last_row(&mut self) {
        self.starts.pop();
        let positions = self.starts[self.len()] as usize;
        self.offsets.truncate(positions + 1);
        self.cells.truncate(self.offsets[positions] as usize);
        self.times.truncate(positions);
    }

    /// Appends some baskets of `source`, with `recode[item]` for each item. [`MISSING`] items are
    /// dropped, and so are the baskets that this leaves empty, but for the last if `keep_last`.
    #[inline]
    pub fn copy(&mut self, source: &Self, baskets: Range<u32>, recode: &[u32], keep_last: bool) {
        let (mut cells, mut positions) = (self.cells.len(), self.positions() as usize);
        self.cells.resize(cells + source.cells_of(baskets.clone()).len(), 0);
        self.offsets.resize(positions + 1 + baskets.len(), 0);
        if self.timed {
            self.times.resize(positions + baskets.len(), 0);
        }
        let (own_cells, own_offsets) = (&mut self.cells[..], &mut self.offsets[1..]);
        let always_kept = if keep_last { baskets.end - 1 } else { u32::MAX };
        // Everything is written, and only what is kept counts, so nothing depends on a branch.
        for at in baskets {
            let before = cells;
            for &item in source.basket(at) {
                own_cells[cells] = recode[item as usize];
                cells += usize::from(recode[item as usize] != MISSING);
            }
            own_offsets[positions] = cells as u32;
            if self.timed {
                self.times[positions] = source.times[at as usize];
            }
            positions += usize::from((cells > before) | (at == always_kept));
        }
        self.cells.truncate(cells);
        self.offsets.truncate(positions + 1);
        self.times.truncate(positions);
    }

    /// The rows of all the parts, of which there is at least one.
    pub fn concat(mut parts: Vec<Self>, control: &Control) -> Flow<Self> {
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        let total = |len: fn(&Self) -> usize| parts.iter().map(len).sum::<usize>();
        let mut starts = Unfilled::new(total(Self::len) + 1, control)?;
        let mut offsets = Unfilled::new(total(|part| part.positions() as usize) + 1, control)?;
        let mut cells = Unfilled::new(total(|part| part.cells.len()), control)?;
        let mut times = Unfilled::new(total(|part| part.times.len()), control)?;
        let timed = parts[0].timed;
        let jobs: Vec<_> = {
            let (mut starts, mut offsets) = (starts.writer(), offsets.writer());
            let (mut cells, mut times) = (cells.writer(), times.writer());
            starts.push(0);
            offsets.push(0);
            let mut next = (0, 0);
            let jobs = parts.into_iter().map(|part| {
                let first = next;
                next = (first.0 + part.positions(), first.1 + part.cells.len() as u32);
                let bounds = (starts.split(part.len()), offsets.split(part.positions() as usize));
                (first, bounds, cells.split(part.cells.len()), times.split(part.times.len()), part)
            });
            jobs.collect()
        };
        jobs.into_par_iter().for_each(|job| {
            let ((position, cell), (mut starts, mut offsets), mut cells, mut times, part) = job;
            starts.map(&part.starts[1..], |start| position + start);
            offsets.map(&part.offsets[1..], |offset| cell + offset);
            cells.map(&part.cells, |&item| item);
            times.map(&part.times, |&time| time);
        });
        let (starts, offsets) = (starts.finish(), offsets.finish());
        Ok(Self { starts, offsets, cells: cells.finish(), times: times.finish(), timed })
    }
}

/// Cuts `0..len` into stretches for the threads, none much shorter than `least`.
pub fn stretches(len: usize, least: usize) -> Vec<Range<usize>> {
    let parts = (len / least.max(1)).clamp(1, rayon::current_num_threads());
    (0..parts).map(|part| len * part / parts..len * (part + 1) / parts).collect()
}
