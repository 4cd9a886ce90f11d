//! Baskets, put in order by sequence and time.

use std::ops::Range;

use rayon::prelude::*;

use super::rows::{Rows, stretches};
use crate::data::baskets::{STRIDE, partition_point};
use crate::encode::group;
use crate::{Baskets, Control, Flow, Lists};

/// Sequences of baskets, which are not empty and have rising times.
pub struct Sequences {
    pub(super) rows: Rows,
    keys: Vec<u32>,
    counts: Vec<u32>,
    total: u32,
}

/// A row per basket, in order.
pub struct SequenceColumns {
    pub keys: Vec<u32>,
    pub times: Vec<i64>,
    /// Each list is in ascending order.
    pub items: Lists<u32>,
}

/// Some of the sequences, while they are put together.
struct Part {
    rows: Rows,
    keys: Vec<u32>,
    /// For each item, the last position that held it and the number of rows that do.
    seen: Vec<(u32, u32)>,
}

impl Sequences {
    /// Positions and cells are numbered in 32 bits, and each sequence takes a position too.
    const MAX_CELLS: usize = 2_000_000_000;

    /// Puts each basket in the sequence with its key, at its time. Baskets that agree in both merge.
    ///
    /// There are `at_least` this many sequences: those with no basket count too.
    ///
    /// # Panics
    /// If there is not one key and one time per basket.
    pub fn new(
        baskets: &Baskets,
        keys: &[u32],
        times: &[i64],
        at_least: u32,
        control: &Control,
    ) -> Flow<Self> {
        assert!(keys.len() == baskets.len() && times.len() == keys.len());
        let (len, cells, items) = (keys.len(), baskets.codes().len(), baskets.counts().len());
        control.limit("purchases", len.max(cells), Self::MAX_CELLS)?;
        control.afford(32 * len as u64 + 8 * cells as u64)?;
        let order = match keys.is_sorted() {
            true => None,
            false => {
                let distinct = keys.iter().max().map_or(0, |&key| key as usize + 1);
                Some(group(keys, distinct, &Vec::from_iter(0..len as u32), control)?.1)
            }
        };
        let basket = |at: usize| order.as_ref().map_or(at, |order| order[at] as usize);
        // Moves a cut forward to where a sequence starts.
        let whole = |cut: usize| match cut {
            0 => 0,
            _ => partition_point(cut..len, |at| keys[basket(at)] == keys[basket(cut - 1)]),
        };
        let parts = stretches(len, STRIDE.max(items)).into_par_iter().map(|stretch| {
            let stretch = whole(stretch.start)..whole(stretch.end);
            let mut part = Part::new(items, stretch.len(), cells * stretch.len() / len.max(1));
            let (mut at, mut timed) = (stretch.start, Vec::new());
            while at < stretch.end {
                control.check()?;
                let key = keys[basket(at)];
                let own = (at..stretch.end).map(basket).take_while(|&other| keys[other] == key);
                timed.clear();
                timed.extend(own.map(|own| (times[own], own as u32)));
                timed.sort_unstable();
                part.push(key, &timed, baskets);
                at += timed.len();
            }
            Ok(part)
        });
        let (mut rows, mut keys, mut counts) = (Vec::new(), Vec::new(), vec![0; items]);
        for part in parts.collect::<Flow<Vec<_>>>()? {
            rows.push(part.rows);
            keys.extend(part.keys);
            counts.iter_mut().zip(part.seen).for_each(|(count, (_, own))| *count += own);
        }
        let total = at_least.max(keys.len() as u32);
        Ok(Self { rows: Rows::concat(rows, control)?, keys, counts, total })
    }

    /// The number of sequences.
    pub fn total(&self) -> u32 {
        self.total
    }

    /// For each item, the number of sequences that hold it.
    pub fn counts(&self) -> &[u32] {
        &self.counts
    }

    /// The number of baskets.
    pub fn baskets(&self) -> usize {
        self.rows.positions() as usize - self.rows.len()
    }

    /// The number of items in all baskets together.
    pub fn cells(&self) -> usize {
        self.rows.cells.len()
    }

    /// The key of each sequence that was given a basket, and its number of items.
    pub fn sizes(&self) -> (&[u32], impl Iterator<Item = usize>) {
        (&self.keys, self.each_row().map(|row| self.rows.cells_of(row).len()))
    }

    /// The longest time from the first basket of a sequence to its last.
    pub(super) fn longest_span(&self) -> u64 {
        let time = |at: u32| self.rows.times[at as usize];
        let rows = self.each_row().filter(|row| !row.is_empty());
        rows.map(|row| time(row.end - 1).abs_diff(time(row.start))).max().unwrap_or(0)
    }

    fn each_row(&self) -> impl Iterator<Item = Range<u32>> {
        (0..self.rows.len()).map(|row| self.rows.row(row))
    }

    pub fn columns(&self, control: &Control) -> Flow<SequenceColumns> {
        control.afford(40 * self.baskets() as u64 + 20 * self.cells() as u64)?;
        let (mut keys, mut times) = (Vec::new(), Vec::new());
        let mut items = Lists { offsets: vec![0], values: self.rows.cells.clone() };
        for (row, &key) in self.each_row().zip(&self.keys) {
            for at in row.map(|at| at as usize) {
                control.check()?;
                let (start, end) = (self.rows.offsets[at], self.rows.offsets[at + 1]);
                items.values[start as usize..end as usize].sort_unstable();
                items.offsets.push(end.into());
                keys.push(key);
                times.push(self.rows.times[at]);
            }
        }
        Ok(SequenceColumns { keys, times, items })
    }
}

impl Part {
    fn new(items: usize, baskets: usize, cells: usize) -> Self {
        let mut rows = Rows::new(true);
        rows.cells.reserve(cells);
        rows.offsets.reserve(baskets + baskets / 4);
        rows.times.reserve(baskets + baskets / 4);
        Self { rows, keys: Vec::new(), seen: vec![(0, 0); items] }
    }

    /// Adds a sequence of these baskets, each with its time, which are in order.
    fn push(&mut self, key: u32, timed: &[(i64, u32)], baskets: &Baskets) {
        let head = self.rows.positions();
        self.rows.begin_row();
        for tied in timed.chunk_by(|first, second| first.0 == second.0) {
            let (position, before) = (self.rows.positions(), self.rows.cells.len());
            for &(_, basket) in tied {
                for &item in baskets.row(basket as usize) {
                    let (last, count) = &mut self.seen[item as usize];
                    if *last != position {
                        *count += u32::from(*last <= head);
                        *last = position;
                        self.rows.cells.push(item);
                    }
                }
            }
            if self.rows.cells.len() > before {
                self.rows.end_basket(tied[0].0);
            }
        }
        self.rows.end_row();
        self.keys.push(key);
    }
}
